#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/approximate_solver.hpp>
#include <artesian/error_model/solvers/repeated_sites.hpp>
#include <artesian/error_model/solvers/state_space_solver.hpp>
#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

namespace artesian::detail {

/// The GP of one group, conditioned on its fitted rows. Residuals are weighted, that is, divided
/// by the noise's standard deviation, and in the order of `rows()`.
class GpSolver {
 public:
  /// Beyond this a dense factor takes gigabytes, and a likelihood several seconds.
  static constexpr Index max_row_count = 20'000;
  /// The approximate solver takes about 10 kB for each row, and for each worker.
  static constexpr Index max_approximate_row_count = 1'000'000;

  GpSolver(GpTerm term, const Observations& table)
      : term_{std::move(term)},
        method_{select_method(term_, table)},
        sites_{make_sites(table)},
        inputs_{term_, table, sites_.rows} {
    // The pseudo-observations of censored rows can have weights below the tolerance of merging.
    const bool is_censored =
        std::ranges::any_of(rows(), [&](Index row) { return table.is_censored(row); });
    if (method_ == Method::merged &&
        (is_censored || !sites_.has_repeats() || sites_.count() > max_exact_size))
      method_ = std::ssize(rows()) > max_exact_size ? Method::approximate : Method::dense;
    may_merge_ = method_ == Method::merged;
    if (method_ == Method::state_space)
      state_space_.emplace(term_.markov, get_row(inputs_.points(), term_.markov->input_index()));
    if (method_ == Method::approximate || (may_merge_ && std::ssize(rows()) > max_exact_size))
      approximate_.emplace(term_, inputs_.points());
  }

  const GpTerm& term() const { return term_; }
  const std::vector<Index>& rows() const { return sites_.rows; }
  const Matrix& points() const { return inputs_.points(); }

  /// The solver that the last `condition` used. Where neither is set, it was the dense one.
  const std::optional<StateSpaceSolver>& state_space() const { return state_space_; }
  const ApproximateSolver* approximate() const {
    return method_ == Method::approximate ? &approximate_.value() : nullptr;
  }
  const DenseSolver& dense() const { return dense_; }

  /// Whether any `condition` can use the approximate solver.
  bool may_approximate() const { return approximate_.has_value(); }

  /// Subtracts the prior mean from the residuals, factors the covariance and whitens the residuals.
  /// Returns false if the covariance is not positive definite.
  bool condition(const Vector& values, const Vector& outputs,
                 const Eigen::Ref<const Vector>& weights, Eigen::Ref<Vector> residuals) {
    inputs_.update(outputs);
    if (term_.mean) {
      for (Index i = 0; i < residuals.size(); ++i) {
        residuals[i] -= weights[i] * term_.mean(values, as_span(inputs_.points().col(i)));
      }
    }
    if (state_space_) {
      whitened_ = residuals;
      return state_space_->factor(values, weights, whitened_);
    }
    const BoundKernel kernel{term_.covariance, values};
    if (!factor(kernel, weights, tolerance)) return false;
    whitened_ = whiten(residuals);
    // The merging error grows with the residuals, so a poor fit is repeated at a lower tolerance.
    const double mean_square = squared_norm(whitened_) / static_cast<double>(residuals.size());
    if (method_ != Method::merged || mean_square < refinement_threshold) return true;
    if (!factor(kernel, weights, tolerance / (mean_square * mean_square))) return false;
    whitened_ = whiten(residuals);
    return true;
  }

  const Vector& whitened() const { return whitened_; }
  double log_determinant() const {
    if (approximate() != nullptr) return approximate()->log_determinant();
    return state_space_ ? state_space_->log_determinant() : dense_.cholesky().log_determinant();
  }

  /// Maps weighted columns to ones whose Euclidean inner products are those under the inverse
  /// covariance. The first `dense().size()` entries are all that a dense prediction needs.
  Matrix whiten(const Eigen::Ref<const Matrix>& columns) const {
    if (approximate() != nullptr) return approximate()->whiten(columns);
    const bool is_merged = method_ == Method::merged;
    Matrix result(is_merged ? repeated_sites_.projected_size() : columns.rows(), columns.cols());
    if (is_merged) {
      for (Index c = 0; c < columns.cols(); ++c)
        repeated_sites_.project(columns.col(c), result.col(c));
    } else {
      result = columns;
    }
    if (state_space_) {
      state_space_->whiten(result);
    } else {
      dense_.cholesky().solve(result.topRows(dense_.size()));
    }
    return result;
  }

  /// Replaces weighted residuals by the inverse covariance times them.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a Ref is written through.
  void solve(Eigen::Ref<Vector> residuals) const {
    if (state_space_) return state_space_->solve(residuals);
    if (approximate() != nullptr) return approximate()->solve(residuals);
    if (method_ == Method::dense) return dense_.cholesky().solve_system(residuals);
    Vector projected(repeated_sites_.projected_size());
    repeated_sites_.project(residuals, projected);
    dense_.cholesky().solve_system(projected.head(dense_.size()));
    repeated_sites_.restore(projected, residuals);
  }

  /// Of the inverse covariance of the weighted residuals.
  Vector compute_inverse_diagonal() const {
    if (state_space_) return state_space_->compute_diagonals().inverse;
    if (approximate() != nullptr) return approximate()->compute_inverse_diagonal();
    const Index size = std::ssize(rows());
    Vector result(size);
    for (Index first = 0; first < size; first += panel_rows) {
      Matrix unit_vectors = Matrix::Zero(size, std::min(panel_rows, size - first));
      for (Index j = 0; j < unit_vectors.cols(); ++j) unit_vectors(first + j, j) = 1;
      unit_vectors = whiten(unit_vectors);
      for (Index j = 0; j < unit_vectors.cols(); ++j)
        result[first + j] = squared_norm(unit_vectors.col(j));
    }
    return result;
  }

  /// An estimate of the seconds that `condition` takes.
  double estimate_condition_seconds() const {
    if (state_space_) return state_space_->cost();
    const double points = estimate_dense_size();
    if (approximate() != nullptr)
      return estimate_seconds(term_.markov ? Operation::low_rank_row : Operation::vecchia_row,
                              points);
    return estimate_seconds(Operation::gp_row, points) +
           estimate_seconds(Operation::gp_matrix_entry, points * points) +
           estimate_seconds(Operation::gp_factor_term, points * points * points);
  }

  /// An estimate of the seconds that `solve` takes.
  double estimate_solve_seconds() const {
    if (approximate() != nullptr)
      return estimate_condition_seconds() / approximate_solves_per_factor;
    return state_space_
               ? state_space_->cost()
               : estimate_seconds(Operation::gp_solve_term, std::pow(estimate_dense_size(), 2));
  }

 private:
  enum class Method { state_space, merged, dense, approximate };

  // The approximate solver is faster beyond these sizes, without and with a state-space form.
  static constexpr Index max_exact_size = 1800;
  static constexpr Index max_exact_size_in_time = 500;
  static constexpr double approximate_solves_per_factor = 20;
  // Keeps the error of the log-likelihood near 0.001; see `RepeatedSites::merge`.
  static constexpr double tolerance = 5e-4;
  // Of the mean squared whitened residual, whose expectation is 1 for a good fit.
  static constexpr double refinement_threshold = 3;
  // For the cost estimate only: the true number depends on the hyperparameters.
  static constexpr Index assumed_node_count = 5;

  double estimate_dense_size() const {
    Index points = 0;
    for (Index s = 0; s < sites_.count(); ++s) {
      const Index rows = at(sites_.starts, s + 1) - at(sites_.starts, s);
      points += method_ == Method::merged && sites_.count() > 1
                    ? std::min<Index>(rows, assumed_node_count)
                    : rows;
    }
    return static_cast<double>(points);
  }

  static Method select_method(const GpTerm& term, const Observations& table) {
    const std::string& group = at(table.groups(), term.group);
    if (term.inputs.empty() || !term.covariance) {
      fail("the GP of group '", group, "' needs inputs and a covariance");
    }
    const Index row_count = std::ssize(table.fitted_rows(term.group));
    if (term.solver == Solver::dense && row_count > max_row_count) {
      fail("the GP of group '", group, "' has ", row_count, " fitted rows, and the limit is ",
           max_row_count,
           " with Solver::dense, whose memory grows with the square of that number. Use "
           "Solver::automatic");
    }
    if (term.solver == Solver::dense) return Method::dense;
    if (term.markov && term.other_summands.empty()) return Method::state_space;
    if (row_count > max_approximate_row_count) {
      fail("the GP of group '", group, "' has ", row_count, " fitted rows, and the limit is ",
           max_approximate_row_count,
           ". Split the group, or use only sums of Matern kernels of one column, which have no "
           "limit");
    }
    if (term.solver == Solver::approximate || (term.markov && row_count > max_exact_size_in_time))
      return Method::approximate;
    return Method::merged;
  }

  Sites make_sites(const Observations& table) const {
    std::vector<Index> rows = table.fitted_rows(term_.group);
    if (term_.markov && (method_ == Method::state_space || method_ == Method::approximate))
      return sort_by_time(term_, table, rows);
    return find_sites(InputPoints{term_, table, std::move(rows)});
  }

  // Each row is a separate site, so that nothing is merged.
  static Sites sort_by_time(const GpTerm& term, const Observations& table,
                            const std::vector<Index>& rows) {
    const Vector times = gather_input(table, at(term.inputs, term.markov->input_index()), rows);
    Sites sites{.rows = {}, .starts = std::vector<Index>(rows.size() + 1)};
    std::iota(sites.starts.begin(), sites.starts.end(), 0);
    for (const std::size_t i : argsort(as_span(times))) sites.rows.push_back(rows[i]);
    return sites;
  }

  bool factor(const BoundKernel& kernel, const Eigen::Ref<const Vector>& weights,
              double merge_tolerance) {
    if (may_merge_) {
      repeated_sites_.merge(sites_, kernel, inputs_.points(), weights, merge_tolerance);
      method_ =
          repeated_sites_.points().cols() > max_exact_size ? Method::approximate : Method::merged;
    }
    if (method_ == Method::approximate)
      return approximate_.value().factor(kernel.values, inputs_.points(), weights);
    if (method_ == Method::dense)
      return dense_.factor(kernel, view_points(inputs_.points()), weights);
    return dense_.factor(kernel, repeated_sites_.points(), repeated_sites_.weights());
  }

  GpTerm term_;
  Method method_;
  Sites sites_;
  InputPoints inputs_;
  bool may_merge_ = false;
  std::optional<ApproximateSolver> approximate_;
  RepeatedSites repeated_sites_;
  DenseSolver dense_;
  std::optional<StateSpaceSolver> state_space_;
  Vector whitened_;
};

}  // namespace artesian::detail
