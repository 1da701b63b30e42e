// A seeded subset of surrogate_accuracy in benchmarks/accuracy.

#include <stdexcept>

#include <artesian/artesian.hpp>

#include "accuracy/ridges.hpp"
#include "accuracy/slow_models.hpp"
#include "posterior_checks.hpp"

namespace surrogate_accuracy_test {

using accuracy::Problem;
using accuracy::Study;
using art::Index;

template <class Model, class Surrogate = art::GpSurrogate>
art::Posterior calibrate(const Study& study, const Model& model, std::uint64_t seed = 1,
                         const Surrogate& surrogate = {}) {
  return art::BayesianCalibrator{model, surrogate, study.likelihood}.calibrate(
      study.parameters, study.table, {.seed = seed});
}

void check_right(const Problem& problem, const art::Posterior& posterior) {
  CAPTURE(problem.name);
  CHECK(!accuracy::is_wrong(problem, posterior));
  CHECK(posterior.summary().trustworthy());
}

TEST_CASE("a live surrogate finds ridges and modes, and stops once it is verified") {
  for (const auto& [problem, max_runs] :
       {std::pair{accuracy::make_cigar(), 80}, std::pair{accuracy::make_rosenbrock(), 250},
        std::pair{accuracy::make_product(), 250},
        std::pair{accuracy::make_three_reservoirs(), 500}}) {
    const art::Posterior posterior = calibrate(problem.study.value(), problem.study->model);
    check_right(problem, posterior);
    CHECK(posterior.model_runs().runs <= max_runs);
    CHECK(posterior.surrogate().mean_error_bound <= 0.25);
    CHECK(has_note(posterior, "its error moves no mean by more than"));
  }
}

TEST_CASE("a budget that cannot resolve the other modes gives a flagged result") {
  const Problem problem = accuracy::make_three_reservoirs();
  const art::Posterior posterior =
      calibrate(problem.study.value(), problem.study->model, 1, art::GpSurrogate{{.runs = 48}});
  CHECK(posterior.model_runs().runs <= 48);
  CHECK(accuracy::is_wrong(problem, posterior));
  CHECK(!posterior.summary().trustworthy());
  CHECK(posterior.surrogate().next_points.cols() == 3);
}

TEST_CASE("a live surrogate learns where the model fails, but not from random failures") {
  const Problem bounded = accuracy::make_recession(20);
  const art::Posterior posterior = calibrate(bounded.study.value(), bounded.study->model);
  CHECK(!accuracy::is_wrong(bounded, posterior));
  CHECK(posterior.surrogate().passed);

  const Problem problem = accuracy::make_recession();
  const AnyModel unreliable = [&](Theta theta, std::span<double> outputs) {
    if (std::fmod(theta[0] * 1e9, 1.0) < 0.15) throw std::runtime_error{"a node was lost"};
    problem.study->model(theta, outputs);
  };
  check_right(problem, calibrate(problem.study.value(), unreliable));
}

TEST_CASE("finished runs of a smooth model are trusted, and those at a region of failure are not") {
  const Problem smooth = accuracy::make_recession();
  const Study& study = smooth.study.value();
  const art::Ensemble runs = art::run_design(study.model, study.parameters, study.table, 200);
  check_right(smooth, calibrate(study, runs));
  check_right(smooth,
              calibrate(study, runs, 1, art::train(art::GpSurrogate{}, study.parameters, runs)));

  const Study failing = accuracy::make_recession(20).study.value();
  const art::Posterior posterior =
      calibrate(failing, art::run_design(failing.model, failing.parameters, failing.table, 200));
  CHECK(has_note(posterior, "where the model may fail"));
  CHECK(!posterior.summary().trustworthy());

  // With this seed no failed run is near the draws, but the predicted boundary cuts them off.
  constexpr std::uint64_t seed = 13;
  const art::Ensemble sparse =
      art::run_design(failing.model, failing.parameters, failing.table, 400, {}, {.seed = seed});
  const auto trained = art::train(art::GpSurrogate{}, failing.parameters, sparse, {.seed = seed});
  CHECK(has_note(calibrate(failing, sparse, seed, trained), "where the model may fail"));
}

TEST_CASE(
    "finished runs that miss a kink are flagged, and their next points lead to the posterior") {
  const Problem problem = accuracy::make_bucket();
  const Study& study = problem.study.value();
  art::Ensemble runs = art::run_design(study.model, study.parameters, study.table, 100);
  art::Posterior posterior = calibrate(study, runs);
  CHECK(accuracy::is_wrong(problem, posterior));
  CHECK(!posterior.summary().trustworthy());
  CHECK(art::BayesianCalibrator{runs, art::GpSurrogate{}}.predict(posterior).scores().coverage >
        0.85);
  for (int round = 0; round < 12 && !posterior.surrogate().passed; ++round) {
    const art::Matrix& points = posterior.surrogate().next_points;
    art::Matrix outputs(points.rows(), study.table.size());
    for (Index i = 0; i < points.rows(); ++i) {
      const art::Vector theta = points.row(i);
      art::Vector simulated(outputs.cols());
      study.model(art::detail::as_span(theta), art::detail::as_span(simulated));
      outputs.row(i) = simulated;
    }
    runs.add_runs(points, outputs);
    posterior = calibrate(study, runs);
  }
  check_right(problem, posterior);
}

}  // namespace surrogate_accuracy_test
