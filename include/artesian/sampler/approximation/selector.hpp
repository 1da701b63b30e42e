#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/sampler/approximation/neural.hpp>
#include <artesian/sampler/approximation/quadratic.hpp>

namespace artesian::detail {

/// How well the chains mix with the present proposals.
struct MixingStatistics {
  double mean_squared_jump;    ///< Of a step, in standard deviations; 2 for independent draws.
  bool prefers_approximation;  ///< Whether a Hamiltonian proposal is the most efficient.
};

/// Selects and refits the approximation for Hamiltonian proposals. Quadratics come first. Where
/// they are poor and the chains mix slowly, a network replaces them; if that does not help, fitting
/// ends.
class ApproximationSelector {
 public:
  /// Null while there is none.
  const LikelihoodApproximation* approximation() const {
    if (has_network()) return &neural_;
    return std::isfinite(quadratic_.error()) ? &quadratic_ : nullptr;
  }

  bool has_network() const { return training_count_ > 0; }
  bool is_fitting_quadratics() const { return phase_ == Phase::quadratic; }
  bool is_training_network() const { return phase_ == Phase::neural; }

  void fit_quadratic(const LinearizedLikelihood& linearized,
                     const std::vector<const Draw*>& samples, const Target& target,
                     const MixingStatistics& mixing) {
    if (mixing.mean_squared_jump >= jump_without_approximation && approximation() == nullptr)
      return;
    quadratic_ = {linearized, samples, target.model_dimension};
  }

  /// Trains a network for about `seconds`, if one is needed and the time and the samples suffice.
  /// Returns whether it did.
  bool train_network(const LinearizedLikelihood& linearized,
                     const std::vector<const Draw*>& samples, const Target& target,
                     const MixingStatistics& mixing, double seconds) {
    const bool needs_network = is_fitting_quadratics() &&
                               quadratic_.error() > max_quadratic_error &&
                               mixing.mean_squared_jump < jump_that_needs_network;
    if (!is_training_network() && !needs_network) return false;
    if (mixing.mean_squared_jump > jump_of_good_mixing) seconds *= tail_training_fraction;
    const Index dimension = target.prior.dimension();
    const double step_count = seconds / NeuralApproximation::estimate_step_seconds(
                                            dimension, target.levels.back().output_count);
    if (step_count < min_step_count ||
        std::ssize(samples) < std::max(min_sample_count, samples_per_coordinate * dimension))
      return false;
    if (training_count_ >= min_training_count && !mixing.prefers_approximation) {
      phase_ = Phase::ended;
      return false;
    }
    const double max_step_count = std::max(min_step_count, static_cast<double>(samples.size()));
    neural_ = {linearized, samples, std::lround(std::min(step_count, max_step_count))};
    phase_ = Phase::neural;
    ++training_count_;
    return true;
  }

  void serialize(StateArchive& archive) {
    archive("quadratic", quadratic_);
    archive("phase", phase_);
    archive("training_count", training_count_);
    if (has_network()) archive("neural", neural_);
  }

 private:
  enum class Phase { quadratic, neural, ended };

  // Mean squared jumps. At the first, trajectories could gain a factor of 4 at most.
  static constexpr double jump_without_approximation = 0.5;
  static constexpr double jump_that_needs_network = 0.05;
  static constexpr double jump_of_good_mixing = 0.3;
  static constexpr double tail_training_fraction = 0.4;  // Then only the tails are left to learn.
  static constexpr double max_quadratic_error = 1;       // A larger one halves the acceptance rate.
  // With less, a network is no better than the quadratics.
  static constexpr double min_step_count = 2000;
  static constexpr Index min_sample_count = 1000;
  static constexpr Index samples_per_coordinate = 20;
  // Each network gathers the samples for a better one, so the first few are not assessed.
  static constexpr Index min_training_count = 8;

  Phase phase_ = Phase::quadratic;
  Index training_count_ = 0;
  QuadraticApproximation quadratic_;
  NeuralApproximation neural_;
};

}  // namespace artesian::detail
