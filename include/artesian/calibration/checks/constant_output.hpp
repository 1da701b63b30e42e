#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

[[noreturn]] inline void throw_no_response(Index run_count) {
  fail("no output responds to any parameter: ", run_count,
       " runs with different parameters gave identical outputs. Check that the model reads its "
       "parameters and that its outputs are written anew in each run");
}

/// Detects a model whose outputs are the same in every run. Workers share it.
class ConstantOutputCheck {
 public:
  /// `dimension` counts the model's parameters that are not fixed.
  explicit ConstantOutputCheck(Index dimension)
      : has_responded_{dimension == 0},
        max_run_count_{base_run_limit + run_limit_per_dimension * dimension} {}

  /// Takes a successful run. The limit is high, since a model may be flat in most of its prior.
  void observe(std::span<const double> theta, const Vector& outputs) {
    if (has_responded_) return;
    const std::scoped_lock lock{mutex_};
    if (run_count_ == 0) {
      first_theta_ = as_vector(theta);
      first_outputs_ = outputs;
    } else if (!equal(outputs, first_outputs_)) {
      has_responded_ = true;
    } else if (equal(as_vector(theta), first_theta_)) {
      return;
    }
    if (++run_count_ >= max_run_count_) require_response();
  }

  /// Throws if enough runs have been seen, and all were equal.
  void require_response() const {
    if (!has_responded_ && run_count_ >= min_run_count) throw_no_response(run_count_);
  }

 private:
  static constexpr Index min_run_count = 10;
  static constexpr Index base_run_limit = 200;
  static constexpr Index run_limit_per_dimension = 20;

  std::atomic<bool> has_responded_;
  Index max_run_count_;
  std::mutex mutex_;
  Index run_count_ = 0;
  Vector first_theta_;
  Vector first_outputs_;
};

}  // namespace artesian::detail
