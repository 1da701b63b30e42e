#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/numerics/statistics/design.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/random.hpp>
#include <artesian/surrogate/training_set.hpp>

// The input checks and the deduplication that precede training and validation.

namespace artesian::detail {

/// `kind` names a column in the message.
inline void check_training_values(const Matrix& values, std::string_view kind) {
  constexpr double max_magnitude = 1e140;  // Sums of squares of such values do not overflow.
  if (values.cols() == 0) fail("the runs have no ", kind, "s");
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      if (std::abs(values(i, j)) <= max_magnitude) continue;
      fail(kind, " ", j, " of run ", i, " is ", values(i, j), ", but must be finite and at most ",
           max_magnitude, " in magnitude");
    }
  }
}

inline void check_training_set(const TrainingSet& runs) {
  if (runs.inputs.rows() != runs.outputs.rows()) {
    fail("there are inputs for ", runs.inputs.rows(), " runs, but outputs for ",
         runs.outputs.rows());
  }
  if (runs.inputs.rows() == 0) fail("there are no runs");
  check_training_values(runs.inputs, "input");
  check_training_values(runs.outputs, "output");
}

/// Groups the indices of equal rows. Groups and their members are in the order of `rows`.
inline std::vector<std::vector<Index>> group_equal_rows(const Matrix& values,
                                                        const std::vector<Index>& rows) {
  std::map<std::vector<double>, std::size_t> group_indices;
  std::vector<std::vector<Index>> groups;
  for (const Index i : rows) {
    std::vector<double> key(to_size(values.cols()));
    for (Index j = 0; j < values.cols(); ++j) at(key, j) = values(i, j);
    const auto [entry, is_new] = group_indices.try_emplace(std::move(key), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(i);
  }
  return groups;
}

/// The mean row of each group. It is exact where the rows are equal.
inline Matrix average_row_groups(const Matrix& values,
                                 const std::vector<std::vector<Index>>& groups) {
  Matrix means(std::ssize(groups), values.cols());
  for (Index j = 0; j < means.cols(); ++j) {
    for (Index g = 0; g < means.rows(); ++g) {
      const std::vector<Index>& group = at(groups, g);
      const double first = values(group.front(), j);
      double deviation_sum = 0;
      for (const Index i : group) deviation_sum += values(i, j) - first;
      means(g, j) = first + deviation_sum / static_cast<double>(group.size());
    }
  }
  return means;
}

/// At most `max_count` distinct runs in random order. Runs with equal inputs are averaged.
inline TrainingSet sample_distinct_runs(const TrainingSet& runs, Index max_count, Random random) {
  auto groups = group_equal_rows(runs.inputs, draw_permutation(runs.inputs.rows(), random));
  groups.resize(std::min(to_size(max_count), groups.size()));
  return {average_row_groups(runs.inputs, groups), average_row_groups(runs.outputs, groups)};
}

}  // namespace artesian::detail
