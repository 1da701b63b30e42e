#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <artesian/numerics/linalg/panel.hpp>

// The components of the Gaussian covariance of the residuals: a likelihood gives the diagonal, an
// error model gives kernels, and a surrogate or a coarse level gives a low-rank term.

namespace artesian {
namespace detail {
class MarkovKernel;
}  // namespace detail

/// The independent part of one row's error.
struct NoiseVariance {
  double measurement = 0;   ///< The variance of the measurement error.
  double unresolvable = 0;  ///< The nugget, which is neither measurement nor structural error.
};

/// Denotes the model's output in a list of GP inputs. No table column can have this name.
inline constexpr const char* simulated = "\x01simulated";

/// Inputs of a GP in their own units, one column for each point.
using Points = Eigen::Map<const Matrix>;

/// Sets `out(i, j)` to the covariance between row i of `a` and column j of `b`, given the values
/// of all parameters. Called from several threads at once.
using Covariance =
    std::function<void(const Vector& values, const Panel& a, Points b, PanelView out)>;

/// How a GP's covariance is factored; see docs/error_models.md.
enum class Solver {
  automatic,  ///< The fastest that applies: exact for a small GP, and approximate for a large one.
  dense,      ///< Factors the covariance of all the group's rows.
  approximate,  ///< In linear time, whatever the number of rows.
};

/// A Gaussian process for the structural error of one observation group.
struct GpTerm {
  Index group = 0;                       ///< The index of the observation group.
  std::vector<std::string> inputs = {};  ///< Names of covariates, or `simulated`.
  Covariance covariance = {};            ///< The kernel, as a function of the hyperparameters.
  /// The prior mean at one point; zero if empty.
  std::function<double(const Vector& values, std::span<const double> point)> mean = {};
  Solver solver = Solver::automatic;  ///< How the covariance is factored.
  /// For the library's solvers: the state-space form of some or all of the covariance's summands.
  std::shared_ptr<const detail::MarkovKernel> markov = {};
  /// If the covariance is known as a sum: the summands that `markov` represents.
  std::vector<Covariance> markov_summands = {};
  std::vector<Covariance> other_summands = {};  ///< The remaining summands of that sum.
};

/// The error of an approximate model, over all rows: covariance factor × factorᵀ + diag(variance).
/// Both are empty for an exact model.
struct OutputError {
  Matrix factor = {};    ///< Outputs by rank.
  Vector variance = {};  ///< One entry for each output.
};

}  // namespace artesian
