// Faults that other calibration tools have had, and the warnings of a summary.

#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>

#include <artesian/artesian.hpp>

#include "linear_problem.hpp"

namespace faults_test {

using art::Index;
using Density = std::function<double(Theta)>;

art::Posterior sample(const art::Prior& prior, const Density& density,
                      const art::DreamZs& sampler = {}) {
  return art::sample(make_iid_parameters(2, prior), density, sampler);
}

double log_standard_normal(Theta x) { return -(x[0] * x[0] + x[1] * x[1]) / 2; }

TEST_CASE("no rejected proposal is a draw, and each draw has its own likelihood") {
  const Density truncated = [](Theta x) {
    return std::abs(x[0]) > 1 ? -art::infinity : log_standard_normal(x);
  };
  for (const art::DreamZs& sampler :
       {art::DreamZs{}, art::DreamZs::plain({.jumps = {.tries = 3}})}) {
    const auto posterior = sample(art::Uniform{-9, 9}, truncated, sampler);
    for (std::size_t i = 0; const double log_likelihood : posterior.log_likelihood()) {
      REQUIRE(log_likelihood > -art::infinity);
      REQUIRE(log_likelihood == truncated({posterior.draws().data() + 2 * i++, 2}));
    }
  }
}

TEST_CASE("the initial states are dispersed, with or without a warm start") {
  for (const bool warm_start : {false, true}) {
    // The round that draws the initial states is reported as warm-up when it follows a warm start.
    const auto stop_after_start = [warm_up_round_count =
                                       warm_start ? 0 : 1](const art::Progress& progress) mutable {
      return progress.phase != "warm-up" || warm_up_round_count++ == 0;
    };
    const auto starts =
        art::sample(make_iid_parameters(2, art::Uniform{-9, 9}), Density{log_standard_normal},
                    art::DreamZs{{.warm_start = warm_start}}, {.observer = stop_after_start})
            .draws("x0");
    REQUIRE(starts.shape(1) == 1);
    CHECK(std::set(starts.begin(), starts.end()).size() == 8);
    CHECK(std::ranges::max(starts.storage()) - std::ranges::min(starts.storage()) > 1);
  }
}

TEST_CASE("duplicate sites with negligible noise keep the covariance positive definite") {
  art::Observations table;
  for (const double x : {0, 0, 0, 1, 1, 2})
    table.add({.value = x, .sd = 1e-6, .covariates = {{"x", x}}});
  const AnyModel constant_model = [](Theta theta, std::span<double> outputs) {
    std::ranges::fill(outputs, theta[0]);
  };
  for (const auto solver : {art::Solver::automatic, art::Solver::dense}) {
    const art::GpError error{
        art::SquaredExponential{{.sd = art::Fixed{1}, .length = art::Fixed{0.01}}},
        {.inputs = {{"x", 1}}, .solver = solver}};
    const auto posterior = art::BayesianCalibrator{constant_model, error,
                                                   art::GaussianLikelihood{art::NoiseLevel::known}}
                               .calibrate(make_iid_parameters(1, art::Normal{0, 1}), table);
    CHECK(posterior.model_runs().failures == 0);
    check_moments(posterior, 0, 0.75, 0.5);  // Three independent sites, and the prior.
  }
}

TEST_CASE("a well-converged result has no warning") {
  const art::Summary summary = sample(art::Uniform{-9, 9}, log_standard_normal).summary();
  CHECK(summary.trustworthy());
  REQUIRE(summary.notes.size() == 1);
  CHECK(summary.notes.front().starts_with("The search for modes tried"));
  // The mode is near a bound, but the density there is negligible.
  CHECK(sample(art::Uniform{-5, 5000}, log_standard_normal).summary().trustworthy());
}

TEST_CASE("the summary warns of a bound, of many failures, of stuck chains and of an early end") {
  const auto at_bound =
      sample(art::Uniform{-9, 9}, [](Theta x) { return log_standard_normal(x) + 20 * x[1]; });
  CHECK(has_note(at_bound, "WARNING: The posterior piles up on a bound: 'x1' at 9."));
  CHECK(!at_bound.summary().trustworthy());

  const auto failing = sample(art::Uniform{-9, 9}, [](Theta x) {
    if (std::fmod(std::abs(x[0]) * 1e6, 1) < 0.4) throw std::runtime_error{"dry"};
    return log_standard_normal(x);
  });
  CHECK(has_note(failing, "% of the model's runs failed"));

  // A noisy likelihood with rare, very high values, at which a chain rejects every proposal.
  const Density noisy = [random = std::make_shared<art::Random>(1, "noise")](Theta) {
    return -50 * std::log(random->uniform());
  };
  const auto stuck =
      sample(art::Uniform{-9, 9}, noisy, art::DreamZs{{.stop = {.max_evaluations = 20'000}}});
  CHECK(has_note(stuck, "chains were stuck"));
  CHECK(has_note(stuck, "NOT CONVERGED"));
}

}  // namespace faults_test
