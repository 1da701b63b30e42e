#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>

#include "posterior_checks.hpp"

namespace model_comparison_test {

using doctest::Approx;

art::LeaveOneOut make_scores(const std::vector<double>& densities) {
  art::LeaveOneOut loo;
  for (const double density : densities)
    loo.score.value += loo.by_row.emplace_back(std::log(density));
  return loo;
}

TEST_CASE(
    "probabilities follow the evidence and the prior, and stacking maximizes the mixture's score") {
  // 2 log(1 + 3 w) + log(4 − 3 w) is largest at w = 7/9. The third model is worse in every row.
  const art::ModelComparison comparison = art::compare_models(
      {{"a", art::Evidence{-5000, 0.1, true}, make_scores({4, 4, 1})},
       {"b", art::Evidence{-5000 + std::log(3), 0.1, true}, make_scores({1, 1, 4}), 2},
       {"c", art::Evidence{-9000, 0.1, false}, make_scores({0.5, 0.5, 0.5})}});
  CHECK(comparison.probabilities[0] == Approx(1.0 / 7));
  CHECK(comparison.stacking_weights[0] == Approx(7.0 / 9).epsilon(1e-3));
  CHECK(comparison.stacking_weights[2] < 1e-4);
  CHECK(comparison.elpd_differences[1].value == Approx(-std::log(4)));
  CHECK(art::detail::concat(comparison).find("The evidence of 'c' is unreliable") !=
        std::string::npos);
  check_error(
      [] {
        art::compare_models({{"a", art::Evidence{0}}, {"b", {}, make_scores({1})}});
      },
      "same kinds of scores");
  check_error(
      [] {
        art::compare_models({{"a", art::Evidence{0}}, {"b", art::Evidence{}}});
      },
      "log evidence of model 'b'");
}

TEST_CASE("an averaged forecast is the mixture, with the models' share in its variance") {
  const auto forecast = [](double offset, const std::string& name) {
    const AnyModel model = [=](Theta x, std::span<double> outputs) {
      outputs[0] = x[0];
      outputs[1] = offset + x[0];
    };
    const art::BayesianCalibrator calibrator{model};
    const art::Observations table{{.value = 0, .sd = 1},
                                  {.name = name, .value = 3, .sd = 1, .held_out = true}};
    return calibrator.predict(calibrator.calibrate({{"x", art::Normal{0, 1e-3}}}, table),
                              {.joint = true});
  };
  const art::Forecast low = forecast(0, "later");
  const art::Forecast high = forecast(4, "later");
  const art::Forecast average = art::average_forecasts({low, high}, {3, 1});
  CHECK(average.mean()[0] == Approx(1).epsilon(1e-3));
  CHECK(average.variance_decomposition()[0].variance == Approx(4).epsilon(1e-3));
  CHECK(average.variance_decomposition()[0].models == Approx(0.75).epsilon(1e-3));
  for (const double x : {-1.0, 2.0, 4.5}) {
    const double expected = 1 - 0.75 * art::Normal{0, 1}.cdf(x) - 0.25 * art::Normal{4, 1}.cdf(x);
    CHECK(std::abs(average.exceedance(x)[0] - expected) < 0.015);
  }
  const auto& draws = average.realisations().storage();
  CHECK(std::abs(std::accumulate(draws.begin(), draws.end(), 0.0) /
                     static_cast<double>(draws.size()) -
                 1) < 0.15);
  check_error([&] { average.binned_variance_decomposition(); }, "no common parameters");
  check_error([&] { art::average_forecasts({low, high}, {1}); }, "number of weights");
  const art::Forecast other = forecast(0, "elsewhere");
  check_error([&] { art::average_forecasts({low, other}, {1, 1}); }, "'elsewhere'", "'later'");
}

}  // namespace model_comparison_test
