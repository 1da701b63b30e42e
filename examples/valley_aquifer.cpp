// A groundwater model that is structurally wrong, calibrated twice. Classical calibration biases
// the parameters to compensate for the error, and gives narrow intervals around wrong values. A GP
// for the structural error reduces that bias and corrects the forecast.

#include <artesian/artesian.hpp>

#include "aquifer/valley_truth.hpp"
#include "common/results.hpp"

namespace art = artesian;

namespace {

void run_study(const example::CommandLine& arguments) {
  const example::ValleyOptions grid{.cells_across =
                                        arguments.get_integer<art::Index>("--cells", 16, 4, 128)};
  const auto [observations, truth] =
      example::make_valley_truth(grid, arguments.get_integer<std::uint64_t>("--truth", 1, 0));
  const example::Valley model{grid, observations};

  const art::GaussianLikelihood noise{{"head", art::NoiseLevel::inferred}};
  const art::GpError structure{
      art::SquaredExponential{},
      {.group = "head",
       .inputs = {{"x", example::Valley::length}, {"y", example::Valley::length}, art::simulated}}};

  const auto classical =
      example::calibrate_and_forecast("classical", art::BayesianCalibrator{model, noise},
                                      model.parameters(), observations, arguments);
  const auto corrected = example::calibrate_and_forecast(
      "error_explicit", art::BayesianCalibrator{model, noise, structure}, model.parameters(),
      observations, arguments);

  example::write_outputs(
      arguments, {classical.deferred, corrected.deferred},
      {.title = "Valley aquifer", .truth = example::map_by_name(model.parameters(), truth)});
  example::print_against_truth(truth, {&classical, &corrected});
  example::print_variance_fractions(corrected.forecast);
  example::print_sampling_keys({&classical.summary, &corrected.summary});
  example::print_key("rmse_classical", classical.forecast.scores().rmse);
  example::print_key("rmse", corrected.forecast.scores().rmse);
  example::print_key("coverage", corrected.forecast.scores().coverage);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "valley_aquifer",
       .purpose = "Calibrates a structurally wrong aquifer model, classically and with a GP error\n"
                  "model, and forecasts the heads of a dry year.",
       .flags = {{"--cells", "N", "cells across the valley (default 16)"},
                 {"--truth", "N", "seed of the synthetic valley (default 1)"}}},
      argc, argv, run_study);
}
