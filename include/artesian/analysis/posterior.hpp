#pragma once

#include <any>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/recalibration.hpp>
#include <artesian/analysis/summary.hpp>
#include <artesian/analysis/tensor.hpp>
#include <artesian/core/concepts/surrogate_evaluator.hpp>
#include <artesian/core/covariance.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>

namespace artesian {

/// What a calibration keeps for forecasts.
struct CalibrationData {
  Parameters model_parameters = {};  ///< The priors, without the hyperparameters.
  Observations observations = {};    ///< The table that was calibrated against.
  OutputError error = {};            ///< Of the kept simulations, if a surrogate made them.
  std::optional<SurrogateReport> surrogate = {};   ///< Empty without a surrogate.
  std::vector<Recalibration> recalibrations = {};  ///< At most one for each group.
};

namespace detail {
struct SavedPosterior;
}

/// Draws of the model's parameters and then of the hyperparameters, in their own units.
class Posterior {
 public:
  /// For the library; users get a posterior from `BayesianCalibrator::calibrate` or `sample`.
  ARTESIAN_DECL Posterior(Parameters parameters, Draws draws, RunCounts runs,
                          std::shared_ptr<const CalibrationData> calibration_data = nullptr);

  /// The names of the model's parameters, and then of the hyperparameters.
  const std::vector<std::string>& names() const { return parameters_.names(); }

  /// The priors, in the order of `names()`.
  const Parameters& parameters() const { return parameters_; }

  /// All draws, indexed by chain, draw and parameter. Long chains are thinned evenly.
  const Tensor<3>& draws() const { return draws_; }

  /// One parameter's draws, indexed by chain and draw. Throws if `name` is unknown.
  ARTESIAN_DECL Tensor<2> draws(const std::string& name) const;

  /// The log-likelihoods, indexed by chain and draw.
  const Tensor<2>& log_likelihood() const { return log_likelihood_; }

  /// The weights, indexed by chain and draw. They sum to one, and are equal unless `weighted()`.
  const Tensor<2>& weights() const { return weights_; }

  /// Whether the draws are independent with unequal weights, as from GLUE, and not Markov chains.
  bool weighted() const { return summary_.weighted; }

  /// Why sampling ended.
  Ending ending() const { return summary_.ending; }

  /// Whether `ending()` is `Ending::converged`.
  bool converged() const { return ending() == Ending::converged; }

  /// The fraction of steps after warm-up that moved a chain.
  double acceptance() const { return acceptance_; }

  /// The run counts of the model, or of its finest level.
  const RunStatistics& model_runs() const { return summary_.runs.model(); }

  /// The run counts of every level, of the surrogate and of the model checks.
  const RunCounts& runs() const { return summary_.runs; }

  /// The sampler's own report, such as `ChainReport` or `GlueReport`. Throws for another type.
  template <class Details>
  const Details& details() const {
    const auto* found = std::any_cast<Details>(&details_);
    if (found == nullptr) detail::fail("this posterior's sampler reports no details of that type");
    return *found;
  }

  /// Whether the sampler's report has the type `Details`.
  template <class Details>
  bool has_details() const {
    return std::any_cast<Details>(&details_) != nullptr;
  }

  /// Adds a note to the summary and the report. One from `warning` makes `trustworthy()` false.
  void add_note(std::string note) { summary_.notes.push_back(std::move(note)); }

  /// Applies the `recalibrations` of a `BlockValidation` to all later forecasts, in place of any
  /// earlier ones. The draws do not change.
  ARTESIAN_DECL void recalibrate(std::vector<Recalibration> recalibrations);

  /// Computes each parameter's statistics and convergence diagnostics.
  ARTESIAN_DECL Summary summary() const;

  /// The diagnostics of the surrogate. Throws if the calibration used none.
  ARTESIAN_DECL const SurrogateReport& surrogate() const;

  /// The draws that kept the model's outputs.
  const std::vector<Draw>& draws_with_outputs() const { return *draws_with_outputs_; }

  /// For a long table with independent errors: more draws, with the outputs of only the rows that
  /// are not fitted. Otherwise empty.
  const std::vector<Draw>& forecast_draws() const { return *forecast_draws_; }

  /// False for the draws of a plain density.
  bool has_calibration_data() const { return calibration_data_ != nullptr; }

  /// The inputs of the calibration that forecasts need. Throws unless `has_calibration_data()`.
  ARTESIAN_DECL const CalibrationData& calibration_data() const;

 private:
  friend detail::SavedPosterior;

  ARTESIAN_DECL void store_chains(const std::vector<std::vector<Draw>>& chains);

  ARTESIAN_DECL Matrix get_trace(Index index) const;

  Parameters parameters_;
  std::shared_ptr<std::vector<Draw>> draws_with_outputs_;  // Large, so copies share it.
  std::shared_ptr<std::vector<Draw>> forecast_draws_;
  std::shared_ptr<const CalibrationData> calibration_data_;
  std::any details_;
  double acceptance_;
  Summary summary_;  // Without the estimates.
  Tensor<3> draws_;
  Tensor<2> log_likelihood_;
  Tensor<2> weights_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/posterior.ipp>
#endif
