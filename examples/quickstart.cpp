#include <cmath>
#include <iostream>

#include <artesian/artesian.hpp>
namespace art = artesian;

int main() try {
  // A made-up spring that recedes and also swings with the seasons. The last 30 weeks are held out.
  art::Observations flows;
  art::Random random{1, "gauge"};
  for (int i = 0; i < 130; ++i) {
    const double week = i;
    const double flow = 20 * std::exp(-week / 80) + std::sin(week / 8.3) + 0.2 * random.normal();
    flows.add({.value = flow, .sd = 0.2, .held_out = week >= 100, .covariates = {{"week", week}}});
  }

  // The model knows only the recession. It fills one output for each row.
  const auto weeks = flows.covariate("week");
  const auto model = [&](std::span<const double> theta, std::span<double> simulated) {
    for (std::size_t i = 0; i < weeks.size(); ++i) {
      simulated[i] = theta[0] * std::exp(-weeks[i] / theta[1]);
    }
  };
  const art::Parameters parameters{{"first_flow", art::Uniform{0, 50}},
                                   {"recession_time", art::LogUniform{5, 500}}};

  // A Gaussian process learns what the model lacks, and corrects the forecast.
  const art::Periodic seasons{{.inputs = {"week"}, .period = art::Fixed{52.18}}};
  const art::BayesianCalibrator calibrator{model, art::GpError{seasons}};
  const auto posterior = calibrator.calibrate(parameters, flows, {.seed = 1});
  std::cout << posterior.summary() << calibrator.predict(posterior).scores() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
