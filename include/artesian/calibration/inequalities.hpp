#pragma once

#include <algorithm>
#include <vector>

#include <artesian/core/covariance.hpp>
#include <artesian/core/observations.hpp>

namespace artesian::detail {

/// Presents the fitted inequality rows of a table to a likelihood as equalities. It holds a
/// workspace, so each worker has a copy.
class Inequalities {
 public:
  explicit Inequalities(const Observations& table) {
    for (const Index row : table.fitted_rows()) {
      if (table.is_inequality(row))
        rows_.push_back({row, table.value(row), table.at_least(row), table.at_most(row)});
    }
  }

  /// `outputs`, with each inequality's output replaced by its value minus its residual.
  const Vector& substitute_outputs(const Vector& outputs) {
    if (rows_.empty()) return outputs;
    outputs_ = outputs;
    for (const auto& [index, value, lower, upper] : rows_)
      outputs_[index] = value + (outputs[index] - std::clamp(outputs[index], lower, upper));
    return outputs_;
  }

  /// `error`, with the inequality rows independent of all others: the zero residual of a satisfied
  /// inequality is no measurement of a surrogate's error.
  const OutputError& decorrelate_error(const OutputError& error) {
    if (rows_.empty() || error.factor.size() == 0) return error;
    error_ = error;
    if (error_.variance.size() == 0) error_.variance.setZero(error.factor.rows());
    for (const Row& row : rows_) {
      error_.variance[row.index] += error.factor.row(row.index).squaredNorm();
      error_.factor.row(row.index).setZero();
    }
    return error_;
  }

  /// The rows at which the likelihood is locally constant in the output.
  std::vector<Index> find_satisfied_rows(const Vector& outputs) const {
    std::vector<Index> satisfied;
    for (const auto& [index, value, lower, upper] : rows_) {
      if (outputs[index] >= lower && outputs[index] <= upper) satisfied.push_back(index);
    }
    return satisfied;
  }

 private:
  struct Row {
    Index index;
    double value;
    double lower;
    double upper;
  };

  std::vector<Row> rows_;
  Vector outputs_;
  OutputError error_;
};

}  // namespace artesian::detail
