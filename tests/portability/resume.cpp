// A calibration on threads, in a directory whose name is not ASCII. See `run`.
//
//   resume whole     calibrates without a checkpoint
//   resume killed    ends the process in the middle of sampling, without any clean-up
//   resume resumed   completes that calibration, and compares it with the whole one

#include <cstdlib>
#include <iostream>

#include <artesian/artesian.hpp>
#include <artesian/io/report.hpp>

namespace art = artesian;

namespace {

void require(bool condition, const std::string& subject) {
  if (!condition) throw std::runtime_error{"failed: " + subject};
}

void run_line(std::span<const double> theta, std::span<double> outputs) {
  for (double x = 0; double& output : outputs) output = theta[0] + theta[1] * x++;
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const std::string mode = argv[1];
  const std::filesystem::path directory = u8"débit_水";
  const art::Parameters parameters{{"a", art::Uniform{-9, 9}}, {"b", art::Uniform{-9, 9}}};
  const art::Observations table = art::read_observations(
      art::parse_table("value;sd\r\n1,0;0,5\r\n3,0;0,5\r\n5,0;0,5\r\n", "line.csv"));
  const art::BayesianCalibrator calibrator{&run_line};

  art::RunOptions options;
  if (mode != "whole") options.checkpoint = {.folder = directory, .seconds = 0, .slow_run = 0};
  art::Index new_run_count = 0;
  options.observer = [&](const art::Progress& progress) {
    new_run_count = progress.evaluations;
    if (mode != "killed" || progress.phase != "sampling") return;
    try {
      calibrator.start(parameters, table, 1, {directory});
    } catch (const art::Error& error) {
      if (std::string_view{error.what()}.find("in use") != std::string::npos) std::_Exit(0);
    }
    require(false, "the directory is locked");
  };
  const art::Posterior posterior =
      calibrator.calibrate(parameters, table, options, art::Threads{2});
  require(mode != "killed", "the calibration was killed");

  // Least squares gives the slope 2, with the variance 0.5² / 2.
  const art::Estimate slope = posterior.summary()["b"];
  require(std::abs(slope.mean - 2) < 0.07 && std::abs(slope.sd - 0.354) < 0.04, "the posterior");
  art::write_csv(posterior, mode + ".csv");
  if (mode == "resumed") {
    require(new_run_count + 100 < posterior.model_runs().runs, "the checkpoint spared runs");
    require(art::read_table("resumed.csv").rows() > 400, "the draws can be read");
    art::write_report(art::gather_results(calibrator, posterior), directory / "report.html");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
