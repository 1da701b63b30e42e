#include <deque>

#include <artesian/sampler/mcmc/subchain_length.hpp>
#include <artesian/sampler/proposals/archive.hpp>
#include <artesian/sampler/proposals/leapfrog.hpp>

#include "posterior_checks.hpp"

namespace proposals_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::GaussianPreconditioner;

const art::Parameters prior = make_iid_parameters(2, art::Normal{0, 1});

/// With the prior, a Gaussian of precision 1 + 3 × the inverse temperature.
struct Paraboloid final : art::detail::LikelihoodApproximation {
  double log_likelihood(const Vector& point, Vector& gradient) const override {
    gradient = -3 * point;
    return -1.5 * point.squaredNorm();
  }
  double cost() const override { return 0; }
};

TEST_CASE("leapfrog follows a harmonic oscillator to second order, at any temperature") {
  const GaussianPreconditioner identity{2};
  const Paraboloid likelihood;
  const Vector start{{1, -0.5}};
  const Vector start_momentum{{0.3, 0.8}};
  for (const double inverse_temperature : {1.0, 0.25}) {
    const double frequency = std::sqrt(1 + 3 * inverse_temperature);
    const Vector exact =
        std::cos(frequency) * start + std::sin(frequency) / frequency * start_momentum;
    const auto compute_error = [&](Index step_count) {
      Vector position = start;
      Vector momentum = start_momentum;
      art::detail::Leapfrog{prior, identity, likelihood, inverse_temperature}.integrate(
          position, momentum, 1 / static_cast<double>(step_count), step_count);
      return (position - exact).norm();
    };
    CHECK(compute_error(100) < 1e-4);
    CHECK(compute_error(50) / compute_error(100) == doctest::Approx(4).epsilon(0.01));
  }
}

TEST_CASE("leapfrog is reversible under bounded priors and a correlated preconditioner") {
  const art::Parameters bounded{{"a", art::Uniform{-2, 3}}, {"b", art::LogUniform{0.1, 10}}};
  GaussianPreconditioner preconditioner{2};
  preconditioner.set_laplace_approximation(Vector{{0.1, -0.2}}, Matrix{{4, 1}, {1, 3}});
  const Paraboloid likelihood;
  art::detail::Leapfrog leapfrog{bounded, preconditioner, likelihood, 1};
  Vector position{{0.5, -1}};
  Vector momentum{{1, 0.4}};
  const double kinetic_energy = momentum.squaredNorm() / 2;
  const auto log_density = leapfrog.integrate(position, momentum, 0.01, 150);
  CHECK(std::abs(momentum.squaredNorm() / 2 - kinetic_energy + log_density.initial -
                 log_density.final) < 2e-3);
  momentum = -momentum;
  leapfrog.integrate(position, momentum, 0.01, 150);
  CHECK(position.isApprox(Vector{{0.5, -1}}, 1e-9));
}

TEST_CASE("the preconditioner whitens a Gaussian, and detects heavier tails") {
  const Vector mean{{0.5, -1}};
  const Matrix factor{{0.2, 0}, {0.3, 0.1}};
  art::Random random{1, "points"};
  std::deque<Vector> gaussian;
  std::deque<Vector> heavy;
  for (int i = 0; i < 20'000; ++i) {
    const Vector deviation = factor * Vector{{random.normal(), random.normal()}};
    gaussian.emplace_back(mean + deviation);
    heavy.emplace_back(mean + (i % 10 == 0 ? 3 : 1) * deviation);
  }
  GaussianPreconditioner preconditioner{2};
  preconditioner.fit(heavy, 4, prior);
  // Var(r²) / E[r²]² is 2 × 9 / 1.8² − 1 for this scale mixture, and 1 for a Gaussian.
  CHECK(preconditioner.relative_kurtosis() == doctest::Approx(4.556).epsilon(0.1));
  // A wrong Laplace approximation must give way to many points.
  preconditioner.set_laplace_approximation(Vector::Zero(2), Matrix::Identity(2, 2));
  preconditioner.fit(gaussian, 4, prior);
  CHECK(preconditioner.relative_kurtosis() < 1.05);
  const Vector whitened{{1, -2}};
  CHECK((preconditioner.whiten(mean + factor * whitened) - whitened).norm() < 0.05);
  CHECK(preconditioner.whiten(preconditioner.unwhiten(whitened)).isApprox(whitened));
}

TEST_CASE("the archive's recording interval does not overflow in 100 thinnings") {
  constexpr Index chain_count = 4;
  art::detail::Archive archive{{.prior = prior}, {1, "archive"}, chain_count, 1};
  for (int stage = 0; stage < 100; ++stage) {
    archive.assign_rows(std::deque<Vector>(2048, Vector::Zero(2)));
    archive.synchronize(true);
  }
  for (Index index = 0; index < chain_count; ++index) archive.record(index, Vector::Ones(2));
  archive.synchronize(false);
  CHECK(archive.rows().size() == 1024);
}

TEST_CASE("the subchain length maximizes the effective samples for their cost") {
  constexpr double tau = 100;
  constexpr double fine_cost = 500;
  const art::detail::StepEfficiency coarse{.mean_squared_jump = 3 / tau, .cost = 1};
  const auto adapt = [&](art::detail::SubchainLength length, double accepted_count) {
    for (int i = 0; i < 10; ++i)
      length.adapt(coarse, fine_cost, {50, 50, accepted_count, Vector::Ones(1)});
    return length.length();
  };
  const auto compute_efficiency = [&](Index n) {
    return std::tanh(static_cast<double>(n) / tau / 2) / (fine_cost + static_cast<double>(n));
  };
  Index best = 1;
  for (Index n = 1; n < 2000; ++n)
    best = compute_efficiency(n) > compute_efficiency(best) ? n : best;
  CHECK(std::abs(adapt(art::detail::SubchainLength{}, 45) - best) <= 1);
  CHECK(adapt(art::detail::SubchainLength{}, 2) == 1);
  CHECK(adapt(art::detail::SubchainLength{7}, 45) == 7);
}

}  // namespace proposals_test
