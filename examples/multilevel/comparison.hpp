#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <artesian/likelihood/informal.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/ml_glue.hpp>

#include "../common/cpu_clock.hpp"
#include "../common/results.hpp"

namespace example {

struct Comparison {
  artesian::Parameters parameters;
  artesian::Observations observations;
  artesian::GlueOptions glue;
  artesian::Stopping stop;
};

inline std::vector<Flag> make_comparison_flags() {
  return {{"--samples", "N", "number of GLUE's samples"},
          {"--published", "", "screen by MLGLUE's published rule"}};
}

/// A calibration with its total CPU time, including tuning, warm-up and diagnostics.
struct TimedCalibration {
  artesian::Posterior posterior;
  artesian::Summary summary;
  double seconds;
  DeferredResults deferred;

  double compute_ess_rate() const { return summary.min_ess() / seconds; }
};

template <class Calibrator>
TimedCalibration calibrate_timed(const std::string& label, const Calibrator& calibrator,
                                 const Comparison& problem, const CommandLine& arguments) {
  const auto output_directory = arguments.create_output_directory();

  const CpuClock clock;
  auto posterior =
      calibrate(label, calibrator, problem.parameters, problem.observations, arguments);
  const double seconds = clock.seconds();
  auto summary = posterior.summary();
  std::cout << "== " << label << " ==\n"
            << summary << std::setprecision(3) << seconds << " s of CPU time.\n\n";
  if (output_directory) {
    artesian::write_csv(posterior, *output_directory / (label + "_draws.csv"));
    artesian::write_csv(summary, *output_directory / (label + "_summary.csv"));
  }
  auto deferred = defer_results(label, calibrator, posterior, arguments);
  return {std::move(posterior), std::move(summary), seconds, std::move(deferred)};
}

inline void print_levels(const artesian::MlGlueReport& report) {
  std::cout << "Log-likelihoods of MLGLUE's tuning samples, and differences from the level below:\n"
               "level        runs        mean    variance  diff. mean  diff. var. correlation\n";
  for (std::size_t index = 0; const artesian::GlueLevel& level : report.levels) {
    std::cout << std::setw(5) << index << std::setw(12) << level.runs << std::setprecision(5)
              << std::setw(12) << level.mean << std::setw(12) << level.variance;
    if (index++ > 0) {
      for (const double x : {level.difference_mean, level.difference_variance, level.correlation})
        std::cout << std::setw(12) << x;
    }
    std::cout << '\n';
  }
  std::cout << '\n';
}

/// Both samplers saw the same samples, so their indices show which were lost.
inline double compute_lost_fraction(const artesian::GlueReport& glue,
                                    const artesian::GlueReport& multilevel) {
  std::vector<artesian::Index> lost;
  std::ranges::set_difference(glue.sample_indices, multilevel.sample_indices,
                              std::back_inserter(lost));
  return static_cast<double>(lost.size()) / static_cast<double>(glue.sample_indices.size());
}

/// Calibrates a hierarchy with GLUE, MLGLUE under an informal and a formal likelihood, DREAM-ZS and
/// MLDA, and prints what its levels save.
/// The single-level samplers run only the finest. DREAM-ZS runs as published, and with the
/// defaults, whose fitted moves save many runs on their own.
template <class Levels>
void compare_samplers(const Levels& levels, Comparison problem, const CommandLine& arguments) {
  namespace art = artesian;
  const auto run = [&](const std::string& label, auto... policies) {
    return calibrate_timed(label, art::BayesianCalibrator{levels, policies...}, problem, arguments);
  };

  problem.glue.samples = arguments.get_integer<art::Index>("--samples", problem.glue.samples, 1);
  const art::ScreeningOptions screening{.rule = arguments.has("--published")
                                                    ? art::ScreeningRule::published
                                                    : art::ScreeningRule::ranked};
  const TimedCalibration glue = run("glue", art::InverseErrorVariance{}, art::Glue{problem.glue});
  const TimedCalibration mlglue =
      run("mlglue", art::InverseErrorVariance{}, art::MlGlue{problem.glue, screening});
  const auto& report = mlglue.posterior.details<art::MlGlueReport>();
  print_levels(report);
  // The same samples under the formal likelihood, whose moments differ between the levels.
  const TimedCalibration formal =
      run("formal_mlglue", art::GaussianLikelihood{}, art::MlGlue{problem.glue, screening});
  print_levels(formal.posterior.details<art::MlGlueReport>());

  const TimedCalibration plain = run("plain_dream_zs", art::DreamZs::plain({.stop = problem.stop}));
  const TimedCalibration mcmc = run("dream_zs", art::DreamZs{{.stop = problem.stop}});
  const TimedCalibration mlda = run("mlda", art::Mlda{{.stop = problem.stop}});

  write_outputs(arguments,
                {glue.deferred, mlglue.deferred, formal.deferred, mcmc.deferred, mlda.deferred},
                {.title = "Single-level and multilevel samplers"});
  print_sampling_keys({&plain.summary, &mcmc.summary, &mlda.summary});
  print_key("mlglue_speedup", glue.seconds / mlglue.seconds);
  print_key("mlglue_lost_share",
            compute_lost_fraction(glue.posterior.details<art::GlueReport>(), report));
  print_key("mlda_speedup", mlda.compute_ess_rate() / plain.compute_ess_rate());
  print_key("mlda_speedup_over_default", mlda.compute_ess_rate() / mcmc.compute_ess_rate());
  print_key("mlda_fine_runs_per_ess",
            static_cast<double>(mlda.posterior.model_runs().runs) / mlda.summary.min_ess());
}

}  // namespace example
