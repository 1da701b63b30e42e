#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include <artesian/artesian.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "accuracy/densities.hpp"
#include "posterior_checks.hpp"

namespace dependent_priors_test {

using art::Index;
using doctest::Approx;

constexpr art::Stopping stop{.ess = 1000};
constexpr std::array effects{2.8, 0.8, -0.3, 0.7, -1.1, 1.8};
const art::Normal mean_prior{0, 2};
const art::Exponential sd_prior{1};

art::Parameters make_hierarchy() {
  art::Parameters parameters{{"mu", mean_prior}, {"tau", sd_prior}};
  for (std::size_t i = 0; i < effects.size(); ++i)
    parameters.add("theta" + std::to_string(i),
                   art::Conditional{{"mu", "tau"}, [](Theta given) {
                                      return art::Normal{given[0], given[1]};
                                    }});
  return parameters;
}

const AnyModel group_means = [](Theta x, std::span<double> outputs) {
  std::ranges::copy(x.subspan(2), outputs.begin());
};

/// A hierarchical normal model, whose group means integrate out.
struct Hierarchy {
  art::Observations table;
  accuracy::MomentSums mu;
  accuracy::MomentSums log_tau;
  accuracy::MomentSums first_mean;
  double evidence = 0;

  explicit Hierarchy(double sd) {
    for (const double effect : effects) table.add({.value = effect, .sd = sd});
    accuracy::for_each_node({-10, 10}, 400, [&](double m) {
      accuracy::for_each_node({-12, 4}, 320, [&](double log_t) {
        const double t = std::exp(log_t);
        double log_weight = mean_prior.log_density(m) + sd_prior.log_density(t) + log_t;
        for (const double effect : effects)
          log_weight += art::Normal{m, std::hypot(t, sd)}.log_density(effect);
        const double weight = std::exp(log_weight) * 0.05 * 0.05;
        mu.add(m, weight);
        log_tau.add(log_t, weight);
        first_mean.add(std::lerp(m, effects[0], t * t / (t * t + sd * sd)), weight);
        evidence += weight;
      });
    });
  }

  void check(const art::Posterior& posterior) const {
    check_moments(posterior, 0, mu.get_moments().mean, mu.get_moments().sd);
    const auto [mean, sd] = log_tau.get_moments();
    check_mean(
        posterior, [](Theta x) { return std::log(x[1]); }, mean, 0.06 * sd);
    check_mean(
        posterior, [](Theta x) { return x[2]; }, first_mean.get_moments().mean, 0.06);
  }
};

TEST_CASE("a hierarchical normal model matches its quadrature, with weak and with strong data") {
  for (const double sd : {2.0, 0.01}) {
    CAPTURE(sd);
    const Hierarchy truth{sd};
    const art::BayesianCalibrator calibrator{group_means, art::DreamZs{{.stop = stop}}};
    const art::Posterior chains = calibrator.calibrate(make_hierarchy(), truth.table);
    CHECK(chains.summary().trustworthy());
    CHECK(!has_note(chains, "No output moved"));
    truth.check(chains);
    const art::Posterior particles =
        art::BayesianCalibrator{group_means, art::Smc{{.stop = stop}}}.calibrate(make_hierarchy(),
                                                                                 truth.table);
    truth.check(particles);
    for (const art::Evidence& evidence :
         {calibrator.estimate_evidence(chains), particles.details<art::SmcReport>().evidence})
      CHECK(std::abs(evidence.log_value - std::log(truth.evidence)) < 4 * evidence.standard_error);
  }
}

TEST_CASE("the other samplers take a hierarchy, and its posterior can be saved") {
  const Hierarchy truth{2};
  const auto calibrate = [&](const auto&... policies) {
    return art::BayesianCalibrator{policies...}.calibrate(make_hierarchy(), truth.table);
  };
  truth.check(calibrate(group_means, art::Glue{{.samples = 20'000, .best_share = 1}}));
  truth.check(calibrate(art::Levels{group_means, group_means}, art::Mlda{{.stop = stop}}));
  truth.check(calibrate(group_means, art::GpSurrogate{}, art::DreamZs{{.stop = stop}}));
  const art::Posterior smoothed = calibrate(group_means, art::EnsembleSmoother{});
  CHECK(std::abs(smoothed.summary()["mu"].mean - truth.mu.get_moments().mean) < 0.3);
  const TemporaryDirectory directory{"hierarchy"};
  art::save_posterior(smoothed, directory / "posterior");
  CHECK((art::load_posterior(directory / "posterior").draws() == smoothed.draws()));
}

TEST_CASE("the maps of nested conditionals are inverse, and their gradient is the derivative") {
  art::Parameters parameters{{"scale", art::Fixed{0.5}}, {"top", art::LogUniform{1, 9}}};
  parameters.add("middle", art::Conditional{{"top"}, [](Theta given) {
                                              return art::Uniform{0, given[0]};
                                            }});
  parameters.add("bottom", art::Conditional{{"middle", "scale"}, [](Theta given) {
                                              return art::LogNormal{given[0], given[1]};
                                            }});
  const art::Vector z{{0.3, -0.8, 1.1}};
  const art::Vector point = parameters.from_standard_normal(z);
  CHECK(parameters.to_standard_normal(point).isApprox(z, 1e-9));
  CHECK(parameters.log_prior(point) == Approx(-std::log(std::log(9)) - point[0] +
                                              art::Normal{point[1], 0.5}.log_density(point[2])));
  CHECK(parameters.log_prior(art::Vector{{point[0], std::exp(point[0]) + 0.01, 0}}) ==
        -art::infinity);
  const art::Vector weights{{1, -2, 3}};
  art::Vector gradient = weights;
  parameters.to_standard_normal_gradient(z, point, gradient);
  for (Index axis = 0; axis < 3; ++axis) {
    art::Vector moved = z;
    moved[axis] += 1e-6;
    CHECK(gradient[axis] ==
          Approx(weights.dot(parameters.from_standard_normal(moved) - point) / 1e-6).epsilon(1e-4));
  }
  // P(middle < 1) is the mean of 1 / top.
  CHECK(parameters.prior(2).cdf(1) == Approx(8.0 / 9 / std::log(9)).epsilon(1e-3));
}

TEST_CASE("a constraint truncates the prior for every sampler, and the model never violates it") {
  art::Parameters parameters = make_iid_parameters(2, art::Normal{0, 1});
  parameters.require_ascending({"x0", "x1"});
  const art::Observations table{{.value = 0, .sd = 1}, {.value = 0, .sd = 1}};
  Index violation_count = 0;
  const AnyModel model = [&](Theta x, std::span<double> outputs) {
    violation_count += x[0] < x[1] ? 0 : 1;
    std::ranges::copy(x, outputs.begin());
  };
  const auto calibrate = [&](const auto&... policies) {
    return art::BayesianCalibrator{policies...}.calibrate(parameters, table);
  };
  // The order statistics of two normal variates with a variance of 1/2.
  const auto check = [](const art::Posterior& posterior) {
    check_moments(posterior, 1, std::sqrt(0.5 * std::numbers::inv_pi),
                  std::sqrt(0.5 * (1 - std::numbers::inv_pi)));
  };
  check(calibrate(model, art::DreamZs{{.stop = stop}}));
  check(calibrate(model, art::Glue{{.samples = 4000, .best_share = 1}}));
  check(calibrate(art::Levels{model, model}, art::Mlda{{.stop = stop}}));
  check(calibrate(model, art::GpSurrogate{}, art::DreamZs{{.stop = stop}}));
  const art::Posterior particles = calibrate(model, art::Smc{{.stop = stop}});
  check(particles);
  // By symmetry, the constraint leaves the evidence unchanged.
  const art::Evidence evidence = particles.details<art::SmcReport>().evidence;
  CHECK(std::abs(evidence.log_value + std::log(4 * std::numbers::pi)) <
        4 * evidence.standard_error);
  calibrate(model, art::Linearised{});
  CHECK(violation_count == 0);
  check_error([&] { calibrate(model, art::EnsembleSmoother{}); },
              "cannot keep the constraint 'x0 < x1'");
}

TEST_CASE("invalid conditionals and impossible constraints are named") {
  art::Parameters parameters = make_iid_parameters(2, art::Normal{0, 1});
  const auto make_normal = [](Theta given) { return art::Normal{0, given[0]}; };
  check_error(
      [&] {
        parameters.add("k", art::Conditional{{"x9"}, make_normal});
      },
      "'k'", "no parameter is named 'x9'");
  check_error(
      [&] {
        parameters.add("k", art::Conditional{{"x0"}, make_normal});
      },
      "'k'", "given 'x0'", "sd");
  CHECK(parameters.size() == 2);
  parameters.add_constraint({"far apart", [](Theta x) { return x[1] > x[0] + 100; }});
  art::Random random{1, "draw"};
  check_error([&] { parameters.draw(random); }, "'far apart'");
}

}  // namespace dependent_priors_test
