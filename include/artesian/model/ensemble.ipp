#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <artesian/model/ensemble.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/support/error.hpp>

namespace artesian {
namespace detail {

/// For each row, the first column whose value is not finite, or -1.
inline std::vector<Index> find_non_finite_columns(const Matrix& values) {
  std::vector<Index> columns(to_size(values.rows()), -1);
  for (Index j = values.cols() - 1; j >= 0; --j) {
    for (Index i = 0; i < values.rows(); ++i) {
      if (!std::isfinite(values(i, j))) at(columns, i) = j;
    }
  }
  return columns;
}

}  // namespace detail

Ensemble::Ensemble(Matrix values, Matrix outputs, std::string first_failure) {
  if (values.rows() != outputs.rows()) {
    detail::fail("the ensemble has parameters for ", values.rows(), " runs, but outputs for ",
                 outputs.rows());
  }
  const std::vector<Index> non_finite_outputs = detail::find_non_finite_columns(outputs);
  const std::vector<Index> non_finite_values = detail::find_non_finite_columns(values);
  std::vector<Index> successful_runs;
  std::vector<Index> failed_runs;
  for (Index i = 0; i < values.rows(); ++i) {
    const Index j = detail::at(non_finite_outputs, i);
    const Index p = detail::at(non_finite_values, i);
    run_statistics_.record_run(
        j < 0 ? "" : detail::concat("output ", j + 1, " of run ", i + 1, " is ", outputs(i, j)));
    if (p < 0) {
      (j < 0 ? successful_runs : failed_runs).push_back(i);
    } else if (j < 0) {
      detail::fail("parameter ", p + 1, " of the ensemble's run ", i + 1, " is ", values(i, p));
    }
  }
  if (!first_failure.empty()) run_statistics_.first_failure = std::move(first_failure);
  failed_values_ = std::make_shared<Matrix>(detail::take_rows(values, failed_runs));
  if (run_statistics_.failures > 0) {
    values = detail::take_rows(values, successful_runs);
    outputs = detail::take_rows(outputs, successful_runs);
  }
  values_ = std::make_shared<Matrix>(std::move(values));
  outputs_ = std::make_shared<Matrix>(std::move(outputs));
}

void Ensemble::add_runs(Matrix values, Matrix outputs) {
  if (values.cols() != values_->cols() || outputs.cols() != outputs_->cols()) {
    detail::fail("the new runs have ", values.cols(), " parameters and ", outputs.cols(),
                 " outputs, but the ensemble has ", values_->cols(), " and ", outputs_->cols());
  }
  const Ensemble added{std::move(values), std::move(outputs)};
  values_ = std::make_shared<Matrix>(detail::join_rows(*values_, added.values()));
  outputs_ = std::make_shared<Matrix>(detail::join_rows(*outputs_, added.outputs()));
  failed_values_ =
      std::make_shared<Matrix>(detail::join_rows(*failed_values_, added.failed_values()));
  run_statistics_ += added.run_statistics();
}

}  // namespace artesian
