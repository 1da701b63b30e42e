#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/weibull.hpp>

#include <artesian/core/parameters.hpp>

#include "test_support.hpp"

namespace parameters_test {

using art::Matrix;
using art::Vector;
using doctest::Approx;

TEST_CASE("priors equal Boost's distributions") {
  const auto check_prior = [](const art::Prior& prior, const auto& reference) {
    for (const double p : {1e-6, 0.2, 0.5, 0.97}) {
      const double x = quantile(reference, p);
      CHECK(prior.quantile(p) == Approx(x).epsilon(1e-10));
      CHECK(prior.cdf(x) == Approx(p).epsilon(1e-10));
      CHECK(prior.log_density(x) == Approx(std::log(pdf(reference, x))).epsilon(1e-10));
    }
  };
  check_prior(art::Normal{3, 2}, boost::math::normal{3, 2});
  check_prior(art::LogNormal{1, 0.5}, boost::math::lognormal{1, 0.5});
  check_prior(art::Exponential{4}, boost::math::exponential{0.25});
  check_prior(art::Gamma{2.5, 3}, boost::math::gamma_distribution<>{2.5, 3});
}

TEST_CASE(
    "each prior's density integrates to one in the sampler's coordinate, with the expected mean") {
  const double half_normal = std::sqrt(2 / std::numbers::pi);
  const std::vector<std::pair<art::Prior, double>> priors{
      {art::Uniform{-1, 4}, 1.5},
      {art::LogUniform{1, 100}, 99 / std::log(100)},
      {art::Normal{3, 2}, 3},
      {art::LogNormal{1, 0.5}, std::exp(1.125)},
      {art::Exponential{4}, 4},
      {art::Gamma{2.5, 3}, 7.5},
      {art::Beta{2, 6}, 0.25},
      {art::Truncated{art::Normal{0, 1}, 0, art::infinity}, half_normal},
      {art::Truncated{art::Exponential{1}, 2}, 3},
      {art::Truncated{boost::math::normal{0, 2}, -art::infinity, 0}, -2 * half_normal},
      {boost::math::weibull{2, 1}, std::tgamma(1.5)}};
  for (const auto& entry : priors) {
    const double mean = entry.second;
    CAPTURE(mean);
    const art::Parameters parameters{{"x", entry.first}};
    const double lower = parameters.from_unit(Vector{{1e-9}})[0];
    const double step = (parameters.from_unit(Vector{{1 - 1e-9}})[0] - lower) / 20'000;
    double mass = 0;
    double moment = 0;
    for (int i = 0; i < 20'000; ++i) {
      const Vector point{{lower + (i + 0.5) * step}};
      mass += step * std::exp(parameters.log_prior(point));
      moment += step * std::exp(parameters.log_prior(point)) * parameters.values(point)[0];
    }
    CHECK(mass == Approx(1).epsilon(1e-6));
    CHECK(moment == Approx(mean).epsilon(1e-6));
    CHECK(parameters.to_unit(parameters.from_unit(Vector{{0.3}}))[0] == Approx(0.3).epsilon(1e-12));
  }
}

TEST_CASE("a truncated prior is normalized before it is added to any parameters") {
  const art::Prior prior = art::Truncated{art::Exponential{1}, 2};
  CHECK(prior.quantile(0.5) == Approx(2 + std::log(2)));
  CHECK(prior.cdf(3) == Approx(1 - std::exp(-1)));
  CHECK(prior.log_density(3) == Approx(-1));
  const art::Prior narrower = art::Truncated{prior, 0, 3};
  CHECK(narrower.log_density(3) == Approx(-std::log(std::numbers::e - 1)));
}

TEST_CASE("the Beta quantile inverts the cdf in the far lower tail") {
  for (const art::Beta beta : {art::Beta{2.5, 6}, art::Beta{6, 300}, art::Beta{6, 0.01}}) {
    for (const double p : {1e-300, 1e-100, 1e-50, 1e-20, 1e-3})
      CHECK(beta.cdf(beta.quantile(p)) / p == Approx(1).epsilon(1e-9));
    CHECK(beta.quantile(0) == 0);
  }
}

TEST_CASE("a Gaussian block has its joint density and its covariance") {
  const Matrix covariance{{4, -1.2}, {-1.2, 1}};
  art::Parameters parameters{{"fixed", art::Fixed{9}}, {"u", art::Uniform{0, 2}}};
  parameters.add(
      {.names = {"a", "b"}, .mean = Vector{{1, 2}}, .covariance = covariance, .logarithmic = true});
  const Vector point{{1, 2, 1}};
  CHECK(parameters.values(point).isApprox(Vector{{9, 1, std::exp(2), std::exp(1)}}));
  const double squared_distance = (1 * 1 + 2 * 1.2 * 1 * -1 + 4 * 1) / 2.56;
  CHECK(parameters.log_prior(point) ==
        Approx(-std::log(2) - std::log(2 * std::numbers::pi * 1.6) - squared_distance / 2));
  CHECK(parameters.from_unit(parameters.to_unit(point)).isApprox(point));

  art::Random random{1, "test"};
  Matrix sum = Matrix::Zero(2, 2);
  for (int i = 0; i < 40'000; ++i) {
    const Vector deviation = parameters.draw(random).tail(2) - Vector{{1, 2}};
    sum += deviation * deviation.transpose() / 40'000;
  }
  CHECK((sum - covariance).norm() < 0.1);
}

TEST_CASE("a vector of the wrong length is rejected by each map between values and points") {
  const art::Parameters parameters{
      {"fixed", art::Fixed{9}}, {"a", art::Normal{}}, {"b", art::Normal{}}};
  check_error([&] { parameters.point(std::vector{1.0, 2.0}); }, "2 values for 3 parameters");
  check_error([&] { parameters.from_standard_normal(Vector::Zero(1)); }, "1 coordinates, but 2");
  check_error([&] { parameters.to_standard_normal(Vector::Zero(3)); }, "3 coordinates, but 2");
}

TEST_CASE("invalid priors are rejected with the parameter's name") {
  const auto check_rejected = [](const art::Prior& prior, const char* cause) {
    check_error([&] { art::Parameters{}.add("k", prior); }, "'k'", cause);
  };
  check_rejected(art::Uniform{3, 1}, "lower bound 3 must be below the upper bound 1");
  check_rejected(art::Uniform{0, art::infinity}, "upper bound is inf");
  check_rejected(art::LogUniform{0, 1}, "positive");
  check_rejected(art::Normal{art::not_a_number, 1}, "mean is nan");
  check_rejected(art::Normal{0, -1}, "sd is -1");
  check_rejected(art::Gamma{0, 1}, "shape is 0");
  check_rejected(art::Fixed{art::not_a_number}, "fixed value");
  check_rejected(art::Truncated{art::Gamma{-1, 1}, 2}, "shape is -1");
  check_rejected(art::Truncated{art::Normal{}, 2, 1}, "must be below");
  check_rejected(art::Truncated{art::Uniform{0, 1}, 2, 3}, "no probability");
  check_error(
      [] {
        art::Parameters{{"k", art::Normal{}}, {"k", art::Normal{}}};
      },
      "two parameters", "'k'");
  const auto make_block_adder = [](const Matrix& covariance) {
    return [=] {
      art::Parameters{}.add(
          {.names = {"a", "b"}, .mean = Vector::Zero(2), .covariance = covariance});
    };
  };
  check_error(make_block_adder(Matrix{{1, 2}, {2, 1}}), "'a', 'b'", "positive definite");
  check_error(make_block_adder(Matrix{{1, 0.5}, {0, 1}}), "symmetric");
  check_error(make_block_adder(Matrix::Identity(3, 3)), "3 x 3");
}

}  // namespace parameters_test
