#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

#include <artesian/numerics/regression/rbf_kernel.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// ε-SVR by sequential minimal optimization with second-order selection (Fan, Chen and Lin 2005).
///
/// It minimizes wᵀKw / 2 - yᵀw + ε|w|₁ over weights in [-cost, cost] that sum to zero. The runs
/// in [`held_out_begin`, `held_out_end`) get no weight, but their residuals are updated.
class SvrSolver {
 public:
  SvrSolver(const Vector& targets, double cost, Index held_out_begin = 0, Index held_out_end = 0)
      : cost_{cost},
        held_out_begin_{held_out_begin},
        held_out_end_{held_out_end},
        weights_{Vector::Zero(targets.size())},
        residuals_{pad_to_chunks(targets)} {
    increase_offsets_.setConstant(residuals_.size(), 1, -infeasible);
    decrease_offsets_.setConstant(residuals_.size(), 1, infeasible);
  }

  /// Starts from the last solution, which must be for the same kernel.
  void solve(RbfKernelCache& kernel, double epsilon, double tolerance) {
    epsilon_ = static_cast<float>(epsilon);
    for (Index i = 0; i < weights_.size(); ++i) {
      if (i < held_out_begin_ || i >= held_out_end_) set_weight(i, weights_[i]);
    }
    // Convergence takes far fewer steps. The limit ends a search that rounding has stalled.
    const Index max_step_count = 100'000 + 1000 * weights_.size();
    for (Index step = 0; step < max_step_count; ++step) {
      const Index i = find_argmax([&](Index start) {
        return get_chunk(residuals_, start) + get_chunk(increase_offsets_, start);
      });
      const float max_gain = residuals_(i) + increase_offsets_(i);
      const float* column_i = kernel.get_column(i);
      const Index j = find_argmax([&](Index start) {
        return (max_gain - get_chunk(residuals_, start) - get_chunk(decrease_offsets_, start))
                   .max(0.0F)
                   .square() /
               (1 - view_chunk(column_i + start)).max(min_curvature);
      });
      const double slope = max_gain - residuals_(j) - decrease_offsets_(j);
      if (slope < tolerance && max_gain - compute_min_loss() < tolerance) break;

      const double change =
          std::min({slope / (2 * std::max(1 - column_i[j], min_curvature)),
                    get_max_increase(weights_[i]), get_max_increase(-weights_[j])});
      set_weight(i, weights_[i] + change);
      set_weight(j, weights_[j] - change);
      const float* column_j = kernel.get_column(j);
      for (Index start = 0; start < residuals_.size(); start += svr_chunk_size) {
        SvrChunkView{&residuals_(start)} -=
            static_cast<float>(change) *
            (view_chunk(column_i + start) - view_chunk(column_j + start));
      }
    }
  }

  const Vector& weights() const { return weights_; }

  /// The midpoint of the interval that the optimality conditions allow.
  double compute_bias() const {
    float max_gain = -infeasible;
    for (Index i = 0; i < residuals_.size(); ++i)
      max_gain = std::max(max_gain, residuals_(i) + increase_offsets_(i));
    return (max_gain + compute_min_loss()) / 2;
  }

  double compute_held_out_squared_error() const {
    const double bias = compute_bias();
    double sum = 0;
    for (Index i = held_out_begin_; i < held_out_end_; ++i)
      sum += std::pow(residuals_(i) - bias, 2);
    return sum;
  }

 private:
  static constexpr float infeasible = std::numeric_limits<float>::infinity();
  static constexpr float min_curvature = 1e-7F;

  static Eigen::Map<const SvrChunk, Eigen::AlignedMax> get_chunk(const Eigen::ArrayXXf& values,
                                                                 Index start) {
    return view_chunk(values.data() + start);
  }

  // The run with the highest score: first its offset within a chunk, which vectorizes, then its
  // chunk.
  template <std::invocable<Index> Score>
  Index find_argmax(Score score) const {
    SvrChunk maxima = score(0);
    for (Index start = svr_chunk_size; start < residuals_.size(); start += svr_chunk_size) {
      maxima = maxima.max(score(start));
    }
    const Index offset =
        std::find(maxima.data(), maxima.data() + svr_chunk_size, maxima.maxCoeff()) - maxima.data();
    float best = -infeasible;
    Index best_start = 0;
    for (Index start = 0; start < residuals_.size(); start += svr_chunk_size) {
      const float value = score(start).coeff(offset);
      best_start = value > best ? start : best_start;
      best = std::max(best, value);
    }
    return best_start + offset;
  }

  float compute_min_loss() const { return (residuals_ + decrease_offsets_).minCoeff(); }

  // The objective is not differentiable at zero, so a step stops there.
  double get_max_increase(double weight) const { return weight < 0 ? -weight : cost_ - weight; }

  void set_weight(Index i, double weight) {
    const auto get_penalty_slope = [&](double from) {
      if (from >= cost_ * (1 - 1e-12)) return infeasible;
      return from < 0 ? -epsilon_ : epsilon_;
    };
    weights_[i] = weight;
    increase_offsets_(i) = -get_penalty_slope(weight);
    decrease_offsets_(i) = get_penalty_slope(-weight);
  }

  double cost_;
  Index held_out_begin_;
  Index held_out_end_;
  float epsilon_ = 0;
  Vector weights_;
  Eigen::ArrayXXf residuals_;  // y - Kw, in one column, like the offsets.
  // Added to a residual, these give the gain from increasing a weight and the loss from decreasing
  // it.
  Eigen::ArrayXXf increase_offsets_;
  Eigen::ArrayXXf decrease_offsets_;
};

}  // namespace artesian::detail
