#include <cmath>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <artesian/calibrator.hpp>
#include <artesian/io/report.hpp>
#include <artesian/surrogate/surrogates.hpp>

#include "model/pest/pest_sample.hpp"
#include "pest/budget.hpp"
#include "pest/geostatistics.hpp"
#include "pest/printing.hpp"

namespace pest_calibrate_test {

using doctest::Approx;
using doctest::Contains;
using Values = std::vector<double>;

example::CommandLine parse_arguments(std::vector<std::string> words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  return {{.program = "",
           .purpose = "",
           .flags = {{"--runs", "N", ""}, {"--direct", "", ""}, {"--sampler", "NAME", ""}}},
          pointers};
}

// The model of the sample cases, without the cost of a process for each run.
void simulate(std::span<const double> theta, std::span<double> outputs) {
  outputs[0] = theta[0];
  outputs[1] = theta.size() == 1 ? 1.5 * theta[0] : theta[1];
  outputs[2] = outputs[0] + outputs[1];
}

TEST_CASE("the minimum of --runs is the smallest budget that the calibration accepts") {
  const art::PestCase pest = PestSample{"jtf_header"}.load();
  const auto start = [&](auto policy) {
    art::BayesianCalibrator{simulate, policy}.calibrate(
        pest.parameters(), pest.observations(), {1, [](const art::Progress&) { return false; }});
  };
  for (const art::Index refinements : {0, 1, 3, 7}) {
    const art::Index runs = art::SurrogateOptions{.refinements = refinements}.min_runs(2);
    CHECK_NOTHROW(start(art::GpSurrogate{{.runs = runs, .refinements = refinements}}));
    check_error([&] { start(art::GpSurrogate{{.runs = runs - 1, .refinements = refinements}}); },
                "runs is");
  }
  const art::Index runs = art::DreamOptions{}.min_evaluations();
  CHECK_NOTHROW(start(art::DreamZs{{.stop = {.max_evaluations = runs}}}));
  check_error([&] { start(art::DreamZs{{.stop = {.max_evaluations = runs - 1}}}); }, "at least");

  CHECK(example::pest::get_runs(parse_arguments({"--runs=24"}), 2) == 24);
  CHECK_THROWS_WITH(example::pest::get_runs(parse_arguments({"--runs=23"}), 2),
                    Contains("from 24"));
  CHECK_THROWS_WITH(example::pest::get_runs(parse_arguments({"--runs=5", "--direct"}), 2),
                    Contains("from 160"));
}

TEST_CASE("--check quotes only accepted budgets") {
  const auto format_costs = [](const std::vector<std::string>& words, art::Index dimension) {
    std::ostringstream out;
    example::pest::print_costs(out, parse_arguments(words), dimension, 1, 1);
    return out.str();
  };
  CHECK(format_costs({}, 2).c_str() == Contains("surrogate: 1000 runs"));
  CHECK_THROWS_WITH(format_costs({"--runs=90"}, 36), Contains("from 92"));
  CHECK(format_costs({"--direct", "--runs=200"}, 36)
            .ends_with("workers:\n  directly, very roughly: 200 runs, 3 min\n"));
  CHECK(format_costs({"--sampler=surrogate"}, 201).ends_with("--runs of at least 422.\n"));
  CHECK(format_costs({}, 201).ends_with("workers:\n  by the smoother: 206 runs, 3 min\n"));
  CHECK_THROWS_WITH(format_costs({"--sampler=ies"}, 2), Contains("'ies'"));
}

TEST_CASE("a variogram's bearing is clockwise from north, and --gp selects located groups") {
  const PestSample sample{"mean_column"};
  const art::PestCase pest = sample.load(
      {.coordinates =
           art::parse_table("name,x,y\na,0,0\nb,30,0\nh1,0,0\nh2,1,0\ncap,2,0\n", "xy.csv"),
       .variograms = example::pest::read_variograms(art::parse_table(
           "Group,Model,Length,Anisotropy,Bearing\np,Exponential,60,2,0\n", "variograms.csv"))});
  CHECK(pest.parameters().from_standard_normal(art::Vector{{0, 1}})[0] ==
        Approx(50 + std::exp(-1)));
  art::Parameters parameters = pest.parameters();
  art::Binding binding{pest.observations(), parameters};
  CHECK(example::pest::GpWhereLocated{}.terms(binding).empty());
  CHECK(example::pest::GpWhereLocated{{"x", "y"}}.terms(binding).size() == 1);
}

TEST_CASE("an inequality is forecast at the model's value, not at its limit") {
  const PestSample sample{"inequality_forecast"};
  const art::PestCase pest = sample.load();
  CHECK(sample.run({2, 3}) == Values{2, 3, 5});
  CHECK(example::pest::select_forecast_rows(pest) == std::set<art::Index>{2});
  const art::BayesianCalibrator calibrator{simulate};
  const auto posterior = calibrator.calibrate(pest.parameters(), pest.observations());
  const art::Forecast forecast = calibrator.predict(posterior, {.fitted_too = true});
  CHECK(forecast.mean().at(2) == Approx(5).epsilon(0.05));
  std::ostringstream out;
  example::pest::print_forecasts(out, forecast, {2});
  CHECK(out.str().c_str() == Contains("\n  cap "));
}

TEST_CASE("a scenario case may list the parameters in another order") {
  const PestSample sample{"mean_column"};
  sample.write("par.csv",
               "name,transform,value,lower_bound,upper_bound,group\nb,none,3,-200,200,p\na,none,2,-"
               "200,200,p\n");
  sample.replace("obs.csv", "h1,2,1,heads\nh2,3,1,heads\ncap,5,1",
                 "h1,2,100,heads\nh2,3,100,heads\ncap,5,100");
  const art::PestCase scenario = sample.load();
  const art::Parameters parameters{{"a", art::Normal{0, 100}}, {"b", art::Normal{0, 100}}};
  const art::BayesianCalibrator calibrator{simulate};
  const auto posterior = calibrator.calibrate(parameters, scenario.observations());
  const art::Forecast forecast = calibrator.predict(posterior, scenario.model(sample.options),
                                                    scenario.observations(), {.draws = 10});
  CHECK(forecast.mean().at(0) == Approx(2).epsilon(0.01));
  CHECK(forecast.mean().at(1) == Approx(3).epsilon(0.01));
}

TEST_CASE("the misfit warning uses the sd of the likelihood") {
  const PestSample sample{"sd_misfit"};
  const auto format_warning = [&] {
    std::ostringstream out;
    const Values least_squares_fit{16.0 / 3, 19.0 / 3, 35.0 / 3};
    example::pest::print_misfit_warning(out, sample.load(), least_squares_fit);
    return out.str();
  };
  CHECK(format_warning().c_str() == Contains("chi-square is 3333.33 on 3 rows"));
  for (int row = 0; row < 3; ++row) sample.replace("obs.csv", "0.01,heads,0.1", "100,heads,10");
  CHECK(format_warning() == "");
}

TEST_CASE("discarded uncertainty and unapplied options are in the terminal and in the report") {
  const PestSample sample{"tie_by_group"};
  sample.append("c.pst", "++parcov(p.unc)\n");
  const art::PestCase pest = sample.load();
  std::ostringstream terminal;
  example::pest::print_case(terminal, pest);
  auto posterior =
      art::BayesianCalibrator{simulate}.calibrate(pest.parameters(), pest.observations());
  for (const std::string& note : example::pest::collect_notes(pest)) posterior.add_note(note);
  CHECK_FALSE(posterior.summary().trustworthy());
  art::write_report(art::Results{posterior}, sample.directory / "report.html");
  for (const std::string& text :
       {terminal.str(), art::detail::read_bytes(sample.directory / "report.html")}) {
    CHECK(text.find("tie_by_group reduces 2 adjustable parameters to 1") != std::string::npos);
    CHECK(text.find("parcov(p.unc) is not applied") != std::string::npos);
  }
}

}  // namespace pest_calibrate_test
