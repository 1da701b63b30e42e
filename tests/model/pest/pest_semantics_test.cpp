#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "model/pest/pest_sample.hpp"

namespace pest_semantics_test {

namespace fs = std::filesystem;
using doctest::Approx;
using doctest::Contains;
using Values = std::vector<double>;
using Names = std::vector<std::string>;

std::string get_notes(const std::string& name, const std::string& appended) {
  const PestSample sample{name};
  sample.append("c.pst", appended + '\n');
  return sample.join_notes();
}

TEST_CASE("the sample cases have their expected phi") {
  for (const auto& sample : {std::pair{"inequality_prefix", 0},
                             {"inequality_columns", 0},
                             {"inequality_forecast", 0},
                             {"prediction_mode", 0},
                             {"jtf_header", 0},
                             {"leading_comment", 13},
                             {"exponent_without_e", 13}}) {
    CAPTURE(std::string{sample.first});
    const PestSample copy{sample.first};
    CHECK(copy.compute_initial_phi() == sample.second);
    CHECK(copy.join_notes() == "");
  }
  const auto bounds = PestSample{"exponent_without_e"}.load().parameters().prior(0).support();
  CHECK(Values{bounds.lower, bounds.upper} == Values{0.1, 10});
}

TEST_CASE("every inequality prefix applies to observations and to prior information") {
  // Both rows simulate 5. The expected phi is for the limits 7 and 2.
  const auto check_group = [](const std::string& group, double below_limit, double above_limit) {
    CAPTURE(group);
    for (const auto& [limit, expected] : {std::pair{"7", below_limit}, {"2", above_limit}}) {
      const PestSample sample{"inequality_prefix"};
      sample.replace("c.pst", "100 1 l_cap", limit + (" 1 " + group));
      sample.append("c.pst", "* prior information\np 1 * a + 1 * b = " + (limit + (" 2 " + group)));
      CHECK(sample.compute_initial_phi() == 5 * expected);
      CHECK(sample.run({2, 3}) == Values{2, 3, 5, 5});
    }
  };
  for (const auto* group : {"l_x", "L_X", "less", "lessthan", "less_than_x", ">@x"})
    check_group(group, 0, 9);
  for (const auto* group : {"g_x", "greater", "Greater_x", "greater_than_x", "<@x"})
    check_group(group, 4, 0);
  for (const auto* group : {"level", "gauge", "equal_x", "x_less"}) check_group(group, 4, 9);
}

TEST_CASE("the columns greater_than and less_than give a range, unless the group has a prefix") {
  const auto compute_phi = [](const std::string& cells) {
    const PestSample sample{"inequality_columns"};
    sample.replace("obs.csv", "50,1,range,0,100", cells);
    return sample.compute_initial_phi();
  };
  CHECK(compute_phi("50,1,range,7,100") == 4);
  CHECK(compute_phi("50,1,range,0,2") == 9);
  CHECK(compute_phi("50,1,range,1,") == 0);
  CHECK(compute_phi("50,1,range,nan,4") == 1);
  CHECK(compute_phi(",1,range,-inf,4") == 1);
  CHECK(compute_phi("50,0,range,9,1") == 0);
  CHECK(compute_phi("3,1,l_x,0,100") == 4);
  check_error([&] { compute_phi("50,1,range,9,1"); }, "obs.csv, line 4", "greater_than 9");

  const PestSample sample{"inequality_columns"};
  sample.append("c.pst", "* prior information external\npi.csv\n");
  sample.write("pi.csv", "pilbl,equation,weight,obgnme,less_than\np,1 * b = 0,2,g,2\n");
  CHECK(sample.compute_initial_phi() == 4);
  sample.replace("obs.csv", "range", "l_x");
  CHECK(sample.join_notes().c_str() == Contains("less_than are not applied in group 'l_x'"));
}

TEST_CASE("the group predict is a forecast in prediction mode only") {
  const PestSample sample{"prediction_mode"};
  CHECK(sample.load().forecast_rows() == std::vector<art::Index>{2});
  CHECK(std::isnan(sample.load().observations().value(2)));
  sample.replace("c.pst", "prediction", "estimation");
  CHECK(sample.compute_initial_phi() == 9025);
}

TEST_CASE("the column mean centres the prior, also of reduced parameters") {
  const PestSample sample{"mean_column"};
  const art::PestCase pest = sample.load();
  CHECK(pest.initial() == Values{2, 3});
  for (const art::Index i : {0, 1}) {
    CHECK(pest.parameters().prior(i).cdf(50) == Approx(0.5));
    CHECK(pest.parameters().prior(i).cdf(51) == Approx(0.841345));
  }
  CHECK(sample.load({.by_group = true}).values(Values{1}) == Values{50, 50});
  CHECK(sample.load({.basis = art::Matrix::Ones(2, 1)}).values(Values{1}) == Values{51, 51});

  sample.replace("par.csv", "none,relative,2,-200,200,p,1,0,1,50,1", "log,,2,1,200,p,,,,50,0.01");
  sample.replace("par.csv", "1,50,1", "1,500,1");
  CHECK(sample.load().parameters().prior(0).cdf(50) == Approx(0.5));
  CHECK(sample.load().parameters().prior(1).cdf(3) == Approx(0.5));
  CHECK(sample.join_notes().c_str() == Contains("initial value for 'b'"));
}

TEST_CASE("a standard_deviation of zero falls back to the weight or the bounds") {
  {
    const PestSample sample{"sd_zero"};
    CHECK(sample.load().observations().sd(0) == 1);
    sample.replace("obs.csv", "h1,2,1,", "h1,2,4,");
    CHECK(sample.load().observations().sd(0) == 0.25);
    CHECK(sample.join_notes().c_str() == Contains("line 2: the column standard_deviation"));
  }
  const PestSample sample{"mean_column"};
  sample.replace("par.csv", "50,1", "0,0");
  const art::PestCase pest = sample.load();
  const art::Prior& prior = pest.parameters().prior(0);
  CHECK(prior.log_density(0) - prior.log_density(100) == Approx(0.5));
}

TEST_CASE("tie_by_group leaves one parameter of each group, and the parents of other ties") {
  const PestSample sample{"tie_by_group"};
  CHECK(sample.load().parameters().names() == Names{"a"});
  CHECK(sample.run({4}) == Values{4, 6, 10});
  CHECK(sample.load().warnings().at(0).starts_with("tie_by_group reduces 2 adjustable"));

  sample.append("c.pst", "++enforce_tied_bounds(1)\n");
  sample.replace("c.pst", "3 -200 200", "3 -3 6");
  const art::PestCase bounded = sample.load();
  const art::Prior& prior = bounded.parameters().prior(0);
  CHECK(Values{prior.support().lower, prior.support().upper} == Values{-2, 4});
  CHECK(prior.log_density(2) - prior.log_density(3) == Approx(0.5e-4).scale(0));

  sample.replace("c.pst", "relative 2", "relative 0");
  check_error([&] { sample.load(); }, "line 15", "tie_by_group", "zero");
  sample.replace("c.pst", "* observation groups",
                 "c tied factor 1 0 9 p\nc b\n* observation groups");
  sample.append("m.tpl", "~c    ~\n");
  CHECK(sample.load().parameters().names() == Names{"a", "b"});
  sample.replace("c.pst", "(true)", "(maybe)");
  check_error([&] { sample.load(); }, "tie_by_group", "'maybe'");
}

TEST_CASE("a reduction warns only if it discards uncertainty") {
  const PestSample sample{"jtf_header"};
  CHECK(sample.load().warnings().empty());
  CHECK(sample.load({.by_group = true}).warnings().size() == 1);
  CHECK(sample.load({.basis = art::Matrix::Ones(2, 1)}).warnings().size() == 1);
  CHECK(sample.load({.basis = art::Matrix::Ones(2, 3)}).warnings().size() == 1);
  CHECK(sample.load({.basis = art::Matrix::Identity(2, 2)}).warnings().empty());
  sample.replace("c.pst", "3 -200 200 p", "3 -200 200 q");
  CHECK(sample.load({.by_group = true}).warnings().empty());
}

TEST_CASE("options and sections are named as not applied, unless they are known to be harmless") {
  for (const auto* key :
       {"parameter_covariance", "observation_covariance", "ies_par_en", "ies_phi_factor_file"}) {
    CHECK(get_notes("option_aliases", "").c_str() == Contains(key));
  }
  for (const std::string option :
       {"parcov_filename(a)", "obscov(a)", "ies_weights_en(a)", "ies_drop_conflicts(true)",
        "ies_enforce_bounds(false)", "opt_std_weights(1)", "ies_localizer(a)", "new_option(0)"}) {
    CHECK(get_notes("jtf_header", "++" + option).c_str() == Contains(option.c_str()));
  }
  for (const auto& [text, expected] :
       {std::pair{"++tie_by_group=true", "'tie_by_group=true' is not applied"},
        {"++par_sigma_range(2) ++par_sigma_range(6)", "earlier value '2'"},
        {"* control data keyword\nPARCOV 'a.unc'", "parcov(a.unc) is not applied"},
        {"* control data keyword\npestmode pareto", "'pareto' is not applied"},
        {"* svd assist", "section 'svd assist' is not applied"},
        {"* observation groups\nheads 1.5 heads.cov", "'heads.cov' is not applied"}}) {
    CHECK(get_notes("jtf_header", text).c_str() == Contains(expected));
  }
  CHECK(get_notes("jtf_header",
                  "++ies_num_reals(9) ++panther_echo(true) ++ies_drop_conflicts(False)\n"
                  "++tie_by_group(false) ++# remark\n* singular value decomposition\n1") == "");
}

TEST_CASE("columns that PEST++ applies are named as not applied, and metadata is not") {
  const PestSample sample{"inequality_columns"};
  const auto get_column_notes = [&](const std::string& column, const std::string& cell) {
    sample.write("obs.csv", "obsnme,obsval,weight,obgnme," + column + "\nh1,2,1,h,\nh2,3,1,h," +
                                cell + "\ncap,5,1,h," + cell + '\n');
    return sample.join_notes();
  };
  for (const std::string column : {"lower_bound", "upper_bound", "drop_violations", "cycle"}) {
    CHECK(get_column_notes(column, "1") ==
          "obs.csv, line 3: the column " + column + " is not applied.\n");
  }
  CHECK(get_column_notes("drop_violations", "False") == "");
  CHECK(get_column_notes("cycle", "-1") == "");
  CHECK(get_column_notes("easting", "1") == "");
  CHECK(get_column_notes("Standard Deviation", "0.5") == "");
  CHECK(sample.load().observations().sd(1) == 0.5);
  check_error([&] { get_column_notes("Weight", "1"); }, "line 1", "two columns", "'weight'");
}

TEST_CASE("forecasts are named in a list or in a file") {
  const PestSample sample{"jtf_header"};
  sample.append("c.pst", "++forecasts(\"CAP, absent\")\n++predictions(Names.txt)\n");
  sample.write("names.txt", "# h2\r\nH1\r\ncap\r\n");
  CHECK(sample.load().forecast_rows() == std::vector<art::Index>{0, 2});
  CHECK(sample.join_notes().c_str() == Contains("without an observation: 'absent'."));
}

TEST_CASE("file names take the letter case of the files on disk") {
  const PestSample sample{"letter_case"};
  CHECK(sample.run({4, 5}) == Values{4, 5, 9});
  CHECK(sample.join_notes().c_str() == Contains("'M.IN' is taken as 'm.in'"));

  fs::create_directory(sample.get_path("sub"));
  fs::rename(sample.get_path("m.ins"), sample.get_path("sub/m.ins"));
  sample.replace("run.sh", "m.out", "sub/m.out");
  sample.replace("c.pst", "m.ins m.out", "SUB\\M.Ins Sub\\m.out");
  sample.replace("c.pst", "m.tpl", "M.TPL");
  CHECK(sample.run({4, 5}) == Values{4, 5, 9});

  sample.replace("c.pst", "m.out", "M.OUT");
  CHECK_THROWS_WITH(sample.run({4, 5}), Contains("'sub/m.out' differs only in letter case"));
  sample.write("sub/m.out", "0 0 0");
  CHECK(sample.run({4, 5}) == Values{4, 5, 9});

  sample.write("M.IN", "2 3");
  check_error([&] { sample.load(); }, "c.pst, line 26", "'M.IN', 'm.in'", "letter case");
  sample.append("c.pst", "m.tpl m.in\n");
  CHECK(sample.run({4, 5}) == Values{4, 5, 9});
}

TEST_CASE("an external table is found in any letter case, and the model has the case's names") {
  const PestSample sample{"sd_zero"};
  sample.replace("c.pst", "obs.csv", "OBS.CSV");
  const art::ExternalProgram model = sample.load().model(sample.options);
  CHECK(model.parameter_names() == Names{"a", "b"});
  CHECK(model.output_names() == Names{"h1", "h2", "cap"});
}

}  // namespace pest_semantics_test
