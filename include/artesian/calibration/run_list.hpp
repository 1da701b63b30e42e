#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>

namespace artesian::detail {

/// The `failure` of a run that a stage went on without. It is neither a success nor a failure.
inline constexpr std::string_view overdue_failure = "the run was overdue";

/// How a stage's runs are started.
struct Scheduling {
  std::optional<Index> in_flight = {};  ///< The maximum number in progress; overdue ones are not.
  std::optional<double> overdue = {};   ///< A multiple of the median run time.
};

/// Model runs in a fixed order. A stage consumes them round by round, and may append to them. The
/// points are known in advance, so a free worker can start on a later round.
struct RunList {
  std::vector<Evaluation> evaluations = {};
  Index done_count = 0;  ///< Those of the completed rounds.

  Index size() const { return std::ssize(evaluations); }
  Index pending_count() const { return size() - done_count; }

  void add_run(const Vector& point) {
    evaluations.push_back({.point = point, .kind = Evaluation::Kind::model_only});
  }

  SamplerTask make_task(Index task_index) { co_yield at(evaluations, done_count + task_index); }

  /// The completed runs, in order; a failed one has no outputs. The note is the first failure.
  Draws to_draws() const {
    Draws runs;
    for (Index i = 0; i < done_count; ++i) {
      const Evaluation& evaluation = at(evaluations, i);
      runs.draws_with_outputs.push_back(
          {evaluation.point, evaluation.log_likelihood, 1,
           evaluation.failure.empty() ? evaluation.outputs : Vector{}});
      if (!evaluation.failure.empty() && runs.notes.empty())
        runs.notes.push_back(evaluation.failure);
    }
    return runs;
  }

  void serialize(StateArchive& archive) {
    archive("done_count", done_count);
    archive("evaluations", evaluations);
    if (done_count < 0 || done_count > size()) archive.throw_error("its count of runs is invalid");
  }
};

}  // namespace artesian::detail
