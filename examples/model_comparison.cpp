// Compares HYMOD with GR4J on a catchment's daily flows: from a check of the priors, through the
// evidence and leave-one-out scores, to a forecast that averages both. See
// docs/evidence.md.

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>

#include <artesian/artesian.hpp>
#include <artesian/io/report.hpp>

#include "common/results.hpp"
#include "runoff/hymod.hpp"
#include "runoff/record_flags.hpp"

namespace art = artesian;

namespace {

struct StudiedModel {
  example::Result result;
  art::ScoredModel scores;
};

template <art::Model M>
StudiedModel study_model(const std::string& name, const M& model, const art::Parameters& parameters,
                         const art::Observations& observations,
                         const example::CommandLine& arguments) {
  // The evidence depends on the priors, so none is left for the library to truncate by the data.
  const art::Autoregressive noise{
      {.nugget = art::Exponential{0.3},
       .memory = art::Memory{.time = "day", .correlation = art::Fixed{0.7}}}};
  const art::BayesianCalibrator calibrator{model, art::BoxCox{noise}, art::Smc{}};
  const art::Threads threads{arguments.thread_count()};

  const art::PriorCheck check =
      calibrator.check_prior(parameters, observations, {}, {.seed = arguments.seed()}, threads);
  std::cout << "== The prior of " << name << " ==\n" << check << '\n';
  if (const auto output_directory = arguments.create_output_directory())
    art::write_report(check, *output_directory / (name + "_prior.html"), "The prior of " + name);

  example::Result result = example::calibrate_and_forecast(
      name, calibrator, parameters, observations, arguments, {.validation_column = "day"});
  art::ScoredModel scores{name, result.posterior.details<art::SmcReport>().evidence,
                          art::leave_one_out(calibrator.pointwise(result.posterior, {}, threads))};
  return {std::move(result), std::move(scores)};
}

void compare_runoff_models(const example::CommandLine& arguments) {
  const runoff::Record record = runoff::read_record(arguments.operand(), arguments);
  const auto [parameters, observations, model] = runoff::make_study(record);
  const StudiedModel hymod = study_model(
      "hymod", runoff::Hymod{runoff::make_forcing(record)},
      runoff::add_snow_priors(runoff::Hymod::make_priors(), record), observations, arguments);
  const StudiedModel gr4j = study_model("gr4j", model, parameters, observations, arguments);

  const art::ModelComparison comparison = art::compare_models({hymod.scores, gr4j.scores});
  const art::Forecast average = art::average_forecasts(
      {hymod.result.forecast, gr4j.result.forecast}, comparison.stacking_weights);
  std::cout << comparison << "\nHYMOD, " << hymod.result.forecast.scores() << "\nGR4J, "
            << gr4j.result.forecast.scores() << "\nStacked, " << average.scores() << '\n';
  example::print_variance_fractions(average);
  if (const auto output_directory = arguments.create_output_directory())
    art::write_csv(average, *output_directory / "average_forecast.csv");
  example::write_outputs(arguments, {hymod.result.deferred, gr4j.result.deferred},
                         {.title = "Models of " + arguments.operand()});

  const art::Evidence& hymod_evidence = hymod.scores.evidence.value();
  const art::Evidence& gr4j_evidence = gr4j.scores.evidence.value();
  example::print_key("log_evidence_hymod", hymod_evidence.log_value, 8);
  example::print_key("log_evidence_gr4j", gr4j_evidence.log_value, 8);
  example::print_key("log_evidence_error",
                     std::max(hymod_evidence.standard_error, gr4j_evidence.standard_error));
  example::print_key("nse", average.scores().nse);
  example::print_key("coverage", average.scores().coverage);
  example::print_sampling_keys({&hymod.result.summary, &gr4j.result.summary});
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "model_comparison",
       .purpose =
           "Compares HYMOD with GR4J on the daily record in FILE, and averages their forecasts.\n"
           "The first year warms them up, and the last third of the flows is held out.",
       .operand = "FILE",
       .flags = runoff::make_record_flags()},
      argc, argv, compare_runoff_models);
}
