#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <artesian/sampler/optimization/local_optimizer.hpp>
#include <artesian/sampler/optimization/mode.hpp>
#include <artesian/sampler/optimization/negligible_mode.hpp>

namespace artesian::detail {

/// Independent local optimizers from dispersed starts, which thus find separate modes.
class ModeSearch {
 public:
  static constexpr Index max_mode_count = 64;  ///< Each mode jump measures the distance to all.
  static constexpr Index max_newton_steps = 3;

  /// Spends at most about `budget` runs of `level`.
  ModeSearch(const Target& target, Index level, std::uint64_t seed, Index optimizer_count,
             Index budget)
      : level_{level}, seed_{seed}, optimizer_count_{optimizer_count} {
    begin_batch(target, 0, budget);
  }

  /// Replaces the optimizers by new ones, and retains the distinct modes that were found.
  void begin_batch(const Target& target, Index batch_index, Index budget) {
    std::vector<LocalOptimizer> next;
    for (Index i = 0; i < optimizer_count_; ++i)
      next.emplace_back(target, level_,
                        Random{seed_, "optimizer", batch_index * optimizer_count_ + i});
    if (batch_index > 0) {
      for (const LocalOptimizer* mode : find_distinct_modes())
        next.emplace_back(*mode).mark_converged();
    }
    optimizers_ = std::move(next);
    best_index_ = -1;
    remaining_rounds_ =
        std::min(target.gaussian ? max_gauss_newton_rounds : max_coordinate_search_rounds,
                 budget / count_runs_per_round(target, optimizer_count_));
    remaining_newton_steps_ =
        std::min(target.gaussian ? 0 : max_newton_steps,
                 budget / (target.prior.dimension() * count_runs_per_round(target, 1)));
  }

  LocalOptimizer& get_optimizer(Index index) { return at(optimizers_, index); }

  void discard_outputs() {
    for (LocalOptimizer& optimizer : optimizers_) optimizer.discard_outputs();
  }

  /// Those of the earlier batches.
  std::span<const LocalOptimizer> retained_modes() const {
    return std::span{optimizers_}.subspan(to_size(optimizer_count_));
  }

  /// Must precede a restore.
  void set_retained_count(Index count) {
    optimizers_.resize(to_size(optimizer_count_ + count), LocalOptimizer{optimizers_.front()});
  }

  /// An upper bound: three runs for each coordinate, and the damping attempts.
  static Index count_runs_per_round(const Target& target, Index optimizer_count) {
    return optimizer_count * (3 * target.prior.dimension() + 6);
  }

  Index task_count() const { return optimizer_count_; }

  SamplerTask make_task(Index index, const Target& target) {
    LocalOptimizer& optimizer = at(optimizers_, index);
    if (is_iterating()) return optimizer.is_converged() ? SamplerTask{} : optimizer.iterate(target);
    return index == best_index_ ? optimizer.take_newton_step(target) : SamplerTask{};
  }

  /// An optimizer that has reached the mode of a higher one stops.
  void synchronize() {
    if (!is_iterating()) {
      remaining_newton_steps_ =
          at(optimizers_, best_index_).is_converged() ? 0 : remaining_newton_steps_ - 1;
      at(optimizers_, best_index_).mark_converged();
      return;
    }
    --remaining_rounds_;
    for (LocalOptimizer& optimizer : optimizers_) {
      if (optimizer.is_converged()) continue;
      const bool is_duplicate = std::ranges::any_of(optimizers_, [&](const LocalOptimizer& other) {
        return other.log_density() > optimizer.log_density() &&
               other.compute_squared_distance(optimizer.z()) < get_squared_radius(optimizer);
      });
      if (is_duplicate) optimizer.mark_converged();
    }
    if (std::ranges::all_of(optimizers_, &LocalOptimizer::is_converged)) remaining_rounds_ = 0;
    if (is_iterating()) return;
    best_index_ = &find_highest() - optimizers_.data();
    at(optimizers_, best_index_).mark_converged();
    if (!at(optimizers_, best_index_).has_started() || best_index_ >= optimizer_count_)
      remaining_newton_steps_ = 0;
  }

  bool finished() const {
    return !is_iterating() && (remaining_newton_steps_ == 0 || best_index_ < 0);
  }

  const LocalOptimizer& find_highest() const {
    return *std::ranges::max_element(optimizers_, {}, &LocalOptimizer::log_density);
  }

  /// An optimizer for each mode that is not negligible: the highest, and then each time the one
  /// that is farthest from those before it. Empty if none found a point with a likelihood.
  /// `separation` multiplies the squared distance at which modes count as distinct.
  std::vector<const LocalOptimizer*> find_distinct_modes(double separation = 1) const {
    const LocalOptimizer& highest = find_highest();
    if (!highest.has_started()) return {};
    const double margin = get_negligible_log_ratio(highest.z().size());
    std::vector<std::pair<double, const LocalOptimizer*>> candidates;
    for (const LocalOptimizer& optimizer : optimizers_) {
      const bool is_negligible = optimizer.log_density() < highest.log_density() - margin &&
                                 optimizer.log_laplace_mass() < highest.log_laplace_mass() - margin;
      if (&optimizer != &highest && !is_negligible) candidates.emplace_back(infinity, &optimizer);
    }
    std::vector<const LocalOptimizer*> modes{&highest};
    while (!candidates.empty() && std::ssize(modes) < max_mode_count) {
      for (auto& [distance, optimizer] : candidates)
        distance = std::min(distance, modes.back()->compute_squared_distance(optimizer->z()));
      const auto farthest =
          std::ranges::max_element(candidates, {}, [](const auto& entry) { return entry.first; });
      if (farthest->first < separation * get_squared_radius(highest)) break;
      modes.push_back(farthest->second);
      candidates.erase(farthest);
    }
    return modes;
  }

  std::optional<Mode> get_mode(const Parameters& prior) const {
    const LocalOptimizer& highest = find_highest();
    if (!highest.has_started()) return std::nullopt;
    const Vector& point = highest.best().point;
    Mode mode{prior.names(), prior.values(point), {}, highest.best().log_likelihood};
    // Each column starts as a value's gradient with respect to z, and ends whitened.
    Matrix gradients = Matrix::Zero(prior.dimension(), prior.size());
    for (Index axis = 0; axis < prior.dimension(); ++axis) {
      const Index index = prior.parameter_index(axis);
      Vector gradient = Vector::Zero(prior.dimension());
      gradient[axis] = prior.prior(index).logarithmic() ? mode.values[index] : 1;
      prior.to_standard_normal_gradient(highest.z(), point, gradient);
      assign(gradients.col(index), gradient);
    }
    Cholesky factor;
    factor.factor(highest.precision());
    factor.solve(gradients);
    mode.covariance = multiply_transposed(gradients, gradients);
    return mode;
  }

  void serialize(StateArchive& archive) {
    archive("remaining_rounds", remaining_rounds_);
    archive("remaining_newton_steps", remaining_newton_steps_);
    archive("best_index", best_index_);
    archive("optimizers", optimizers_);
  }

 private:
  // A coordinate search gains little after a few rounds; Newton steps then finish the best result.
  static constexpr Index max_gauss_newton_rounds = 30;
  static constexpr Index max_coordinate_search_rounds = 10;

  bool is_iterating() const { return remaining_rounds_ > 0; }

  // A point belongs to a mode if it is about as near as a typical draw.
  static double get_squared_radius(const LocalOptimizer& optimizer) {
    return 2 + static_cast<double>(optimizer.z().size());
  }

  Index level_;
  std::uint64_t seed_;
  Index optimizer_count_;
  Index remaining_rounds_ = 0;
  Index remaining_newton_steps_ = 0;
  Index best_index_ = -1;                   // Set once the iterations have ended.
  std::vector<LocalOptimizer> optimizers_;  // The present batch, then the retained modes.
};

}  // namespace artesian::detail
