#include <cmath>
#include <functional>
#include <numbers>
#include <string>

#include <boost/math/distributions.hpp>

#include <artesian/artesian.hpp>

#include "posterior_checks.hpp"

namespace boost_priors_test {

namespace math = boost::math;
using Density = std::function<double(Theta)>;

double log_likelihood(double x) { return -std::pow(x - 0.7, 2) / (2 * 0.3 * 0.3); }

/// Compares the posterior mean with quadrature over the prior's probability.
void check_posterior(const art::Prior& prior, const std::function<double(double)>& quantile) {
  constexpr int node_count = 2000;
  double mass = 0;
  double moment = 0;
  for (int i = 0; i < node_count; ++i) {
    const double x = quantile((i + 0.5) / node_count);
    mass += std::exp(log_likelihood(x));
    moment += x * std::exp(log_likelihood(x));
  }
  const Density density = [](Theta x) { return log_likelihood(x[0]); };
  const auto posterior = art::sample(make_iid_parameters(1, prior), density, art::DreamZs{});
  CHECK(posterior.model_runs().failures == 0);
  check_mean(
      posterior, [](Theta x) { return x[0]; }, moment / mass, 0.02);
  for (const double z : {-40.0, -8.0, 8.0, 40.0})
    CHECK(!std::isnan(posterior.parameters().from_standard_normal(art::Vector::Constant(1, z))[0]));
}

template <class Distribution>
void check_distribution(const std::string& name, const Distribution& distribution) {
  CAPTURE(name);
  check_posterior(distribution, [&](double p) { return quantile(distribution, p); });
  const double lower_mass = cdf(distribution, 0.5);
  check_posterior(art::Truncated{distribution, 0.5, art::infinity}, [&](double p) {
    return quantile(distribution, lower_mass + p * (1 - lower_mass));
  });
}

TEST_CASE("every continuous Boost.Math distribution is a prior, truncated or not") {
  check_distribution("arcsine", math::arcsine{-1, 3});
  check_distribution("beta", math::beta_distribution{0.5, 0.5});
  check_distribution("cauchy", math::cauchy{0, 1});
  check_distribution("chi_squared", math::chi_squared{1});
  check_distribution("exponential", math::exponential{2});
  check_distribution("extreme_value", math::extreme_value{0, 1});
  check_distribution("fisher_f", math::fisher_f{3, 2});
  check_distribution("gamma", math::gamma_distribution{0.5, 2.0});
  check_distribution("hyperexponential", math::hyperexponential{{0.5, 0.5}, {0.1, 5.0}});
  check_distribution("inverse_chi_squared", math::inverse_chi_squared{2});
  check_distribution("inverse_gamma", math::inverse_gamma{0.5, 1});
  check_distribution("inverse_gaussian", math::inverse_gaussian{1, 2});
  check_distribution("laplace", math::laplace{0, 1});
  check_distribution("logistic", math::logistic{0, 1});
  check_distribution("lognormal", math::lognormal{0, 2});
  check_distribution("non_central_beta", math::non_central_beta{2, 3, 1});
  check_distribution("non_central_chi_squared", math::non_central_chi_squared{3, 1});
  check_distribution("non_central_f", math::non_central_f{3, 4, 1});
  check_distribution("non_central_t", math::non_central_t{3, 1});
  check_distribution("normal", math::normal{0, 1});
  check_distribution("pareto", math::pareto{0.1, 0.5});
  check_distribution("rayleigh", math::rayleigh{1});
  check_distribution("skew_normal", math::skew_normal{0, 1, 4});
  check_distribution("students_t", math::students_t{1.5});
  check_distribution("triangular", math::triangular{0, 1, 3});
  check_distribution("uniform", math::uniform{0, 3});
  check_distribution("weibull", math::weibull{0.5, 1});
}

TEST_CASE("a half-Cauchy prior keeps its tail where the likelihood is flat") {
  const Density density = [](Theta x) { return log_likelihood(x[1]); };
  const auto posterior =
      art::sample(make_iid_parameters(2, art::Truncated{math::cauchy{0, 1}, 0, art::infinity}),
                  density, art::DreamZs{{.stop = {.ess = 2000}}});
  const double expected = 1 - 2 * std::atan(10) / std::numbers::pi;
  check_mean(
      posterior, [](Theta x) { return x[0] > 10 ? 1.0 : 0.0; }, expected, 0.008);
}

TEST_CASE("the note on mass at a bound appears only for a truncated prior") {
  const auto has_bound_note = [](const art::Prior& prior, double mean, double sd) {
    const Density density = [=](Theta x) { return -std::pow((x[0] - mean) / sd, 2) / 2; };
    return has_note(art::sample(make_iid_parameters(1, prior), density, art::DreamZs{}),
                    "piles up");
  };
  CHECK(!has_bound_note(art::LogNormal{0, 1}, 0.01, 0.005));
  CHECK(!has_bound_note(art::LogNormal{0, 3}, 0, 1e-4));
  CHECK(!has_bound_note(math::lognormal{0, 3}, 0, 1e-4));
  CHECK(!has_bound_note(art::Gamma{5, 1}, 0.1, 0.05));
  CHECK(!has_bound_note(art::Truncated{art::Normal{10, 1}, 0, 100}, 4, 0.5));
  CHECK(has_bound_note(art::Truncated{art::Normal{2, 1}, 0, art::infinity}, -1, 0.1));
  CHECK(has_bound_note(art::LogUniform{1, 100}, 0, 0.1));
}

}  // namespace boost_priors_test
