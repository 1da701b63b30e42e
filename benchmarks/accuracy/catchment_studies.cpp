// Pools three catchments under a hierarchical prior, and updates one by a month.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>

#include "common/command_line.hpp"
#include "common/cpu_clock.hpp"
#include "common/errors.hpp"
#include "common/reference_data.hpp"
#include "runoff/study.hpp"

namespace {

namespace art = artesian;

constexpr std::size_t fitted_day_count = 730;
constexpr std::size_t month_length = 30;

/// The first `day_count` days after the warm-up, without snow.
runoff::Record read_catchment(const std::filesystem::path& path, std::size_t day_count) {
  std::ostringstream log;
  runoff::Record record = runoff::read_record(art::read_table(path), {.temperature = "none"}, log);
  for (auto* series : {&record.rain, &record.evaporation})
    series->resize(runoff::warm_up_days + day_count);
  record.flow.resize(record.rain.size());
  return record;
}

void add_flows(const runoff::Record& record, const std::string& group, art::Observations& table) {
  for (std::size_t day = runoff::warm_up_days; day < record.flow.size(); ++day)
    table.add({.value = record.flow[day], .group = group});
}

/// The logarithm of each of GR4J's positive parameters is normal across the catchments, as is the
/// exchange.
art::Parameters make_hierarchical_priors(std::size_t catchment_count) {
  const std::vector<std::string> names{"production_capacity", "exchange", "routing_capacity",
                                       "time_base"};
  const std::vector<art::Normal> means{
      {std::log(350), 1}, {0, 2}, {std::log(90), 1}, {std::log(2), 0.7}};
  art::Parameters parameters;
  for (std::size_t p = 0; p < names.size(); ++p) {
    parameters.add(names[p] + ".mean", means[p]);
    parameters.add(names[p] + ".sd", art::Exponential{means[p].sd / 2});
  }
  for (std::size_t c = 0; c < catchment_count; ++c) {
    for (const std::string& name : names) {
      const auto make_prior = [is_exchange = name == "exchange"](std::span<const double> given) {
        return is_exchange ? art::Prior{art::Normal{given[0], given[1]}}
                           : art::Prior{art::LogNormal{given[0], given[1]}};
      };
      parameters.add(name + std::to_string(c + 1),
                     art::Conditional{{name + ".mean", name + ".sd"}, make_prior});
    }
  }
  return parameters;
}

void pool_catchments(std::span<const std::filesystem::path> paths,
                     const example::CommandLine& arguments) {
  std::vector<runoff::Gr4j> models;
  art::Observations table;
  for (const std::filesystem::path& path : paths) {
    const runoff::Record record = read_catchment(path, fitted_day_count);
    models.emplace_back(runoff::make_forcing(record));
    add_flows(record, path.stem().string(), table);
  }
  const auto model = [&](std::span<const double> theta, std::span<double> flows) {
    for (std::size_t c = 0; c < models.size(); ++c) {
      // The unit hydrograph's length grows with the time base.
      if (theta[8 + 4 * c + 3] > 1000) return false;
      models[c](theta.subspan(8 + 4 * c, 4), flows.subspan(c * fitted_day_count, fitted_day_count));
    }
    return true;
  };
  const example::CpuClock clock;
  const art::Summary summary =
      art::BayesianCalibrator{model, art::BoxCox{}}
          .calibrate(make_hierarchical_priors(paths.size()), table, {.seed = arguments.seed()})
          .summary();
  std::cout << summary << clock.seconds() << " s\n\n";
}

void update_catchment(const std::filesystem::path& path, const example::CommandLine& arguments) {
  const auto calibrate = [&](std::size_t day_count, const art::Posterior* earlier) {
    const runoff::Record record = read_catchment(path, day_count);
    art::Observations table;
    add_flows(record, "", table);
    const art::BayesianCalibrator calibrator{runoff::Gr4j{runoff::make_forcing(record)},
                                             art::BoxCox{}};
    const art::RunOptions options{.seed = arguments.seed()};
    return earlier != nullptr
               ? calibrator.update(*earlier, runoff::make_priors(record), table, options)
               : calibrator.calibrate(runoff::make_priors(record), table, options);
  };
  const art::Posterior earlier = calibrate(fitted_day_count, nullptr);
  const art::Summary before = earlier.summary();
  const art::Summary updated = calibrate(fitted_day_count + month_length, &earlier).summary();
  const art::Summary fresh = calibrate(fitted_day_count + month_length, nullptr).summary();
  double max_shift = 0;
  double max_error = 0;
  double max_sd_error = 0;
  for (const art::Estimate& expected : fresh.estimates) {
    const art::Estimate& estimate = updated[expected.name];
    max_shift =
        std::max(max_shift, std::abs(before[expected.name].mean - expected.mean) / expected.sd);
    max_error = std::max(max_error, std::abs(estimate.mean - expected.mean) /
                                        std::hypot(estimate.mcse, expected.mcse));
    max_sd_error = std::max(max_sd_error, std::abs(estimate.sd / expected.sd - 1));
  }
  std::cout << path.stem().string() << ": the month moves a mean by " << max_shift
            << " sd; the update takes " << updated.runs.model().runs << " runs (ESS "
            << updated.min_ess() << ") against " << fresh.runs.model().runs << " (ESS "
            << fresh.min_ess() << "), and differs by " << max_error << " Monte Carlo errors and "
            << 100 * max_sd_error << " % in an sd\n";
}

void run(const example::CommandLine& arguments) {
  const auto data = example::find_reference_data();
  if (!data) example::throw_error("these studies need ARTESIAN_REFERENCE_DATA");
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator{*data / "catchments/camels_fr"}) {
    if (entry.path().extension() == ".csv") paths.push_back(entry.path());
  }
  if (paths.size() < 3)
    example::throw_error("catchments/camels_fr has ", paths.size(),
                         " .csv files, but needs at least 3");
  std::ranges::sort(paths);
  std::cout.precision(3);
  if (arguments.has("--update")) {
    for (const std::filesystem::path& path : paths) update_catchment(path, arguments);
  } else {
    const auto first = arguments.get_integer<std::size_t>("--first", 0, 0, paths.size() - 3);
    pool_catchments(std::span{paths}.subspan(first, 3), arguments);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "catchment_studies",
       .purpose = "Pools three of the reference catchments under a hierarchical prior.",
       .flags = {{"--first", "N", "index of the first catchment (default 0)"},
                 {"--update", "", "instead, update each catchment by a month"}}},
      argc, argv, run);
}
