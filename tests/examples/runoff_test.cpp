#include <cmath>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include <artesian/calibrator.hpp>
#include <artesian/likelihood/box_cox.hpp>

#include "posterior_checks.hpp"
#include "runoff/hymod.hpp"
#include "runoff/study.hpp"

namespace runoff_test {

using doctest::Approx;

runoff::Record load(const std::string& text, const runoff::RecordOptions& options = {}) {
  std::ostringstream log;
  return runoff::read_record(art::parse_table(text, "river.csv"), options, log);
}

/// A wet season and a long dry one.
runoff::Record make_monsoon_record(std::size_t days) {
  art::Random random{1, "monsoon"};
  runoff::Record record;
  for (std::size_t day = 0; day < days; ++day) {
    const bool wet = day % 365 < 110 && random.uniform() < 0.5;
    record.rain.push_back(wet ? -14 * std::log(random.uniform()) : 0);
    record.evaporation.push_back(3);
  }
  return record;
}

TEST_CASE("GR4J gives airGR's published flows and NSE" *
          doctest::skip(!example::find_reference_data())) {
  std::ostringstream log;
  const auto directory =
      example::find_reference_data().value_or("") / "catchments" / "airgr_L0123001";
  const runoff::Record record =
      runoff::read_record(art::read_table(directory / "L0123001.csv"), {}, log);
  constexpr std::size_t start = 1827;  // 1989-01-01, for a year of warm-up.
  constexpr std::size_t days = 3652;
  const auto rain = std::span{record.rain}.subspan(start, 365 + days);
  std::vector<double> flows(days);
  const auto evaporation = std::span{record.evaporation}.subspan(start);
  runoff::Gr4j{{{rain.begin(), rain.end()}, {evaporation.begin(), evaporation.end()}, 365}}(
      std::vector{257.237556, 1.012237, 88.234673, 2.207958}, flows);
  CHECK(flows[0] == Approx(2.43157).epsilon(3e-6));
  CHECK(flows[2] == Approx(2.80252).epsilon(3e-6));

  std::vector<art::detail::ScoredRow> scored;
  for (std::size_t day = 0; day < days; ++day) {
    if (const auto flow = record.flow[start + 365 + day])
      scored.push_back({*flow, flows[day], {&flows[day], 1}});
  }
  CHECK(scored.size() == days - 57);
  CHECK(art::detail::compute_scores(scored, 0.95).nse == Approx(0.798822).epsilon(1e-6));
}

TEST_CASE("HYMOD's response to a storm is that of its reservoirs, and it conserves water") {
  std::vector<double> rain(3000);
  rain[0] = 100;
  std::vector<double> flows(rain.size());
  runoff::Hymod{{rain, std::vector(rain.size(), 0.0)}}(std::vector{200.0, 1.0, 0.6, 0.02, 0.4},
                                                       flows);
  // The soil holds 100 mm and starts half full, when all capacities below 200 (1 − √½) are filled.
  const double excess = 100 - (100 * (1 - std::pow(std::sqrt(0.5) - 0.5, 2)) - 50);
  double total = 0;
  for (const double flow : flows) total += flow;
  CHECK(total == Approx(excess));
  // Three reservoirs in series give a negative binomial distribution of delays.
  CHECK(flows[4] == Approx(excess * (0.6 * 15 * std::pow(0.4, 3) * std::pow(0.6, 4) +
                                     0.4 * 0.02 * std::pow(0.98, 4))));
}

TEST_CASE("without evaporation or exchange, steady rain all runs off") {
  std::vector<double> flows(1);
  runoff::Gr4j{{std::vector(2001, 5.0), std::vector(2001, 0.0), 2000}}(
      std::vector<double>{300, 0, 80, 3.4}, flows);
  CHECK(flows[0] == Approx(5));
}

TEST_CASE("snow withholds the winter's precipitation until the thaw") {
  std::vector temperature(4000, 15.0);
  std::fill_n(temperature.begin() + 3000, 100, -15.0);
  std::vector<double> flows(1000);
  runoff::Gr4j{{std::vector(4000, 5.0), std::vector(4000, 0.0), 3000, temperature}}(
      std::vector<double>{300, 0, 80, 3.4, 3, 0}, flows);
  CHECK(flows[99] < 0.5);
  CHECK(flows[110] > 30);
  CHECK(std::accumulate(flows.begin(), flows.end(), 0.0) == Approx(5000));
}

TEST_CASE("a record may lack flows, but codes, gaps in forcing and other units are rejected") {
  const std::string head = "Day;Rain (mm);PET;Discharge\n30.01.2000;4,5;1;2\n";
  const runoff::Record record =
      load(head + "31.01.2000;0;1;NA\n01.02.2000;0;1;0\n", {.area = 172.8});
  CHECK(record.flow == std::vector<std::optional<double>>{1.0, std::nullopt, 0.0});
  check_error([&] { load(head + "31.01.2000;0;1;-99\n"); }, "line 3", "'Discharge'", "code");
  check_error([&] { load(head + "31.01.2000;0;1;-1\n"); }, "line 3", "below the minimum");
  check_error([&] { load(head + "01.02.2000;0;1;1\n"); }, "jump");
  check_error([&] { load(head + "30.01.2000;0;1;1\n"); }, "repeats");
  check_error([&] { load(head + "31.01.2000;0;1;90\n"); }, "times the rain", "--area");
  check_error([&] { runoff::make_study(record); }, "0 flows after the 365 days");
}

TEST_CASE("a river that is dry for half the year is calibrated and forecast") {
  runoff::Record record = make_monsoon_record(2190);
  std::vector<double> flows(record.rain.size());
  runoff::Gr4j{{record.rain, record.evaporation}}(std::vector<double>{200, -3, 30, 1.8}, flows);
  art::Random random{1, "gauge"};
  for (const double flow : flows)
    record.flow.emplace_back(std::floor(20 * flow * std::exp(0.2 * random.normal())) / 20);
  REQUIRE(std::ranges::count(record.flow, 0.0) > 1000);

  const runoff::Study study = runoff::make_study(record);
  const art::DreamZs sampler{{.stop = {.rhat = 1.05, .ess = 200}}};
  const art::BayesianCalibrator calibrator{study.model, art::BoxCox{}, sampler,
                                           runoff::make_structural_error()};
  const art::Posterior posterior = calibrator.calibrate(study.parameters, study.observations);
  CHECK(posterior.converged());
  const art::Forecast forecast = calibrator.predict(posterior, {.draws = 200});
  CHECK(std::ranges::min(forecast.quantile(0)) == 0);
  const art::Scores scores = forecast.scores();
  MESSAGE(scores);
  CHECK(scores.nse > 0.8);
  CHECK((scores.coverage > 0.9 && scores.coverage < 0.98));
}

TEST_CASE("an update by a month agrees with a fresh calibration, at under a third of its runs") {
  runoff::Record record = make_monsoon_record(1100);
  std::vector<double> flows(record.rain.size());
  runoff::Gr4j{{record.rain, record.evaporation}}(std::vector<double>{200, 1, 30, 1.8}, flows);
  art::Random random{1, "gauge"};
  art::Observations table;
  for (std::size_t day = runoff::warm_up_days; day < flows.size(); ++day)
    table.add({.value = flows[day] + 0.2 * random.normal()});
  art::Observations earlier_table = table;
  for (art::Index row = 0; row < table.size(); ++row) {
    if (row >= 540) table.hold_out(row);
    if (row >= 510) earlier_table.hold_out(row);
  }
  const art::Parameters priors = runoff::make_priors(record);
  const art::BayesianCalibrator calibrator{AnyModel{runoff::Gr4j{runoff::make_forcing(record)}}};
  const art::Summary updated =
      calibrator.update(calibrator.calibrate(priors, earlier_table), priors, table).summary();
  const art::Summary fresh = calibrator.calibrate(priors, table).summary();
  CHECK(3 * updated.runs.model().runs <= fresh.runs.model().runs);
  for (const art::Estimate& expected : fresh.estimates) {
    const art::Estimate& estimate = updated[expected.name];
    CHECK(std::abs(estimate.mean - expected.mean) < 4 * std::hypot(estimate.mcse, expected.mcse));
  }
}

}  // namespace runoff_test
