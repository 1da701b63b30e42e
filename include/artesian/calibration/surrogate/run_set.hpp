#pragma once

#include <span>
#include <vector>

#include <artesian/calibration/run_list.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/surrogate/training_set.hpp>

namespace artesian::detail {

/// Finished runs, in the sampler's coordinates.
struct RunSet {
  TrainingSet successes = {};
  Matrix failures = {};  ///< The inputs of each failed run.

  Matrix collect_inputs() const { return join_rows(successes.inputs, failures); }

  /// Appends the completed runs of `list`, except the overdue ones.
  void add_runs(const RunList& list, Index dimension) {
    std::vector<Vector> inputs;
    std::vector<Vector> outputs;
    std::vector<Vector> failed_inputs;
    for (const Evaluation& run : std::span{list.evaluations}.first(to_size(list.done_count))) {
      if (run.failure == overdue_failure) continue;
      (run.failure.empty() ? inputs : failed_inputs).push_back(run.point);
      if (run.failure.empty()) outputs.push_back(run.outputs);
    }
    failures = join_rows(failures, stack_rows(failed_inputs, dimension));
    if (inputs.empty()) return;
    successes = {join_rows(successes.inputs, stack_rows(inputs, dimension)),
                 join_rows(successes.outputs, stack_rows(outputs, outputs.front().size()))};
  }
};

}  // namespace artesian::detail
