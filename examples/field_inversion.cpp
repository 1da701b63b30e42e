// Infers a conductivity field from 40 heads with an ensemble smoother, and scores the posterior
// against the true field and against the true heads at 200 other wells.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>

#include "common/results.hpp"
#include "field/problem.hpp"
#include "field/scores.hpp"

namespace art = artesian;

namespace {

using art::Index;
using example::CommandLine;
using example::field::EnsembleScores;

struct Totals {
  EnsembleScores field;
  EnsembleScores heads;
  art::Summary summary;  // Of the first truth.
};

// The first truth's results are printed, and written under --out.
template <art::ErrorModel E>
Totals invert_fields(const CommandLine& arguments, const E& error_model) {
  const art::Parameters prior =
      example::field::make_prior(arguments.get_integer<Index>("--cells", 40, 4, 1000));
  const art::EnsembleSmoother smoother{
      {.runs = arguments.get_integer<Index>("--runs", 200, art::SmootherOptions::min_runs,
                                            art::SmootherOptions::max_runs),
       .method = arguments.has("--es-mda") ? art::SmootherMethod::es_mda
                                           : art::SmootherMethod::regression}};
  const auto truth_count = arguments.get_integer<std::uint64_t>("--truths", 1, 1, 10'000);
  const double pattern_amplitude = arguments.get_integer("--recharge-pattern", 0, 0, 1000) / 100.0;
  Totals totals;
  for (std::uint64_t truth = 0; truth < truth_count; ++truth) {
    const std::uint64_t seed = arguments.seed() + truth;
    const example::field::Problem problem =
        example::field::make_problem(prior, seed, pattern_amplitude);
    const art::BayesianCalibrator calibrator{problem.model, error_model, smoother,
                                             art::GaussianLikelihood{art::NoiseLevel::known}};
    const art::Posterior posterior =
        truth == 0 ? example::calibrate("field", calibrator, prior, problem.observations, arguments)
                   : calibrator.calibrate(prior, problem.observations, {seed},
                                          art::Threads{arguments.thread_count()});
    const art::Forecast forecast = calibrator.predict(posterior, {.seed = seed, .noise = false});
    const EnsembleScores field = example::field::score_field(posterior, problem.true_field);
    const EnsembleScores heads = example::field::score_heads(forecast);
    if (truth == 0) {
      totals.summary = posterior.summary();
      std::cout << totals.summary << '\n';
      example::print_variance_fractions(forecast);
      example::write_tables("field", posterior, forecast, arguments);
      example::write_outputs(arguments,
                             {example::defer_results("field", calibrator, posterior, arguments)},
                             {.title = "Field inversion"});
    }
    std::cout << "Truth " << seed << ": field " << field << "; other heads " << heads << '\n';
    totals.field.add(field, 1 / static_cast<double>(truth_count));
    totals.heads.add(heads, 1 / static_cast<double>(truth_count));
  }
  return totals;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "field_inversion",
       .purpose = "Infers a log-conductivity field from 40 heads, and scores it against the truth.",
       .flags = {{"--cells", "N", "cells along each side of the grid (default 40)"},
                 {"--runs", "N", "model runs for each truth (default 200)"},
                 {"--truths", "N", "average the scores over this many true fields (default 1)"},
                 {"--es-mda", "", "use ES-MDA as published"},
                 {"--recharge-pattern", "PERCENT",
                  "the amplitude of a recharge wave that the model lacks"},
                 {"--gp", "", "infer a GP of the model's structural error too"}}},
      argc, argv, [](const CommandLine& arguments) {
        const Totals totals =
            arguments.has("--gp")
                ? invert_fields(arguments, art::GpError{art::Matern52{}, {.inputs = {"x", "y"}}})
                : invert_fields(arguments, art::NoError{});
        std::cout << '\n';
        example::print_sampling_keys({&totals.summary});
        example::print_key("field_crps", totals.field.crps);
        example::print_key("field_coverage", totals.field.coverage);
        example::print_key("head_crps", totals.heads.crps);
        example::print_key("head_coverage", totals.heads.coverage);
      });
}
