#pragma once

#include <functional>
#include <memory>
#include <string>

#include <artesian/core/covariance.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian {

/// Corrects a coarse level's outputs before the likelihood is evaluated: adds offset + slope ×
/// point, and adds `error` to a Gaussian likelihood's covariance. Any part may be empty.
struct BiasCorrection {
  Vector offset = {};      ///< One entry for each output.
  Matrix slope = {};       ///< Outputs by the leading coordinates.
  OutputError error = {};  ///< The error that remains after the correction.

  /// Saves or restores all fields.
  void serialize(StateArchive& archive) {
    archive("offset", offset);
    archive("slope", slope);
    archive("error_factor", error.factor);
    archive("error_variance", error.variance);
  }
};

/// A Gaussian likelihood with its covariance Σ and its mean fixed at those of one evaluation.
/// Vectors cover the whole table, and are zero in the rows that are not fitted.
class LinearizedLikelihood {
 public:
  /// Virtual, since the library returns derived classes.
  virtual ~LinearizedLikelihood() = default;

  /// The observed values minus `outputs` and minus the fixed mean of the error.
  virtual Vector residuals(const Vector& outputs) const = 0;
  /// Σ⁻¹ times `residuals`.
  virtual Vector solve(const Vector& residuals) const = 0;
  /// W times each column, where Wᵀ W = Σ⁻¹ for a Σ without the low-rank error of an approximate
  /// model. The rows of the result are not those of the table.
  virtual Matrix whiten(const Matrix& residuals) const = 0;
};

/// A sampler's request for the model's outputs or the log-likelihood at a point, and the result.
struct Evaluation {
  /// What an evaluation computes.
  enum class Kind {
    model_and_likelihood,  ///< Runs the model, and sets `outputs` and `log_likelihood`.
    model_only,            ///< Runs the model, and sets `outputs`.
    likelihood_only,       ///< Of the given `outputs`; the model does not run.
    linearize_likelihood,  ///< Like `likelihood_only`, and sets `linearized`. For Gaussian targets.
  };

  /// Completes an evaluation that needs no model run. It is the context of a restoring archive.
  using Recompute = std::function<void(Evaluation&)>;

  static constexpr Index finest = -1;  ///< The `level` that denotes the finest one.

  Vector point = {};                       ///< In the sampler's coordinates.
  Index level = finest;                    ///< `finest`, or an index from 0 for the cheapest.
  Kind kind = Kind::model_and_likelihood;  ///< What to compute.
  const BiasCorrection* bias_correction = nullptr;  ///< Optional, and not owned.

  double log_likelihood = -infinity;  ///< Minus infinity after a failure; never NaN.
  Vector outputs = {};                ///< Of the model, if the target has one; never corrected.
  std::string failure = {};           ///< Why the evaluation failed; empty if it did not.
  /// The result of `Kind::linearize_likelihood`.
  std::shared_ptr<const LinearizedLikelihood> linearized = {};

  /// Requests `violation`: where the likelihood is zero, a measure of the distance to where it is
  /// not. It is infinite if the likelihood has no such measure, and is not stored.
  bool needs_violation = false;
  double violation = infinity;  ///< The result of `needs_violation`.

  /// Whether `kind` requires a model run.
  bool runs_model() const { return kind == Kind::model_and_likelihood || kind == Kind::model_only; }

  /// Saves or restores it. `linearized` is recomputed, and `bias_correction` is not stored.
  void serialize(StateArchive& archive) {
    bool is_linearized = linearized != nullptr;
    archive("point", point);
    archive("level", level);
    archive("kind", kind);
    archive("log_likelihood", log_likelihood);
    archive("outputs", outputs);
    archive("failure", failure);
    archive("is_linearized", is_linearized);
    const auto* recompute = archive.get_context<Recompute>();
    if (is_linearized && recompute != nullptr) (*recompute)(*this);
  }
};

namespace detail {

/// Completes an evaluation. A `log_likelihood` of NaN or plus infinity makes it a failure.
inline void set_log_likelihood(Evaluation& evaluation, double log_likelihood) {
  if (evaluation.failure.empty() && !(log_likelihood < infinity)) {
    evaluation.failure = log_likelihood > 0
                             ? "the log-likelihood is infinite"
                             : "the log-likelihood is NaN, or its covariance is singular";
  }
  evaluation.log_likelihood = evaluation.failure.empty() ? log_likelihood : -infinity;
  evaluation.violation = infinity;
}

}  // namespace detail
}  // namespace artesian
