#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <Eigen/LU>

#include <artesian/calibrator.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/model/pest/case.hpp>
#include <artesian/support/os/linux/shell.hpp>

#include "model/text_files.hpp"
#include "posterior_checks.hpp"

namespace pest_case_test {

namespace fs = std::filesystem;
using art::detail::read_bytes;
using doctest::Approx;
using Values = std::vector<double>;

std::string replace_first(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// Its model copies the parameters, as written, to the observations.
struct EchoCase {
  TemporaryDirectory directory{"pest_case"};
  art::ProgramOptions options{.scratch = directory / "", .logs = directory / "logs"};
  std::string text = R"(pcf
* control data
restart estimation
* parameter data
a log   factor 2e-8 1e-9 1e-7 k 1 0 1
b log   factor 4    1    8    k -2 10 1
c tied  factor 12   1    2    k 3 1 1
d fixed factor 7    0    1    k 10 -1 1
e none  factor 0    -4   4    r 1 0 1
f none  factor -2   -3   1    s 1 0 1
c b
* observation data
oa 0 0 forecast
ob 1 2 head
oc 35 0.5 head
od 70 1 less_than_cap
oe 1 3 greater_than_floor
of 0 0 forecast
narrow 0 0 forecast
* model command line
cp a.in a.tmp
cp a.tmp out/a.out
* model input/output
a.tpl a.in
sub\a.ins out\a.out
* prior information
p1 2 * log(b) - 1 * f = 3 2 regul_b
p2 1 * e = 0 0 unused
)";

  EchoCase() {
    write_file(directory / "case/a.tpl",
               "ptf ~\n~a       ~ ~b       ~ ~c       ~ ~d  ~ ~e    ~ ~f              ~ ~f ~\n");
    write_file(directory / "case/sub/a.ins", "pif ~\nl1 !oa! !ob! !oc! !od! !oe! !of! !narrow!\n");
  }

  art::PestCase load(art::PestOptions pest_options = {}) const {
    write_file(directory / "case/a.pst", text);
    return art::PestCase{directory / "case/a.pst", std::move(pest_options)};
  }

  Values run(const art::PestCase& pest, const Values& theta) const {
    Values simulated(pest.observations().names().size());
    pest.model(options).make()(theta, simulated);
    return simulated;
  }
};

TEST_CASE_FIXTURE(EchoCase, "scale and offset apply once, to tied and fixed parameters too") {
  const art::PestCase pest = load();
  CHECK(pest.parameters().names() == std::vector<std::string>{"a", "b", "e", "f"});
  const Values simulated = run(pest, {1.2345e-8, 2, 0.5, -1.2345});
  CHECK(simulated == Values{1.2345e-8, 6, 19, 69, 0.5, -1.2, -1.2, 2 * std::log10(2.0) + 1.2345});

  const art::Phi phi = pest.phi(run(pest, pest.initial()));
  const double prior = std::pow(2 * (1 - 2 * std::log10(4.0)), 2);
  CHECK(phi.total == Approx(4 + 1 + 0 + 9 + prior));
  REQUIRE(phi.groups.size() == 4);
  CHECK(phi.groups[0].group == "head");
  CHECK(phi.groups[0].value == 5);
  CHECK(pest.observations().sd(2) == 2);
  CHECK_FALSE(pest.observations().fitted(0));
}

TEST_CASE_FIXTURE(EchoCase, "priors are normal over a quarter of the transformed range") {
  const art::PestCase pest = load();
  const art::Prior& b = pest.parameters().prior(1);
  const auto density = [&](double x) { return b.log_density_of_coordinate(std::log(x)); };
  CHECK(density(4) - density(2) == Approx(std::pow(4.0 / 3, 2) / 2));
  CHECK(b.support().upper == 8);
  const art::Prior& f = pest.parameters().prior(3);
  CHECK(f.log_density(-2) - f.log_density(0) == Approx(2));
}

TEST_CASE_FIXTURE(EchoCase, "regularisation is fitted only where its weights have a scale") {
  text = replace_first(text, "estimation", "regularisation");
  CHECK(load().observations().size() == 7);
  CHECK(load().control().notes.size() == 1);
  CHECK(load({.regularisation = 5}).observations().sd(7) == Approx(0.1));
}

TEST_CASE_FIXTURE(EchoCase, "groups and bases move their parameters, within the bounds") {
  const art::PestCase groups = load({.by_group = true});
  CHECK(groups.parameters().names() == std::vector<std::string>{"k", "r.shift", "s"});
  CHECK(groups.values(groups.initial()) == Values{2e-8, 4, 12, 7, 0, -2});
  CHECK(groups.values(Values{4, 1.5, -0.25}) == Values{8e-8, 8, 24, 7, 1.5, 0.5});
  CHECK(groups.parameters().prior(0).support().upper == Approx(5));

  const art::Matrix basis =
      art::pest_basis(groups.control(), art::parse_table("name,u,v\nF,1,2\na,-1,0\n", "b.csv"));
  const art::PestCase reduced = load({.basis = basis});
  const Values values = reduced.values(Values{1, 0.5});
  CHECK(values[0] * 1e9 == Approx(2));
  CHECK(Values(values.begin() + 1, values.end()) == Values{4, 12, 7, 0, 0});
  check_error(
      [&] { art::pest_basis(groups.control(), art::parse_table("name,u\nq,1\n", "b.csv")); },
      "b.csv, line 2", "'q'");
  check_error([&] { load({.basis = basis.topRows(2)}); }, "2 rows", "6 parameters");
}

TEST_CASE_FIXTURE(EchoCase, "names on one side only, and paths outside, are rejected") {
  const std::string valid_text = text;
  const auto check_rejection = [&](std::string_view from, std::string_view to, auto... words) {
    text = replace_first(valid_text, from, to);
    check_error([&] { load(); }, words...);
  };
  check_rejection("d fixed", "q fixed", "a.tpl, line 2", "'d' is no parameter",
                  "2 name mismatches");
  check_rejection("c b\n", "c b\nq log factor 1 1 2 k\n", "a.pst, line 12",
                  "'q' is in no template");
  check_rejection("narrow 0 0 forecast\n", "", "sub/a.ins, line 2", "'narrow' is no observation");
  check_rejection("oa 0", "q 0 0 g\noa 0", "a.pst, line 13", "'q' is in no instruction file");
  check_rejection("a.tpl a.in", "a.tpl a.in\nsub/a.ins b.out", "also read by");
  check_rejection("a.tpl a.in", "b.tpl a.in", "line 24", "no file", "b.tpl");
  for (const auto* pair : {"a.tpl ..\\a.in", "a.tpl /a.in", "a.tpl C:\\a.in", "../a.tpl a.in"})
    check_rejection("a.tpl a.in", pair, "a.pst, line 24", "working directory");
}

TEST_CASE_FIXTURE(EchoCase, "a value that cannot be written fails its run, and is never zero") {
  auto worker = load().model(options).make();
  Values simulated(8);
  CHECK(run_and_capture_failure(worker, {1e-8, 2, 0, -1e-8}, simulated) ==
        "a.tpl, line 2: -1e-08 does not fit the 4 characters of 'f'");
}

TEST_CASE_FIXTURE(EchoCase, "a case around a linear model gives the closed-form posterior") {
  write_file(directory / "case/a.tpl", "ptf ~\n~k            ~ ~r            ~ ~twin         ~\n");
  write_file(directory / "case/a.ins", "pif ~\nl1 !h1! !h2! !h3!\n");
  text = R"(pcf
* parameter data
k log factor 10 1e-9 1e11 k 1 0 1
r none relative 1 -9 11 r 2 -1 1
twin tied relative 3 0 1 r 1 0 1
twin r
* observation data
h1 3.1 2 head
h2 -1 1 head
h3 0 0 later
* model command line
exec awk '{ u = log($1) / log(10); printf "%.15g,%.15g,%.15g\n", u + $2, u - $3, 2 * u }' a.in > a.out
* model input/output
a.tpl a.in
a.ins a.out
* prior information
p 1 * log(k) + 1 * r = 2 1.5 expert
++par_sigma_range(20)
)";
  // In (log10 k, r), weighted: two heads, the equation, and two priors with an sd of 1.
  const art::Matrix rows{{2, 4}, {1, -3}, {1.5, 1.5}, {1, 0}, {0, 1}};
  const art::Vector targets{{2 * (3.1 + 1), -1, 3, 1, 1}};
  const Eigen::Matrix2d covariance = Eigen::Matrix2d{rows.transpose() * rows}.inverse();
  const Eigen::Vector2d mean = covariance * rows.transpose() * targets;

  const art::PestCase pest = load();
  const art::BayesianCalibrator calibrator{pest.model(options)};
  const auto posterior =
      calibrator.calibrate(pest.parameters(), pest.observations(), {}, art::Threads{2});
  CHECK(posterior.model_runs().failures == 0);
  check_moments(posterior, 1, mean[1], std::sqrt(covariance(1, 1)));
  const double sd = std::sqrt(covariance(0, 0));
  const auto standardize = [&](Theta x) { return (std::log10(x[0]) - mean[0]) / sd; };
  check_mean(posterior, standardize, 0, 0.06);
  check_mean(
      posterior, [&](Theta x) { return standardize(x) * standardize(x); }, 1, 0.12);
  CHECK(std::abs(calibrator.predict(posterior).mean().at(0) - 2 * mean[0]) < 0.5 * sd);
}

fs::path get_freyberg_directory() {
  return example::find_reference_data().value_or("") / "pest/freyberg";
}

TEST_CASE("Freyberg's reference outputs give its residual file, from all three control files" *
          doctest::skip(!example::find_reference_data())) {
  std::map<std::string, double> expected;
  std::ifstream residuals{get_freyberg_directory() / "reference/freyberg6_run_ies.0.base.rei"};
  for (std::string line; std::getline(residuals, line);) {
    std::string name;
    std::string group;
    double measured = 0;
    double modelled = 0;
    if (std::istringstream{line} >> name >> group >> measured >> modelled)
      expected[name] = modelled;
  }
  REQUIRE(expected.size() == 1025);
  for (const auto& [name, dimension] :
       {std::pair{"run", 8175}, {"run_ies", 8175}, {"run_glm", 330}}) {
    const art::PestCase pest{get_freyberg_directory() /
                             (std::string{"freyberg6_"} + name + ".pst")};
    const art::Index expected_dimension = dimension;
    CHECK(pest.parameters().dimension() == expected_dimension);
    const art::PestFiles files{pest.control()};
    std::vector<std::string> texts;
    for (const fs::path& file : files.outputs())
      texts.push_back(read_bytes(get_freyberg_directory() / "reference" / file));
    Values simulated(1025);
    files.read(texts, simulated);
    double max_error = 0;
    for (std::size_t i = 0; i < simulated.size(); ++i) {
      const double truth = expected.at(pest.observations().names().at(i));
      max_error = std::max(max_error, std::abs(simulated[i] - truth) / (1 + std::abs(truth)));
    }
    CHECK(max_error < 1e-10);
    CHECK(std::abs(pest.phi(simulated).total - 391.94498) < 1e-4);
  }
}

bool has_modflow() {
  return example::find_reference_data() &&
         art::detail::run_shell("command -v mf6", ".", "/dev/null", 60).empty();
}

TEST_CASE_FIXTURE(EchoCase, "MODFLOW 6 gives Freyberg's phi, and its silent divergence is caught" *
                                doctest::skip(!has_modflow())) {
  const auto with_solver = [&](const std::string& edits) {
    art::PestControl control =
        art::read_pest_control(get_freyberg_directory() / "freyberg6_run.pst");
    control.commands = {"sed -i '" + edits + "' freyberg6.ims", "mf6"};
    return art::PestCase{std::move(control), {.by_group = true}};
  };
  options.converged = [](const fs::path&, std::string_view log) {
    return log.find("Simulation convergence failure") == std::string_view::npos;
  };
  const art::PestCase tight = with_solver(
      "s/OUTER_DVCLOSE.*/OUTER_DVCLOSE 1e-6/; s/INNER_DVCLOSE.*/INNER_DVCLOSE 1e-8/; "
      "s/INNER_RCLOSE.*/INNER_RCLOSE 1e-5/");
  CHECK(tight.parameters().size() == 36);
  CHECK(std::abs(tight.phi(run(tight, tight.initial())).total - 371.884) < 0.005);

  auto worker = with_solver("s/OUTER_MAXIMUM.*/OUTER_MAXIMUM 1/").model(options).make();
  Values simulated(1025);
  CHECK(run_and_capture_failure(worker, tight.initial(), simulated)
            .starts_with("the run did not converge"));
}

}  // namespace pest_case_test
