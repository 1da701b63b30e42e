#pragma once

#include <memory>
#include <span>

#include <artesian/sampler/ensemble/linear_system.hpp>
#include <artesian/sampler/ensemble/sensitivity_regression.hpp>
#include <artesian/sampler/ensemble/state.hpp>

namespace artesian::detail {

/// What the runs of one iteration give to an update. It outlives the `UpdateRule`.
struct UpdateContext {
  const SmootherProblem& problem;
  SmootherState& state;
  const Matrix& output_anomalies;
  const OutputComponents& components;
  const SensitivityRegression& regression;

  /// Fᵀ W `columns`, in the notation of `SensitivityRegression`.
  Matrix project(Matrix columns) const {
    problem.space.scale_groups(columns, regression.group_weights());
    return state.history.project(columns);
  }
};

/// The members of one fold, under that fold's linear model and hyperparameters.
struct FoldProblem {
  const SensitivityRegression::Fold& fold;
  const OutputPrior& prior;
  std::shared_ptr<const LinearizedLikelihood> likelihood;
  std::span<const Index> indices;  ///< Of the members.
  const Matrix& residuals;         ///< Whitened, and with each member's noise.
};

/// Computes the members' steps fold by fold, and then takes them all.
class UpdateRule {
 public:
  virtual ~UpdateRule() = default;

  /// The whitened noise that perturbs the observations has this sd, and this index of its stream.
  virtual double noise_sd() const = 0;
  virtual Index noise_stream() const = 0;

  virtual void add_fold(const FoldProblem& fold) = 0;
  virtual void move_members() = 0;
};

}  // namespace artesian::detail
