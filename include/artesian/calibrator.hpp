#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <artesian/calibration/calibration.hpp>
#include <artesian/calibration/diagnose_policy.hpp>
#include <artesian/calibration/ensembles.hpp>
#include <artesian/calibration/evidence.hpp>
#include <artesian/calibration/prediction.hpp>
#include <artesian/calibration/prior_check.hpp>
#include <artesian/calibration/surrogate/plan.hpp>
#include <artesian/calibration/update.hpp>
#include <artesian/calibration/worker_sharing.hpp>
#include <artesian/likelihood/gaussian.hpp>
#include <artesian/sampler/dream_zs.hpp>

namespace artesian {

/// Calibrates a model and forecasts with it.
///
/// Build it from values: the model first, then any of the other four policies in any order.
/// The model is copied; pass `std::ref(model)` to use an object in place.
template <class M, Surrogate Su = NoSurrogate, ErrorModel E = NoError,
          Likelihood L = GaussianLikelihood, Sampler Sa = DreamZs>
class BayesianCalibrator {
  static_assert(
      Simulator<M> || std::same_as<M, Ensemble>,
      "The first argument must be a model: callable as model(std::span<const double> theta, "
      "std::span<double> simulated) and returning void or bool, or returning its outputs from "
      "model(theta). Wrap other signatures in a lambda; a PerWorker factory returns such a model.");
  static_assert(
      !std::same_as<M, Ensemble> || !std::same_as<Su, NoSurrogate>,
      "An Ensemble cannot be run at new points, so it needs a surrogate such as GpSurrogate.");
  static_assert(!MultilevelSampler<Sa> || detail::is_levels<M> ||
                    (Model<M> && !std::same_as<Su, NoSurrogate>),
                "A multilevel sampler needs a cheaper level: give it Levels, or a live model and a "
                "surrogate.");
  static_assert(std::same_as<E, NoError> || GaussianNoise<detail::NoiseOf<L>> ||
                    MixedNoise<detail::NoiseOf<L>>,
                "A GP error model integrates out only under Gaussian noise, which this likelihood "
                "does not have.");

  using Role = detail::Role;

 public:
  /// Takes at most one surrogate, error model, likelihood and sampler, in any order.
  template <class... Policies>
  explicit BayesianCalibrator(M model, Policies... policies)
      : model_{std::move(model)},
        surrogate_{detail::select_policy<Role::surrogate, Su>(policies...)},
        error_model_{detail::select_policy<Role::error_model, E>(policies...)},
        likelihood_{detail::select_policy<Role::likelihood, L>(policies...)},
        sampler_{detail::select_policy<Role::sampler, Sa>(policies...)} {
    (detail::diagnose_policy<Policies>(), ...);
    static_assert(((detail::role_count<detail::role_of<Policies>, Policies...> == 1) && ...),
                  "Two arguments have the same role; give at most one surrogate, error model, "
                  "likelihood and sampler.");
  }

  /// Infers the parameters, with the policies' hyperparameters, from the fitted observations.
  template <Executor X = Serial>
  Posterior calibrate(const Parameters& parameters, const Observations& observations,
                      const RunOptions& options = {}, const X& executor = {}) const {
    return run_plan(
        [&](const detail::Problem& problem) { return make_plan(problem, options.seed); },
        parameters, observations, options, executor);
  }

  /// Begins a calibration that the caller drives, by `ask` and `tell`.
  Calibration start(const Parameters& parameters, const Observations& observations,
                    std::uint64_t seed = 1, const CheckpointOptions& checkpoint = {}) const {
    return start_plan([&](const detail::Problem& problem) { return make_plan(problem, seed); },
                      parameters, observations, seed, checkpoint);
  }

  /// The posterior of all `observations`, by `Smc` from an `earlier` posterior of some of them. It
  /// has this calibrator's options if its sampler is `Smc`.
  template <Executor X = Serial>
  Posterior update(const Posterior& earlier, const Parameters& parameters,
                   const Observations& observations, const RunOptions& options = {},
                   const X& executor = {}) const {
    static_assert(
        std::same_as<Su, NoSurrogate>,
        "An update runs the model a few thousand times. With a surrogate, calibrate anew.");
    Smc sampler{{.evidence = std::nullopt}};
    if constexpr (std::same_as<Sa, Smc>) sampler = sampler_;
    const detail::SamplerStart start_sampler =
        detail::make_update_start(sampler, earlier, parameters, observations);
    return run_plan(
        [&](const detail::Problem& problem) {
          return detail::make_direct_plan(start_sampler, problem, options.seed);
        },
        parameters, observations, options, executor);
  }

  /// Estimates the marginal likelihood from a finished posterior and a few hundred further runs.
  template <Executor X = Serial>
  Evidence estimate_evidence(const Posterior& posterior, const EvidenceOptions& options = {},
                             const RunOptions& run_options = {}, const X& executor = {}) const {
    static_assert(Simulator<M>,
                  "The evidence needs runs of the model, which an Ensemble cannot make.");
    const CalibrationData& data = posterior.calibration_data();
    const Posterior result = run_plan(
        [&](const detail::Problem& problem) {
          return detail::make_evidence_plan(posterior, options, problem, run_options.seed);
        },
        data.model_parameters, data.observations, run_options, executor);
    return result.details<Evidence>();
  }

  /// Simulates observations from the priors alone, and tests them against the fitted ones.
  template <Executor X = Serial>
  PriorCheck check_prior(const Parameters& parameters, const Observations& observations,
                         const PriorCheckOptions& options = {}, const RunOptions& run_options = {},
                         const X& executor = {}) const {
    static_assert(Simulator<M>,
                  "A prior check needs runs of the model, which an Ensemble cannot make.");
    detail::check_worker_sharing<M, X>();
    return detail::run_prior_check(detail::make_level_refs(model_).back(), get_forecast_policies(),
                                   parameters, observations, options, run_options, executor);
  }

  /// Forecasts the rows that were not fitted. The model is not run again.
  template <Executor X = Serial>
  Forecast predict(const Posterior& posterior, const ForecastOptions& options = {},
                   const X& executor = {}) const {
    return detail::predict_calibrated_table(posterior, get_forecast_policies(), options, executor);
  }

  /// Forecasts a scenario: another model of the same parameters, which fills another table.
  template <Model Other, Executor X = Serial>
  Forecast predict(const Posterior& posterior, Other model, const Observations& table,
                   const ForecastOptions& options = {}, const X& executor = {}) const {
    detail::check_worker_sharing<Other, X>();
    const detail::Scenario scenario{detail::make_model_ref(model), table,
                                    detail::make_level_refs(model_).back().traits};
    return detail::predict_scenario(posterior, get_forecast_policies(), scenario, options,
                                    executor);
  }

  /// Scores each fitted row under each stored simulation, to check and compare error models.
  template <Executor X = Serial>
  Pointwise pointwise(const Posterior& posterior, const PointwiseOptions& options = {},
                      const X& executor = {}) const {
    return detail::compute_pointwise(posterior, {error_model_, likelihood_}, options, executor);
  }

  /// Forecasts each block of the fitted rows from the others. The model is not run again.
  template <Executor X = Serial>
  BlockValidation validate(const Posterior& posterior, const BlockValidationOptions& options,
                           const X& executor = {}) const {
    return detail::validate_blocks(posterior, get_forecast_policies(), options, executor);
  }

 private:
  Calibration start_plan(detail::PlanFactory plan, const Parameters& parameters,
                         const Observations& observations, std::uint64_t seed,
                         const CheckpointOptions& checkpoint) const {
    return {{detail::make_level_refs(model_), {error_model_, likelihood_}, std::move(plan)},
            parameters,
            observations,
            seed,
            checkpoint};
  }

  template <Executor X>
  Posterior run_plan(detail::PlanFactory plan, const Parameters& parameters,
                     const Observations& observations, const RunOptions& options,
                     const X& executor) const {
    detail::check_worker_sharing<M, X>();
    Calibration calibration =
        start_plan(std::move(plan), parameters, observations, options.seed, options.checkpoint);
    calibration.run(model_, options.observer, executor);
    return std::move(calibration).posterior();
  }

  std::unique_ptr<detail::Plan> make_plan(const detail::Problem& problem,
                                          std::uint64_t seed) const {
    if constexpr (std::same_as<Su, NoSurrogate>) {
      return detail::make_direct_plan(detail::erase_sampler(sampler_), problem, seed);
    } else {
      return detail::make_surrogate_plan(
          detail::erase_surrogate_policies(model_, surrogate_, sampler_), problem, seed);
    }
  }

  detail::ErrorPolicies get_forecast_policies() const {
    static_assert(detail::ForecastNoise<detail::NoiseOf<L>>,
                  "To forecast, noise with a density and a variance needs the const member draw or "
                  "add_noise.");
    return {error_model_, likelihood_};
  }

  mutable M model_;  // A model's internal state is no part of the calibrator's value.
  Su surrogate_;
  E error_model_;
  L likelihood_;
  Sa sampler_;
};

/// Deduces each policy's type from the argument with its role, or else takes the default.
template <class M, class... Policies>
BayesianCalibrator(M, Policies...) -> BayesianCalibrator<
    M, detail::SelectedPolicy<detail::Role::surrogate, NoSurrogate, Policies...>,
    detail::SelectedPolicy<detail::Role::error_model, NoError, Policies...>,
    detail::SelectedPolicy<detail::Role::likelihood, GaussianLikelihood, Policies...>,
    detail::SelectedPolicy<detail::Role::sampler, DreamZs, Policies...>>;

}  // namespace artesian
