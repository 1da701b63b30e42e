#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/sampler/mcmc/chain.hpp>

#include "accuracy/evidence.hpp"
#include "linear_problem.hpp"

namespace smc_test {

using art::Index;

void check_evidence(const art::Evidence& evidence, double expected) {
  CAPTURE(evidence.log_value);
  CAPTURE(expected);
  CHECK(evidence.is_reliable);
  CHECK(evidence.standard_error < 0.06);
  CHECK(std::abs(evidence.log_value - expected) < 4 * evidence.standard_error);
}

TEST_CASE("hard posteriors are right, and so are their Monte Carlo errors") {
  for (const accuracy::Problem& problem :
       {accuracy::make_twisted_gaussian(), accuracy::make_narrow_mode(),
        accuracy::make_twin_modes(), accuracy::make_tide()}) {
    CAPTURE(problem.name);
    const accuracy::Outcome outcome = accuracy::run_seeds(problem, art::Smc{}, 1, 3);
    CHECK(outcome.wrong_count == 0);
    CHECK(outcome.flagged_count == 0);
    CHECK(outcome.compute_rms_error() < 2);
  }
}

TEST_CASE("the ESS allows for resampling: clones of few ancestors count as few draws") {
  std::vector<art::detail::Chain> chains;
  for (Index index = 0; index < 400; ++index) {
    art::detail::Chain& chain =
        chains.emplace_back(art::detail::Chain{index, {1, "unused"}, {16, {2}, 1}});
    art::Random ancestor{1, "ancestor", index / 10};
    const art::Evaluation state{.point = art::Vector::Constant(1, ancestor.normal()),
                                .log_likelihood = 0};
    for (Index step = 0; step < 5; ++step) chain.history.record(step > 0 ? 1 : 0, state);
  }
  const double ess = art::diagnose(art::detail::get_trace(chains, 0, 100)).ess_bulk;
  CHECK(ess > 20);
  CHECK(ess < 80);
}

TEST_CASE("both estimates of the evidence match closed forms and quadrature") {
  for (const accuracy::Problem& problem : accuracy::make_evidence_problems()) {
    CAPTURE(problem.name);
    const art::Posterior particles = problem.calibrate(accuracy::AnySampler::erase(art::Smc{}), 1);
    check_evidence(particles.details<art::SmcReport>().evidence, problem.log_evidence);
    const art::Posterior chains = problem.calibrate(accuracy::AnySampler::erase(art::DreamZs{}), 1);
    check_evidence(problem.estimate_evidence(chains, 1), problem.log_evidence);
  }
}

TEST_CASE("the evidence's errors cover the truth, and not a value that is 0.05 off") {
  const accuracy::Problem problem = accuracy::make_polynomial(false);
  accuracy::EvidenceOutcome outcome;
  accuracy::EvidenceOutcome control;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const art::Evidence evidence = problem.calibrate(accuracy::AnySampler::erase(art::Smc{}), seed)
                                       .details<art::SmcReport>()
                                       .evidence;
    outcome.add(evidence, problem.log_evidence, 0);
    control.add(evidence, problem.log_evidence + 0.05, 0);
  }
  CHECK(outcome.covered_count >= 17);
  CHECK(control.covered_count <= 3);
}

TEST_CASE("an approximate posterior gives the evidence by importance sampling") {
  const accuracy::Problem problem = accuracy::make_polynomial(false);
  check_evidence(problem.estimate_evidence(
                     problem.calibrate(accuracy::AnySampler::erase(art::Linearised{}), 1), 1),
                 problem.log_evidence);
}

TEST_CASE("the evidence rejects another model, other policies and an informal measure") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{AnyModel{problem}};
  const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
  check_error(
      [&] { art::BayesianCalibrator{AnyModel{LinearProblem{2}}}.estimate_evidence(posterior); },
      "another model");
  check_error(
      [&] {
        art::BayesianCalibrator{AnyModel{problem},
                                art::GaussianLikelihood{art::NoiseLevel::inferred}}
            .estimate_evidence(posterior);
      },
      "other policies");
  check_error(
      [&] {
        art::BayesianCalibrator{AnyModel{problem}, art::NashSutcliffe{}}.estimate_evidence(
            posterior);
      },
      "informal");
}

TEST_CASE("Smc finds limits of acceptability that hold 1e-15 of the prior, and measures them") {
  const art::Parameters parameters = make_iid_parameters(5, art::Uniform{0, 10});
  art::Observations table;
  for (int i = 0; i < 5; ++i) table.add({.value = 1.0 + i});
  const AnyModel identity = [](Theta x, std::span<double> outputs) {
    std::ranges::copy(x, outputs.begin());
  };
  const art::LimitsOfAcceptability limits{{.absolute = 0.005}};
  check_error(
      [&] {
        art::BayesianCalibrator{identity, limits}.calibrate(parameters, table);
      },
      "use Smc");
  const art::Posterior posterior =
      art::BayesianCalibrator{identity, limits, art::Smc{{.stop = {.rhat = 1.02, .ess = 800}}}}
          .calibrate(parameters, table);
  CHECK(posterior.summary().trustworthy());
  for (std::size_t p = 0; p < 5; ++p)
    check_moments(posterior, p, 1 + static_cast<double>(p), 0.005 / std::numbers::sqrt3);
  check_evidence(posterior.details<art::SmcReport>().evidence, std::log(1e-15));
}

TEST_CASE("limits combine with Gaussian rows, and contradictory limits are reported") {
  const art::Parameters parameters = make_iid_parameters(2, art::Normal{0, 1});
  const AnyModel model = [](Theta x, std::span<double> outputs) {
    outputs[0] = outputs[1] = x[0];
    outputs[2] = x[1];
  };
  const art::GroupLikelihoods likelihood{
      {"signature", art::LimitsOfAcceptability{{.absolute = 0.001}}}};
  const auto calibrate = [&](double second_value) {
    return art::BayesianCalibrator{model, likelihood,
                                   art::Smc{{.stop = {.rhat = 1.02, .ess = 800}}}}
        .calibrate(parameters, {{.value = 1, .group = "signature"},
                                {.value = second_value, .group = "signature"},
                                {.value = 2, .sd = 0.1, .group = "head"}});
  };
  const art::Posterior posterior = calibrate(1);
  check_moments(posterior, 1, 2 / 1.01, 0.1 / std::sqrt(1.01));
  check_evidence(posterior.details<art::SmcReport>().evidence,
                 std::log(0.002) + art::Normal{}.log_density(1) +
                     art::Normal{0, std::sqrt(1.01)}.log_density(2));
  check_error([&] { calibrate(1.1); }, "no parameters were found that meet all the limits");
}

TEST_CASE("each round offers a run for every particle") {
  const LinearProblem problem;
  art::Calibration calibration =
      art::BayesianCalibrator{art::HostModel{}, art::Smc{{.particles = 1000, .find_modes = false}}}
          .start(problem.parameters, problem.table);
  std::vector<double> outputs(LinearProblem::rows);
  std::size_t run_count = 0;
  for (int batch = 0; batch < 20; ++batch) {
    const std::vector<art::ModelRun> runs = calibration.ask();
    run_count += runs.size();
    for (const art::ModelRun& run : runs) {
      problem(run.theta, outputs);
      calibration.tell(run.id, outputs);
    }
  }
  CHECK(run_count > 20 * 700);  // The checks of the model are small batches.
}

TEST_CASE("a budget ends Smc without draws, and a larger one continues to the same result") {
  const LinearProblem problem;
  const TemporaryDirectory directory{"smc_budget"};
  const auto calibrate = [&](Index budget, const std::filesystem::path& path) {
    return art::BayesianCalibrator{
        AnyModel{problem},
        art::Smc{{.stop = {.rhat = 1.02, .max_evaluations = budget}, .find_modes = false}}}
        .calibrate(problem.parameters, problem.table, {.checkpoint = {path}});
  };
  const art::Posterior early = calibrate(1000, directory / "run");
  CHECK(early.ending() == art::Ending::budget);
  CHECK(has_note(early, "no draws"));
  CHECK((calibrate(100'000, directory / "run").draws() == calibrate(100'000, {}).draws()));
}

TEST_CASE("Smc samples a surrogate, and its options and size are checked") {
  const LinearProblem problem;
  const art::Posterior posterior = art::BayesianCalibrator{
      AnyModel{problem}, art::GpSurrogate{},
      art::Smc{{.stop = {.rhat = 1.02,
                         .ess = 800}}}}.calibrate(problem.parameters, problem.table);
  LinearProblem::check(posterior, problem.posterior());
  CHECK(!posterior.details<art::SmcReport>().evidence.is_reliable);
  check_error([] { art::Smc{{.particles = 3}}; }, "particles", "from 40");
  check_error([] { art::Smc{{.ess_fraction = 1}}; }, "ess_fraction");
  check_error([] { art::Smc{}.start({make_iid_parameters(251, art::Normal{})}, 1); },
              "EnsembleSmoother");
}

}  // namespace smc_test
