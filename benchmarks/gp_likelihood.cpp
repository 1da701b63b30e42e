// The GP likelihood of the reference valley's 1,552 heads, and of a large space-time field, beside
// a dense kernel and OpenBLAS.

#include <benchmark/benchmark.h>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/numerics/regression/ridge.hpp>

#include "common/reference_data.hpp"
#include "common/space_time_field.hpp"
#include "common/valley_heads.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are OpenBLAS's.
extern "C" {
void openblas_set_num_threads(int);
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace art = artesian;

namespace {

constexpr double length = 0.06;
constexpr art::Index run_count = 64;  // The simulated heads cycle through the ensemble's best runs.

/// Overwrites the covariance in `workspace`.
double compute_lapack_log_likelihood(const art::Vector& residuals, art::Matrix& workspace) {
  const int size = static_cast<int>(workspace.rows());
  int status = 0;
  dpotrf_("L", &size, workspace.data(), &size, &status, 1);
  const art::Vector whitened = workspace.triangularView<Eigen::Lower>().solve(residuals);
  return -(whitened.squaredNorm() + size * art::detail::log_two_pi) / 2 -
         workspace.diagonal().array().log().sum();
}

void likelihood(benchmark::State& state, double jitter, bool lapack) {
  const auto data = example::find_reference_data();
  if (!data) return state.SkipWithError("skipped: ARTESIAN_REFERENCE_DATA is not set");
  openblas_set_num_threads(1);
  const example::ValleyHeads valley{*data / "valley", jitter};
  const art::Vector values{{example::ValleyHeads::sd, length, example::ValleyHeads::nugget}};
  art::Parameters hyperparameters;
  auto fit = art::detail::make_likelihood_evaluator(
      valley.make_error_model(), art::GaussianLikelihood{}, valley.table, hyperparameters);
  art::Matrix workspace;
  const auto evaluate_run = [&](art::Index run) {
    const art::Vector simulated = valley.runs.col(run % run_count);
    if (!lapack) return fit.log_likelihood(values, simulated, {});
    valley.covariance(length, simulated, workspace);
    return compute_lapack_log_likelihood(valley.observed() - simulated, workspace);
  };
  state.SetLabel(
      art::detail::concat("log-likelihood of the best run ", std::fixed, evaluate_run(0)));
  for (art::Index run = 0; state.KeepRunning(); ++run) benchmark::DoNotOptimize(evaluate_run(run));
}

void space_time_likelihood(benchmark::State& state, bool lapack) {
  openblas_set_num_threads(1);
  const example::SpaceTimeField field{state.range(0), 0, 3};
  art::Parameters parameters = field.parameters;
  auto fit = art::detail::make_likelihood_evaluator(
      example::SpaceTimeField::make_error_model(art::Solver::automatic),
      art::GaussianLikelihood{art::NoiseLevel::known}, field.table, parameters);
  const art::Vector outputs = field.simulate(field.truth);
  const art::Vector residuals = art::Vector::NullaryExpr(
      outputs.size(), [&](art::Index i) { return field.table.value(i) - outputs[i]; });
  double log_likelihood = fit.log_likelihood(field.truth, outputs, {});  // It finds the neighbours.
  while (state.KeepRunning()) {
    art::Matrix covariance =
        lapack ? field.compute_covariance(field.truth, outputs) : art::Matrix{};
    log_likelihood = lapack ? compute_lapack_log_likelihood(residuals, covariance)
                            : fit.log_likelihood(field.truth, outputs, {});
  }
  state.SetLabel(art::detail::concat("log-likelihood ", std::fixed, log_likelihood));
}

art::Posterior calibrate_field(const example::SpaceTimeField& field,
                               const art::Observer& observer) {
  const auto model = [&](std::span<const double> theta, std::span<double> outputs) {
    std::ranges::copy(field.simulate(art::Vector{{theta[0], theta[1]}}), outputs.begin());
  };
  const art::BayesianCalibrator calibrator{
      model, example::SpaceTimeField::make_error_model(art::Solver::automatic),
      art::GaussianLikelihood{art::NoiseLevel::known},
      art::DreamZs{{.stop = {.rhat = 1.05, .ess = 200}}}};
  return calibrator.calibrate(field.parameters, field.table, {.observer = observer});
}

/// Reweights the approximate posterior by the dense likelihood, and gives the largest changes of a
/// mean and of an sd, in sds.
void space_time_posterior(benchmark::State& state) {
  const example::SpaceTimeField field{2000, 0, static_cast<std::uint64_t>(state.range(0))};
  while (state.KeepRunning()) {
    const art::Posterior posterior = calibrate_field(field, {});
    const auto draws = art::detail::resample_systematic(posterior.draws_with_outputs(), 300);
    art::Matrix points =
        art::detail::stack_rows(art::detail::get_points(draws), field.truth.size());
    Eigen::ArrayXd weights(points.rows());
    for (art::Index d = 0; const art::Draw* draw : draws) {
      art::Matrix covariance =
          field.compute_covariance(posterior.parameters().values(draw->point), draw->outputs);
      const art::Vector residuals = art::Vector::NullaryExpr(
          2000, [&](art::Index i) { return field.table.value(i) - draw->outputs[i]; });
      weights[d++] =
          std::exp(compute_lapack_log_likelihood(residuals, covariance) - draw->log_likelihood);
    }
    weights /= weights.sum();
    art::detail::centre_columns(points);
    art::detail::normalise_columns(points);
    const art::Vector means = points.transpose() * weights.matrix();
    const art::Vector squares = points.cwiseAbs2().transpose() * weights.matrix();
    state.counters["mean_error"] = means.cwiseAbs().maxCoeff();
    state.counters["sd_error"] =
        ((squares - means.cwiseAbs2()).array().sqrt() - 1).abs().maxCoeff();
    state.SetLabel(art::detail::concat(posterior.model_runs().runs, " runs. ",
                                       posterior.summary().notes.back()));
  }
}

/// The longest wall time without a call of the observer, in the first 10 s of a calibration.
void space_time_observer(benchmark::State& state) {
  const example::SpaceTimeField field{state.range(0), 0, 3};
  double last_seconds = 0;
  double max_interval = 0;
  const auto observer = [&](const art::Progress& progress) {
    max_interval =
        std::max(max_interval, progress.seconds - std::exchange(last_seconds, progress.seconds));
    return progress.seconds < 10;
  };
  while (state.KeepRunning()) calibrate_field(field, observer);
  state.counters["max_interval"] = max_interval;
}

BENCHMARK(space_time_observer)->Arg(10'000)->Arg(100'000)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(space_time_likelihood, a, false)
    ->Name("space_time_likelihood/artesian")
    ->Arg(2000)
    ->Arg(10'000)
    ->Arg(100'000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(space_time_likelihood, b, true)
    ->Name("space_time_likelihood/dense_lapack")
    ->Arg(2000)
    ->Arg(10'000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(space_time_posterior)->Arg(3)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(likelihood, a, 0, false)
    ->Name("valley_likelihood/artesian")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(likelihood, b, 0, true)
    ->Name("valley_likelihood/dense_lapack")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(likelihood, c, 2000, false)
    ->Name("distinct_sites/artesian")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(likelihood, d, 2000, true)
    ->Name("distinct_sites/dense_lapack")
    ->Unit(benchmark::kMillisecond);

}  // namespace
