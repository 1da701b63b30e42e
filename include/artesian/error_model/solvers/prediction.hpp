#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <artesian/error_model/solvers/gp_solver.hpp>
#include <artesian/support/random.hpp>

// A conditioned GP at new points, by each kind of solver.

namespace artesian::detail {

/// A row for each new point.
struct GpPrediction {
  Matrix means;  ///< A column for each whitened column that was given.
  Vector variances;
  Vector prior_variances;
};

class DensePredictor {
 public:
  GpPrediction predict(const GpSolver& solver, const Vector& values, const Matrix& points,
                       const Matrix& whitened) {
    const DenseSolver& dense = solver.dense();
    const BoundKernel kernel{solver.term().covariance, values};
    const Index size = points.cols();
    GpPrediction result{Matrix(size, whitened.cols()), Vector(size), Vector(size)};
    Panel diagonal_block(panel_rows, panel_rows);
    for (Index first = 0; first < size; first += panel_rows) {
      const Index count = std::min(panel_rows, size - first);
      dense.compute_gains(kernel, view_points(points), first, gains_);
      kernel(view_points(points), first, view_points(points, first, count),
             PanelView{diagonal_block.data(), panel_rows, count});
      for (Index k = 0; k < whitened.cols(); ++k) {
        PanelColumn mean = PanelColumn::Zero();
        for (Index j = 0; j < dense.size(); ++j) mean += whitened(j, k) * gains_.col(j);
        std::copy_n(mean.data(), count, &result.means(first, k));
      }
      PanelColumn explained_variance = PanelColumn::Zero();
      for (Index j = 0; j < dense.size(); ++j) explained_variance += gains_.col(j).square();
      for (Index i = 0; i < count; ++i) {
        result.prior_variances[first + i] = diagonal_block(i, i);
        result.variances[first + i] = std::max(diagonal_block(i, i) - explained_variance[i], 0.0);
      }
    }
    return result;
  }

  /// The deviations of the GP plus noise of these weights from their means. The last block of the
  /// factor of fitted and new points together is that of equation 7 of Xu et al. (2017).
  std::optional<Vector> draw(const GpSolver& solver, const Vector& values, const Matrix& points,
                             const Vector& weights, Random& random) {
    const DenseSolver& dense = solver.dense();
    const Index count = points.cols();
    if (count > GpSolver::max_row_count) {
      fail("a joint forecast of ", count, " rows of one GP is over the limit of ",
           GpSolver::max_row_count);
    }
    Matrix joint_points(points.rows(), dense.size() + count);
    std::ranges::copy(as_span(points),
                      std::ranges::copy(as_span(dense.points()), joint_points.data()).out);
    Vector joint_weights(joint_points.cols());
    assign(joint_weights.head(dense.size()), dense.weights());
    assign(joint_weights.tail(count), weights);
    if (!joint_.factor({solver.term().covariance, values}, view_points(joint_points),
                       joint_weights))
      return std::nullopt;
    Vector z = Vector::Zero(joint_points.cols());
    for (double& entry : as_span(z).last(to_size(count))) entry = random.normal();
    const Vector weighted = joint_.cholesky().multiply(z).tail(count);
    return weighted.cwiseQuotient(weights);
  }

 private:
  Panel gains_;
  DenseSolver joint_;
};

/// Runs the state-space solver over the fitted and the new points together.
class StateSpacePredictor {
 public:
  StateSpacePredictor(const StateSpaceSolver& fitted, const Vector& new_times)
      : fitted_count_{fitted.times().size()},
        order_{compute_order(fitted.times(), new_times)},
        prediction_solver_{fitted.kernel(), interleave(fitted.times(), new_times)},
        sampling_solver_{prediction_solver_} {}

  GpPrediction predict(const StateSpaceSolver& fitted, const Vector& values,
                       const Matrix& whitened) {
    const Vector zeros = Vector::Zero(std::ssize(order_) - fitted_count_);
    factor(prediction_solver_, values, interleave(fitted.weights(), zeros));
    GpPrediction result{Matrix(zeros.size(), whitened.cols()),
                        select_new(prediction_solver_.compute_diagonals().variances),
                        Vector::Constant(zeros.size(), fitted.kernel()->variance(values))};
    for (Index k = 0; k < whitened.cols(); ++k)
      assign(result.means.col(k),
             select_new(prediction_solver_.compute_means(interleave(whitened.col(k), zeros))));
    return result;
  }

  /// After `predict`. A prior draw minus its prediction from the fitted points (Matheron's rule).
  std::optional<Vector> draw(const StateSpaceSolver& fitted, const Vector& values,
                             const Vector& weights, Random& random) {
    if (!factor(sampling_solver_, values, interleave(fitted.weights(), weights)))
      return std::nullopt;
    Vector prior(std::ssize(order_));
    for (double& z : prior) z = random.normal();
    prior = sampling_solver_.unwhiten(prior);
    const Vector prior_at_new = select_new(prior).cwiseQuotient(weights);
    for (Index t = 0; t < prior.size(); ++t) {
      if (at(order_, t) >= fitted_count_) prior[t] = 0;
    }
    prediction_solver_.whiten(prior);
    return prior_at_new - select_new(prediction_solver_.compute_means(prior));
  }

 private:
  static bool factor(StateSpaceSolver& solver, const Vector& values, const Vector& weights) {
    Vector zeros = Vector::Zero(weights.size());
    return solver.factor(values, weights, zeros);
  }

  static std::vector<Index> compute_order(const Vector& fitted_times, const Vector& new_times) {
    std::vector<double> times(fitted_times.begin(), fitted_times.end());
    times.insert(times.end(), new_times.begin(), new_times.end());
    const std::vector<std::size_t> order = argsort(times);
    return {order.begin(), order.end()};
  }

  Vector interleave(const Eigen::Ref<const Vector>& at_fitted, const Vector& at_new) const {
    Vector series(std::ssize(order_));
    for (Index t = 0; const Index i : order_)
      series[t++] = i < fitted_count_ ? at_fitted[i] : at_new[i - fitted_count_];
    return series;
  }

  Vector select_new(const Vector& series) const {
    Vector selected(series.size() - fitted_count_);
    for (Index t = 0; t < series.size(); ++t) {
      if (at(order_, t) >= fitted_count_) selected[at(order_, t) - fitted_count_] = series[t];
    }
    return selected;
  }

  Index fitted_count_;
  std::vector<Index> order_;            // Of the fitted points and then the new ones, by time.
  StateSpaceSolver prediction_solver_;  // The new points have no weight.
  StateSpaceSolver sampling_solver_;    // They have the weights of their noise.
};

}  // namespace artesian::detail
