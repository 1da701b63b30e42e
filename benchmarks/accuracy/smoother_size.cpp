// The smoother's own CPU time and memory on a large field. Usage: smoother_size [PARAMETERS [ROWS]]

#include <cmath>
#include <cstddef>
#include <ctime>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <sys/resource.h>

#include <artesian/artesian.hpp>

namespace art = artesian;

namespace {

constexpr double noise_sd = 0.1;

double get_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Each output is a nonlinear function of the mean of some consecutive cells.
void run_model(std::span<const double> field, std::span<double> outputs) {
  const std::size_t width = field.size() / outputs.size();
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    double mean = 0;
    for (const double x : field.subspan(row * width, width)) mean += x / static_cast<double>(width);
    outputs[row] = mean + 0.1 * mean * mean;
  }
}

void measure(art::Index parameter_count, std::size_t row_count) {
  const auto side = static_cast<art::Index>(std::ceil(std::sqrt(parameter_count)));
  art::Matrix points(parameter_count, 2);
  for (art::Index i = 0; i < parameter_count; ++i) {
    const art::Index column = i / side;
    points.row(i) << static_cast<double>(column), static_cast<double>(i % side);
  }
  art::Parameters parameters;
  parameters.add(art::GaussianField{
      art::Matern12{{.sd = art::Fixed{1}, .length = art::Fixed{static_cast<double>(side) / 4}}},
      {.points = points}});
  std::cout << "prior_cpu_s: " << get_cpu_seconds() << '\n';

  art::Random random{1, "truth"};
  const art::Vector truth = parameters.draw(random);
  std::vector<double> outputs(row_count);
  run_model({truth.data(), parameters.names().size()}, outputs);
  art::Observations table;
  for (const double output : outputs)
    table.add({.value = output + noise_sd * random.normal(), .sd = noise_sd});

  double model_seconds = 0;
  const auto timed_model = [&](std::span<const double> field, std::span<double> simulated) {
    model_seconds -= get_cpu_seconds();
    run_model(field, simulated);
    model_seconds += get_cpu_seconds();
  };
  const art::BayesianCalibrator calibrator{timed_model,
                                           art::EnsembleSmoother{{.runs = 800, .members = 200}}};
  std::cout << calibrator.calibrate(parameters, table).summary();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << "library_cpu_s: " << get_cpu_seconds() - model_seconds
            << "\npeak_gb: " << static_cast<double>(usage.ru_maxrss) / 1e6 << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  measure(argc > 1 ? std::stol(arguments[1]) : 100'000,
          argc > 2 ? std::stoul(arguments[2]) : 10'000);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
