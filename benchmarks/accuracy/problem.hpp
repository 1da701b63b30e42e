#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/sample.hpp>
#include <artesian/calibrator.hpp>

// A posterior with a known truth, and the criteria by which a sampler's result is wrong.

namespace accuracy {

namespace art = artesian;
using art::Index;
using Theta = std::span<const double>;
using Statistic = std::function<double(Theta)>;

struct AnySampler {
  template <art::Sampler S>
  static AnySampler erase(const S& sampler) {
    return {art::detail::erase_sampler(sampler)};
  }

  art::detail::SamplerStart start;
};

struct Moments {
  double mean;
  double sd;
};

/// A function of the parameters whose mean and sd must be right.
struct Marginal {
  Statistic statistic;
  Moments truth;
};

/// A parameter whose mean is compared with its reported Monte Carlo error.
struct ParameterMean {
  std::size_t index;
  double truth;
  double reference_error = 0;  ///< Of a truth that was itself sampled.
};

/// An expectation that is averaged over the seeds, to show a bias.
struct Expectation {
  std::string name;
  Statistic statistic;
  double truth;
  bool is_mode_weight = false;  ///< Then it must also be right in each seed.
};

/// The inputs of a calibration.
struct Study {
  art::Parameters parameters;
  art::Observations table;
  std::function<void(Theta, std::span<double>)> model;
  art::GaussianLikelihood likelihood = {};
};

struct Problem {
  std::string name;
  std::optional<Study> study = {};  ///< Empty for a plain density.
  std::function<art::Posterior(const AnySampler&, std::uint64_t seed)> calibrate = {};
  std::function<art::Evidence(const art::Posterior&, std::uint64_t seed)> estimate_evidence = {};
  double log_evidence = art::not_a_number;
  std::vector<Marginal> marginals = {};
  std::vector<ParameterMean> means = {};
  std::vector<Expectation> expectations = {};

  void set_density(art::Parameters parameters, Statistic log_likelihood) {
    estimate_evidence = [log_likelihood](const art::Posterior& posterior, std::uint64_t seed) {
      return art::estimate_evidence(posterior, log_likelihood, {}, {.seed = seed});
    };
    calibrate = [parameters = std::move(parameters), log_likelihood = std::move(log_likelihood)](
                    const AnySampler& sampler, std::uint64_t seed) {
      return art::sample(parameters, log_likelihood, sampler, {.seed = seed});
    };
  }

  void set_model(art::Parameters parameters, art::Observations table,
                 std::function<void(Theta, std::span<double>)> model,
                 art::GaussianLikelihood likelihood = {}) {
    study = {std::move(parameters), std::move(table), std::move(model), std::move(likelihood)};
    set_calibrator(*study, art::NoError{});
  }

  template <art::ErrorModel E>
  void set_calibrator(const Study& inputs, const E& error) {
    calibrate = [=](const AnySampler& sampler, std::uint64_t seed) {
      return art::BayesianCalibrator{inputs.model, error, inputs.likelihood, sampler}.calibrate(
          inputs.parameters, inputs.table, {.seed = seed});
    };
    estimate_evidence = [=](const art::Posterior& posterior, std::uint64_t seed) {
      return art::BayesianCalibrator{inputs.model, error, inputs.likelihood, AnySampler{}}
          .estimate_evidence(posterior, {}, {.seed = seed});
    };
  }

  void add_parameter(std::size_t index, Moments truth, double reference_error = 0) {
    marginals.push_back({[index](Theta x) { return x[index]; }, truth});
    means.push_back({index, truth.mean, reference_error});
  }

  /// For a parameter with a heavy tail.
  void add_logarithm(std::size_t index, Moments truth) {
    marginals.push_back({[index](Theta x) { return std::log(std::abs(x[index])); }, truth});
  }
};

inline art::Parameters make_parameters(Index count, const art::Prior& prior) {
  art::Parameters parameters;
  for (Index i = 0; i < count; ++i) parameters.add("x" + std::to_string(i), prior);
  return parameters;
}

/// Accumulates weighted values, from draws or from the nodes of a quadrature.
class MomentSums {
 public:
  void add(double value, double weight = 1) {
    weight_ += weight;
    sum_ += weight * value;
    sum_of_squares_ += weight * value * value;
  }

  Moments get_moments() const {
    const double mean = sum_ / weight_;
    return {mean, std::sqrt(sum_of_squares_ / weight_ - mean * mean)};
  }

  double compute_rms() const { return std::sqrt(sum_of_squares_ / weight_); }

 private:
  double weight_ = 0;
  double sum_ = 0;
  double sum_of_squares_ = 0;
};

/// Calls `visit(x)` at the nodes of the midpoint rule.
template <std::invocable<double> Visitor>
void for_each_node(art::Interval range, int count, const Visitor& visit) {
  for (int i = 0; i < count; ++i) visit(std::lerp(range.lower, range.upper, (i + 0.5) / count));
}

inline Moments compute_moments(const art::Posterior& posterior, const Statistic& statistic) {
  const std::size_t size = posterior.names().size();
  const Theta draws{posterior.draws().data(), posterior.draws().size()};
  MomentSums sums;
  for (std::size_t first = 0; first < draws.size(); first += size)
    sums.add(statistic(draws.subspan(first, size)));
  return sums.get_moments();
}

/// Whether a mean is off by over 0.3 sd, an sd is outside 0.8 to 1.25 of the truth, or a mode's
/// weight is off by over 0.1.
inline bool is_wrong(const Problem& problem, const art::Posterior& posterior) {
  bool is_right = true;
  for (const auto& [statistic, truth] : problem.marginals) {
    const auto [mean, sd] = compute_moments(posterior, statistic);
    is_right &= std::abs(mean - truth.mean) <= 0.3 * truth.sd && sd >= 0.8 * truth.sd &&
                sd <= 1.25 * truth.sd;
  }
  for (const Expectation& expectation : problem.expectations) {
    is_right &=
        !expectation.is_mode_weight ||
        std::abs(compute_moments(posterior, expectation.statistic).mean - expectation.truth) <= 0.1;
  }
  return !is_right;
}

/// The results of a sampler on one problem, over several seeds.
struct Outcome {
  Index seed_count = 0;
  Index wrong_count = 0;  ///< Of the seeds that are trustworthy.
  Index flagged_count = 0;
  Index run_count = 0;
  Index unreliable_count = 0;           ///< Means whose Monte Carlo error is not called reliable.
  MomentSums standardized_errors = {};  ///< Of the other means, in trustworthy seeds.
  std::vector<MomentSums> expectations = {};

  void add(const Problem& problem, const art::Posterior& posterior) {
    const art::Summary summary = posterior.summary();
    seed_count += 1;
    run_count += posterior.model_runs().runs;
    expectations.resize(problem.expectations.size());
    for (std::size_t i = 0; i < expectations.size(); ++i)
      expectations[i].add(compute_moments(posterior, problem.expectations[i].statistic).mean);
    if (!summary.trustworthy()) {
      flagged_count += 1;
      return;
    }
    wrong_count += is_wrong(problem, posterior) ? 1 : 0;
    for (const auto& [index, truth, reference_error] : problem.means) {
      const art::Estimate& estimate = summary.estimates[index];
      unreliable_count += estimate.is_mcse_reliable ? 0 : 1;
      if (estimate.is_mcse_reliable)
        standardized_errors.add((estimate.mean - truth) /
                                std::hypot(estimate.mcse, reference_error));
    }
  }

  /// About 1 if the reported Monte Carlo errors are calibrated.
  double compute_rms_error() const { return standardized_errors.compute_rms(); }
};

template <art::Sampler S>
Outcome run_seeds(const Problem& problem, const S& sampler, std::uint64_t first_seed,
                  std::uint64_t seed_count) {
  Outcome outcome;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed)
    outcome.add(problem, problem.calibrate(AnySampler::erase(sampler), seed));
  return outcome;
}

}  // namespace accuracy
