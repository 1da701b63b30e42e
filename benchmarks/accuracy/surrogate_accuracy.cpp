// Counts the seeds in which a surrogate's posterior is right, wrong or flagged, and its model runs.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>

#include "accuracy/aquifer.hpp"
#include "accuracy/posteriordb.hpp"
#include "accuracy/problem_flag.hpp"
#include "accuracy/ridges.hpp"
#include "accuracy/slow_models.hpp"
#include "common/command_line.hpp"
#include "common/cpu_clock.hpp"
#include "common/reference_data.hpp"

namespace {

namespace art = artesian;
using accuracy::Problem;
using art::Index;

enum class Route { live, finished_runs, pretrained };

struct Result {
  art::Posterior posterior;
  double coverage;  ///< Of the held-out rows; NaN if there are none.
};

Result calibrate(const accuracy::Study& study, Route route, const art::SurrogateOptions& options,
                 std::uint64_t seed) {
  constexpr Index ensemble_size = 400;
  const auto run = [&](const auto& model, const auto& surrogate) {
    const art::BayesianCalibrator calibrator{model, surrogate, study.likelihood};
    Result result{calibrator.calibrate(study.parameters, study.table, {.seed = seed}),
                  art::not_a_number};
    if (std::ssize(study.table.fitted_rows()) < study.table.size())
      result.coverage = calibrator.predict(result.posterior).scores().coverage;
    return result;
  };
  if (route == Route::live) return run(study.model, art::GpSurrogate{options});
  const art::Ensemble ensemble =
      art::run_design(study.model, study.parameters, study.table,
                      options.runs.value_or(ensemble_size), {}, {.seed = seed});
  if (route == Route::finished_runs) return run(ensemble, art::GpSurrogate{});
  return run(ensemble, art::train(art::GpSurrogate{}, study.parameters, ensemble, {.seed = seed}));
}

void print_row(const Problem& problem, Route route, const example::CommandLine& arguments) {
  const auto seed_count = arguments.get_integer<std::uint64_t>("--seeds", 20, 1, 100'000);
  art::SurrogateOptions options;
  if (arguments.has("--runs")) options.runs = arguments.get_integer<Index>("--runs", 0, 20);
  const example::CpuClock clock;
  std::map<std::pair<bool, bool>, int> counts;  // By whether it is trusted, and right.
  std::vector<Index> run_counts;
  accuracy::MomentSums coverage;
  for (std::uint64_t seed = arguments.seed(); seed < arguments.seed() + seed_count; ++seed) {
    const auto [posterior, seed_coverage] = calibrate(*problem.study, route, options, seed);
    const bool is_right = !accuracy::is_wrong(problem, posterior);
    const art::Summary summary = posterior.summary();
    counts[{summary.trustworthy(), is_right}] += 1;
    run_counts.push_back(posterior.model_runs().runs);
    coverage.add(seed_coverage);
    if (arguments.has("--verbose"))
      std::cout << "seed " << seed << (is_right ? ": right\n" : ": wrong\n") << summary;
  }
  std::ranges::sort(run_counts);
  const char* label = route == Route::live         ? "live"
                      : route == Route::pretrained ? "pretrained"
                                                   : "finished";
  std::cout << std::left << std::setw(18) << problem.name << std::setw(11) << label << std::right
            << std::setw(6) << counts[{true, true}] << std::setw(6) << counts[{true, false}]
            << std::setw(15) << counts[{false, true}] << std::setw(15) << counts[{false, false}]
            << std::setw(8) << run_counts[run_counts.size() / 2] << std::setw(6)
            << run_counts.back() << std::setw(9)
            << clock.seconds() / static_cast<double>(seed_count) << std::setw(10)
            << coverage.get_moments().mean << '\n'
            << std::flush;
}

/// Times the library on 40 parameters and 2,000 outputs, each a function of a few neighbours.
void print_wide(const example::CommandLine& arguments) {
  const auto model = [](accuracy::Theta x, std::span<double> outputs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::size_t zone = i / 50;
      const double fraction = static_cast<double>(i % 50) / 50;
      outputs[i] =
          1 / std::lerp(std::exp(x[zone] / 2), std::exp(x[(zone + 1) % 40] / 2), fraction) +
          0.3 * std::tanh(x[(zone + 2) % 40] * x[(zone + 7) % 40]);
    }
  };
  const accuracy::Study study =
      accuracy::make_synthetic_problem("wide", accuracy::make_parameters(40, art::Normal{0, 1}),
                                       model, std::vector(40, 0.3), 2000, 0.5)
          .study.value();
  const example::CpuClock clock;
  const art::Posterior posterior = calibrate(study, Route::live, {}, arguments.seed()).posterior;
  std::cout << posterior.summary()
            << clock.seconds() / static_cast<double>(posterior.model_runs().runs)
            << " CPU-seconds for each run\n";
}

/// The seed selects the truth. The reference is a direct run.
void print_aquifer(const example::CommandLine& arguments) {
  const accuracy::AquiferStudy study{40, arguments.seed()};
  const art::Parameters parameters = study.model.parameters();
  const art::GpSurrogate surrogate{{.runs = arguments.get_integer<Index>("--runs", 2000, 20)}};
  const example::CpuClock clock;
  const art::Posterior posterior =
      art::BayesianCalibrator{study.model, study.likelihood, study.error_model, surrogate}
          .calibrate(parameters, study.table);
  std::cout << posterior.summary() << clock.seconds() << " s of CPU time\n" << std::flush;
  const art::Posterior direct =
      art::BayesianCalibrator{study.model, study.likelihood, study.error_model}.calibrate(
          parameters, study.table);
  double max_error = 0;
  art::Interval sd_ratios{art::infinity, 0};
  for (Index p = 0; p < direct.parameters().size(); ++p) {
    const art::Prior& prior = direct.parameters().prior(p);
    const auto get_coordinate = [&](accuracy::Theta x) {
      return prior.coordinate(x[static_cast<std::size_t>(p)]);
    };
    if (prior.fixed()) continue;
    const auto [mean, sd] = accuracy::compute_moments(posterior, get_coordinate);
    const accuracy::Moments truth = accuracy::compute_moments(direct, get_coordinate);
    max_error = std::max(max_error, std::abs(mean - truth.mean) / truth.sd);
    sd_ratios = {std::min(sd_ratios.lower, sd / truth.sd),
                 std::max(sd_ratios.upper, sd / truth.sd)};
  }
  std::cout << "Against " << direct.model_runs().runs << " direct runs, means differ by at most "
            << max_error << " sd, and sds by factors of " << sd_ratios.lower << " to "
            << sd_ratios.upper << ".\n";
}

void run(const example::CommandLine& arguments) {
  using namespace accuracy;
  const std::optional<std::string> name = arguments.get_text("--problem");
  if (name == "aquifer") return print_aquifer(arguments);
  if (name == "wide") return print_wide(arguments);
  std::vector<Problem> live{make_cigar(), make_rosenbrock(), make_product(),
                            make_three_reservoirs(), make_tide()};
  if (const auto data = example::find_reference_data()) {
    live.push_back(make_lynx_hare(*data / "posteriordb"));
    live.push_back(make_one_compartment(*data / "posteriordb"));
  }
  const std::vector<Problem> finished{make_recession(), make_bucket(), make_recession(20)};
  live.insert(live.end(), finished.begin(), finished.end());
  check_problem_name(name, live, {"aquifer", "wide"});

  std::cout
      << std::fixed << std::setprecision(2)
      << "problem           route       right wrong  flagged right  flagged wrong  median   max"
         "  CPU (s)  coverage\n";
  const auto print_rows = [&](const std::vector<Problem>& problems, Route route) {
    for (const Problem& problem : problems) {
      if (name.value_or(problem.name) == problem.name) print_row(problem, route, arguments);
    }
  };
  if (!arguments.has("--finished-only")) print_rows(live, Route::live);
  print_rows(finished, Route::finished_runs);
  print_rows(finished, Route::pretrained);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "surrogate_accuracy",
       .purpose = "Compares GpSurrogate with known posteriors, over consecutive seeds.",
       .flags = {{"--problem", "NAME", "one problem (default: all but aquifer and wide)"},
                 {"--seeds", "N", "number of seeds (default 20)"},
                 {"--runs", "N", "the budget of a live model, and the size of an ensemble"},
                 {"--finished-only", "", "skip the live models"},
                 {"--verbose", "", "print each seed's summary"}}},
      argc, argv, run);
}
