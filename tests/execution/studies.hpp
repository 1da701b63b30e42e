#pragma once

#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>

#include <artesian/calibrator.hpp>
#include <artesian/sampler/ensemble_smoother.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/linearised.hpp>
#include <artesian/sampler/ml_glue.hpp>
#include <artesian/sampler/mlda.hpp>
#include <artesian/sampler/smc.hpp>
#include <artesian/surrogate/surrogates.hpp>

#include "posterior_checks.hpp"

// Small calibrations with every sampler and phase, which all ways of running a model must repeat.
namespace studies {

using Model = std::function<void(Theta, std::span<double>)>;

inline art::Parameters make_parameters() { return make_iid_parameters(2, art::Uniform{0, 2}); }

inline art::Observations make_observations() {
  art::Observations table;
  for (int i = 0; i < 6; ++i)
    table.add({.value = std::exp(-0.2 * i), .sd = 0.1, .held_out = i == 5});
  return table;
}

/// Throws or gives NaN where a parameter is above `limit`.
inline Model make_decay_model(double bias = 0, double limit = 1.9) {
  return [bias, limit](Theta theta, std::span<double> simulated) {
    if (theta[0] > limit) throw std::runtime_error{"too high"};
    for (double time = 0; double& x : simulated) {
      x = theta[1] > limit ? art::not_a_number
                           : theta[0] * std::exp(-theta[1] * time) + bias * time;
      time += 0.2;
    }
  };
}

inline const art::Stopping loose_stopping{.rhat = 1.3, .ess = 30};

/// Calls `visit(calibrator, simulator)` for each study.
template <class Visit>
void for_each_study(Visit visit) {
  const auto study = [&](const std::string& name, auto simulator, auto... policies) {
    CAPTURE(name);
    visit(art::BayesianCalibrator{simulator, policies...}, simulator);
  };
  const art::Levels levels{art::Level{make_decay_model(0.05), {.rows = {0, 1, 2}}},
                           make_decay_model(0.02), make_decay_model()};
  const art::Mlda mlda{{.stop = loose_stopping, .subchains = {2, 2}}};
  const art::GpSurrogate surrogate{{.runs = 120, .refinements = 1, .checks = 8}};
  study("DREAM-ZS", make_decay_model(), art::DreamZs{{.stop = loose_stopping}});
  study("GLUE", make_decay_model(), art::Glue{{.samples = 400, .best_share = 0.05}});
  study("MLGLUE", levels, art::MlGlue{{.samples = 400, .best_share = 0.05}});
  study("MLDA", levels, mlda);
  study("SMC", make_decay_model(), art::Smc{{.stop = loose_stopping}});
  study("smoother", make_decay_model(), art::EnsembleSmoother{});
  study("linearised", make_decay_model(0, 1.5), art::Linearised{});
  study("surrogate", make_decay_model(), surrogate, art::DreamZs{{.stop = loose_stopping}});
  study("surrogate with runs in flight", make_decay_model(),
        art::GpSurrogate{{.runs = 60, .checks = 8, .in_flight = 3}},
        art::DreamZs{{.stop = loose_stopping}});
  study("surrogate below MLDA", make_decay_model(), surrogate, art::Mlda{{.stop = loose_stopping}});
}

inline void check_identical(const art::Posterior& actual, const art::Posterior& serial) {
  REQUIRE(serial.draws().size() >= 40);
  CHECK((actual.draws() == serial.draws()));
  CHECK((actual.weights() == serial.weights()));
  CHECK((actual.log_likelihood() == serial.log_likelihood()));
  for (std::size_t level = 0; const art::RunStatistics& run_statistics : serial.runs().levels) {
    const art::RunStatistics& other = actual.runs().levels.at(level++);
    CHECK(other.runs == run_statistics.runs);
    CHECK(other.failures == run_statistics.failures);
    CHECK(other.first_failure == run_statistics.first_failure);
  }
}

inline art::Ensemble evaluate_design(const Model& model, art::Index runs,
                                     const art::ExecutorRef& executor) {
  return art::run_design(model, make_parameters(), make_observations(), runs, {}, {}, executor);
}

/// A scenario's forecast, whose model runs on the executor.
inline std::vector<double> compute_forecast(const Model& scenario,
                                            const art::ExecutorRef& executor) {
  const art::BayesianCalibrator calibrator{make_decay_model(),
                                           art::DreamZs{{.stop = loose_stopping}}};
  const art::Posterior posterior = calibrator.calibrate(make_parameters(), make_observations());
  return calibrator.predict(posterior, scenario, make_observations(), {.draws = 100}, executor)
      .quantile(0.2);
}

}  // namespace studies
