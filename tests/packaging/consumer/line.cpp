// A calibration that takes seconds even with an unoptimised library.

#include <iostream>

#include <artesian/calibrator.hpp>

int main() try {
  const auto model = [](std::span<const double> theta) {
    return std::vector{theta[0], 2 * theta[0]};
  };
  const artesian::Observations table{{.value = 1, .sd = 0.1}, {.value = 2, .sd = 0.1}};
  std::cout << artesian::BayesianCalibrator{model}
                   .calibrate({{"slope", artesian::Uniform{0, 5}}}, table)
                   .summary();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
