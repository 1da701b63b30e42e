#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/sampler/mcmc/output_storage.hpp>

namespace artesian::detail {

/// Evenly spaced draws of a chain of unknown length: when full, it drops every other one.
class ThinnedDraws {
 public:
  explicit ThinnedDraws(Index capacity) : capacity_{capacity + capacity % 2} {}

  bool is_due(Index step) const { return step % stride_ == 0; }
  Index count_steps_to_next(Index step) const { return stride_ - step % stride_; }
  const std::vector<Draw>& draws() const { return draws_; }

  /// Leaves no draws.
  void move_to(std::vector<Draw>& destination) {
    for (Draw& draw : std::exchange(draws_, {})) destination.push_back(std::move(draw));
  }

  void add(Draw draw) {
    draws_.push_back(std::move(draw));
    if (std::ssize(draws_) < capacity_) return;
    for (std::size_t i = 1; 2 * i < draws_.size(); ++i) draws_[i] = std::move(draws_[2 * i]);
    draws_.resize(draws_.size() / 2);
    stride_ *= 2;
  }

  void serialize(StateArchive& archive) {
    const Index requested_capacity = capacity_;
    archive("capacity", capacity_);
    archive("stride", stride_);
    archive("draws", draws_);
    capacity_ = std::max(capacity_, requested_capacity);  // An extended run may need more.
  }

 private:
  Index capacity_;
  Index stride_ = 1;
  std::vector<Draw> draws_;
};

/// The draws of one chain in the current window.
class History {
 public:
  /// Takes its fraction of `storage`, which is for `chain_count` chains.
  History(Index max_draws, const OutputStorage& storage, Index chain_count)
      : draws_{max_draws},
        draws_with_outputs_{std::clamp<Index>(storage.full_count / chain_count, 2, max_draws)},
        forecast_draws_{std::clamp<Index>(storage.forecast_count / chain_count, 2, max_draws)},
        forecast_rows_{storage.forecast_rows} {}

  const std::vector<Draw>& draws() const { return draws_.draws(); }
  const std::vector<Draw>& draws_with_outputs() const { return draws_with_outputs_.draws(); }
  const std::vector<Draw>& forecast_draws() const { return forecast_draws_.draws(); }

  /// Moves the draws that have outputs to the same lists of `destination`.
  void move_outputs_to(Draws& destination) {
    draws_with_outputs_.move_to(destination.draws_with_outputs);
    forecast_draws_.move_to(destination.forecast_draws);
  }

  /// How many steps the chain may take before it must call `record`.
  Index count_steps_to_next() const { return draws_.count_steps_to_next(step_); }

  void record(Index step_count, const Evaluation& state) {
    step_ += step_count;
    if (draws_.is_due(step_)) draws_.add({state.point, state.log_likelihood});
    if (state.outputs.size() > 0 && draws_with_outputs_.is_due(step_))
      draws_with_outputs_.add({state.point, state.log_likelihood, 1, state.outputs});
    if (forecast_rows_ && state.outputs.size() > 0 && forecast_draws_.is_due(step_)) {
      Vector outputs(std::ssize(*forecast_rows_));
      for (Index i = 0; const Index row : *forecast_rows_) outputs[i++] = state.outputs[row];
      forecast_draws_.add({state.point, state.log_likelihood, 1, std::move(outputs)});
    }
  }

  void serialize(StateArchive& archive) {
    archive("step", step_);
    archive("draws", draws_);
    archive("draws_with_outputs", draws_with_outputs_);
    // A state without this section has enough full outputs.
    if (forecast_rows_ && !archive.optional_section("forecast_draws", 1, [&](StateArchive& fields) {
          forecast_draws_.serialize(fields);
        }))
      forecast_rows_.reset();
  }

 private:
  Index step_ = 0;
  ThinnedDraws draws_;
  ThinnedDraws draws_with_outputs_;
  ThinnedDraws forecast_draws_;
  std::shared_ptr<const std::vector<Index>> forecast_rows_;  // Null if `forecast_draws_` is unused.
};

}  // namespace artesian::detail
