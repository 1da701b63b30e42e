#pragma once

#include <functional>
#include <map>
#include <string>

#include <artesian/artesian.hpp>

#include "linear_problem.hpp"

/// A calibration of the linear problem, on `thread_count` threads.
using Resumable = std::function<art::Posterior(const art::RunOptions&, art::Index thread_count)>;

template <class... Policies>
Resumable make_resumable(Policies... policies) {
  return [=](const art::RunOptions& options, art::Index thread_count) {
    const LinearProblem problem;
    return art::BayesianCalibrator{policies...}.calibrate(problem.parameters, problem.table,
                                                          options, art::Threads{thread_count});
  };
}

/// The linear problem with a quadratic term. It fails if the first parameter is above 1.5.
inline AnyModel make_quadratic_model(double curvature) {
  return [curvature, problem = LinearProblem{}](Theta theta, std::span<double> outputs) {
    if (theta[0] > 1.5) throw std::runtime_error{"too high"};
    problem(theta, outputs);
    for (double& x : outputs) x += curvature * x * x;
  };
}

/// Together they pass through every phase of every sampler.
inline std::map<std::string, Resumable> make_all_resumables() {
  const AnyModel model = make_quadratic_model(0.05);
  const art::Levels levels{make_quadratic_model(0.2), make_quadratic_model(0.1), model};
  const art::GpError gp{art::SquaredExponential{}, {.inputs = {"t", art::simulated}}};
  const art::Stopping stop{.rhat = 1.1, .ess = 100};
  const art::GlueOptions glue{.samples = 3000, .best_share = 0.02};
  const auto first_output = [](Theta, Theta outputs) { return outputs[0]; };
  return {
      {"plain", make_resumable(model, art::DreamZs::plain({.stop = stop, .jumps = {.tries = 2}}))},
      {"screened",
       make_resumable(model, gp,
                      art::DreamZs{{.stop = stop, .screening = art::Screening::always}})},
      {"informal", make_resumable(model, art::InverseErrorVariance{{.shape = 20}},
                                  art::DreamZs{{.stop = stop}})},
      {"surrogate",
       make_resumable(model, art::GpSurrogate{{.runs = 60, .checks = 8, .in_flight = 3}},
                      art::DreamZs{{.stop = stop}})},
      {"mlda",
       make_resumable(levels,
                      art::Mlda{{.stop = stop, .subchains = {4, 2}, .quantity = first_output}})},
      {"adaptive mlda", make_resumable(levels, art::Mlda{{.stop = stop}})},
      {"smc", make_resumable(model, art::Smc{{.particles = 40, .stop = stop}})},
      {"linearised", make_resumable(model, art::Linearised{})},
      {"smoother", make_resumable(model, art::EnsembleSmoother{})},
      {"glue", make_resumable(model, art::Glue{glue})},
      {"mlglue", make_resumable(levels, art::MlGlue{glue})},
      {"published",
       make_resumable(levels, art::MlGlue{glue, {.rule = art::ScreeningRule::published}})}};
}
