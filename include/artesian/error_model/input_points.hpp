#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/covariance.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// One input at the given rows. The observed values substitute for `simulated`.
inline Vector gather_input(const Observations& table, const std::string& input,
                           std::span<const Index> rows) {
  const bool is_simulated = input == simulated;
  const auto column = is_simulated ? std::span<const double>{} : table.covariate(input);
  Vector result(std::ssize(rows));
  for (Index i = 0; i < result.size(); ++i) {
    const Index row = at(rows, i);
    result[i] = is_simulated ? table.value(row) : at(column, row);
    if (!is_simulated && std::isnan(result[i])) {
      fail("observation '", table.name(row), "' has no '", input, "', which its GP needs");
    }
  }
  return result;
}

/// A GP's inputs at some rows of a table, one column for each row.
class InputPoints {
 public:
  InputPoints(const GpTerm& term, const Observations& table, std::vector<Index> rows)
      : rows_{std::move(rows)},
        simulated_index_{find_name(term.inputs, simulated)},
        points_(std::ssize(term.inputs), std::ssize(rows_)) {
    for (Index k = 0; k < points_.rows(); ++k) {
      set_row(points_, k, gather_input(table, at(term.inputs, k), rows_));
    }
  }

  const std::vector<Index>& rows() const { return rows_; }
  const Matrix& points() const { return points_; }

  /// The index of the input `simulated`, if there is one.
  std::optional<Index> simulated_index() const { return simulated_index_; }

  /// Takes the simulated values from the model's outputs for the whole table.
  void update(const Vector& outputs) {
    if (!simulated_index_) return;
    for (Index i = 0; i < points_.cols(); ++i)
      points_(*simulated_index_, i) = outputs[at(rows_, i)];
  }

 private:
  std::vector<Index> rows_;
  std::optional<Index> simulated_index_;
  Matrix points_;
};

}  // namespace artesian::detail
