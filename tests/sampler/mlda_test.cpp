#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/sampler/mlda.hpp>

#include "linear_problem.hpp"
#include "multilevel/regression.hpp"

namespace mlda_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::at;
using Outputs = std::span<double>;

constexpr art::Stopping strict_stop{.ess = 1500};

/// The linear problem, wrong by an offset, a gain and a term that no affine correction removes.
AnyModel make_biased_model(double size) {
  return [size, problem = LinearProblem{}](Theta theta, Outputs outputs) {
    problem(theta, outputs);
    for (double& x : outputs) x += size * (1 + 0.3 * x + 0.5 * theta[1] * theta[2]);
  };
}

template <class... Models>
art::Posterior run(const art::MldaOptions& options, Models... models) {
  const LinearProblem problem;
  return art::BayesianCalibrator{art::Levels{AnyModel{models}...}, art::Mlda{options}}.calibrate(
      problem.parameters, problem.table);
}

void check_exact(const art::Posterior& posterior) {
  CHECK(posterior.converged());
  LinearProblem::check(posterior, LinearProblem{}.posterior());
}

TEST_CASE("two, three and four levels give the closed form, however biased the coarse ones") {
  // A bias of 1 is five times the noise, and thirty posterior standard deviations.
  for (const double bias : {0.02, 1.0}) {
    for (const auto error : {art::LevelError::constant, art::LevelError::affine}) {
      const art::MldaOptions options{.stop = strict_stop, .level_error = error};
      check_exact(run(options, make_biased_model(bias), make_biased_model(0)));
      check_exact(run(options, make_biased_model(-bias), make_biased_model(bias / 2),
                      make_biased_model(0)));
      check_exact(run(options, make_biased_model(2 * bias), make_biased_model(-bias),
                      make_biased_model(bias / 3), make_biased_model(0)));
    }
  }
}

TEST_CASE("each choice of moves, random subchains and uncorrected levels give the closed form") {
  for (const auto moves : {art::Moves::dream, art::Moves::adaptive_metropolis, art::Moves::pcn}) {
    check_exact(
        run({.stop = strict_stop, .moves = moves}, make_biased_model(0.5), make_biased_model(0)));
  }
  check_exact(run({.stop = strict_stop, .warm_start = false}, make_biased_model(0.5),
                  make_biased_model(0)));
  check_exact(run({.stop = strict_stop, .subchains = {7, 3}, .randomise = true},
                  make_biased_model(0.5), make_biased_model(0.2), make_biased_model(0)));
  check_exact(run({.stop = strict_stop, .level_error = art::LevelError::none},
                  make_biased_model(0.02), make_biased_model(0.01), make_biased_model(0)));
}

TEST_CASE("pCN keeps the prior's mean, and no level runs outside the prior") {
  const art::Parameters priors{{"far", art::Normal{50, 2}}, {"bounded", art::Uniform{3, 4}}};
  const AnyModel uninformative = [](Theta theta, Outputs outputs) {
    if (!(theta[1] >= 3 && theta[1] <= 4)) throw art::Error{"outside the prior"};
    outputs[0] = 0;
    outputs[1] = theta[0];  // Only forecast.
  };
  for (const auto moves : {art::Moves::pcn, art::Moves::automatic}) {
    const auto posterior = art::BayesianCalibrator{art::Levels{uninformative, uninformative},
                                                   art::Mlda{{.stop = strict_stop, .moves = moves}}}
                               .calibrate(priors, {{.value = 0, .sd = 1}, {.name = "forecast"}});
    check_moments(posterior, 0, 50, 2);
    check_moments(posterior, 1, 3.5, 1 / std::sqrt(12));
  }
}

TEST_CASE("a coarse level that fails where the fine one runs does not change the posterior") {
  const double middle = LinearProblem{}.posterior().mean[0];
  const auto partly_failing = [middle, model = make_biased_model(0.05)](Theta theta,
                                                                        Outputs outputs) {
    if (theta[0] > middle) throw std::runtime_error{"a dry cell"};
    model(theta, outputs);
  };
  const auto posterior = run({.stop = strict_stop}, partly_failing, make_biased_model(0));
  check_exact(posterior);
  CHECK(has_note(posterior, "a dry cell"));
  check_exact(
      run({.stop = strict_stop}, make_biased_model(0.1), partly_failing, make_biased_model(0)));
}

TEST_CASE("a hierarchy in the wrong order is rejected by its costs, or else still exact") {
  const LinearProblem problem;
  check_error(
      [&] {
        art::BayesianCalibrator{art::Levels{art::Level{make_biased_model(0), {.cost = 8}},
                                            art::Level{make_biased_model(1), {.cost = 1}}},
                                art::Mlda{}}
            .calibrate(problem.parameters, problem.table);
      },
      "from the cheapest to the finest", "level 1 costs 1");
  check_exact(run({.stop = strict_stop}, make_biased_model(0.01), make_biased_model(1),
                  make_biased_model(0)));
  check_error(
      [] {
        run({.subchains = {2, 2}}, make_biased_model(1), make_biased_model(0));
      },
      "2 lengths", "1 coarse");
}

TEST_CASE("a level without proposals has no note of its acceptance rate") {
  const art::Target target{.prior = make_iid_parameters(1, art::Normal{}),
                           .levels = std::vector<art::LevelInfo>(2)};
  const art::Draws draws = art::Mlda{}.start(target, 1).draws();
  REQUIRE(draws.notes.size() == 1);
  CHECK(draws.notes.front() == "These draws are from warm-up.");
}

TEST_CASE("levels may have fewer rows") {
  namespace regression = example::regression;
  const auto table = regression::observations();
  Matrix design(table.size(), 2);
  design << Vector::LinSpaced(table.size(), 0, 1), Vector::Ones(table.size());
  const Vector observed =
      Vector::NullaryExpr(table.size(), [&](Index i) { return table.value(i); });
  const Matrix inverse = Matrix{design.transpose() * design}.llt().solve(Matrix::Identity(2, 2));
  const Vector mean = inverse * (design.transpose() * observed);
  const auto posterior =
      art::BayesianCalibrator{regression::levels(), art::Mlda{{.stop = strict_stop}}}.calibrate(
          regression::parameters(), table);
  for (const Index p : {0, 1}) {
    check_moments(posterior, art::detail::to_size(p), mean[p],
                  regression::noise_sd * std::sqrt(inverse(p, p)));
  }
}

TEST_CASE("the multilevel estimator is unbiased, and more precise than the finest draws alone") {
  const LinearProblem problem;
  const auto truth = problem.posterior();
  const Vector last = problem.design.row(39);
  const auto posterior =
      run({.stop = strict_stop,
           .subchains = {10, 5},
           .quantity = [](Theta, Theta outputs) { return outputs[39]; }},
          make_biased_model(0.04), make_biased_model(0.02), make_biased_model(0));
  const auto& report = posterior.details<art::ChainReport>();
  CHECK(std::abs(report.quantity_mean - last.dot(truth.mean)) < 4.5 * report.quantity_error);
  CHECK(report.quantity_error <
        std::sqrt(last.dot(truth.covariance * last) / posterior.summary().min_ess()));
}

/// Heads along a column with a river at one end, inflow at the other, and recharge between. Its log
/// conductivity is six cosines.
AnyModel make_darcy_column(Index cells) {
  return [cells](Theta theta, Outputs heads) {
    Vector nodes = Vector::Zero(cells + 1);
    const double step = 1 / static_cast<double>(cells);
    for (Index c = 0; c < cells; ++c) {
      const double x = (static_cast<double>(c) + 0.5) * step;
      double log_k = 0;
      for (double k = 1; const double weight : theta) {
        log_k += weight / k * std::cos((k - 1) * std::numbers::pi * x);
        ++k;
      }
      nodes[c + 1] = nodes[c] + (2 - x) * step * std::exp(-log_k);
    }
    for (Index i = 0; i < std::ssize(heads); ++i) {
      const double position =
          static_cast<double>(cells * (i + 1)) / static_cast<double>(heads.size() + 1);
      const auto c = static_cast<Index>(position);
      at(heads, i) = std::lerp(nodes[c], nodes[c + 1], position - static_cast<double>(c));
    }
  };
}

TEST_CASE("a Darcy column needs at most 1.5 fine runs for each effective sample") {
  std::vector<double> truth(12);
  make_darcy_column(256)(std::vector{0.3, -0.8, 1.1, 0.5, -1.2, 0.7}, truth);
  art::Observations table;
  art::Random random{1, "column"};
  for (const double head : truth) table.add({.value = head + 0.01 * random.normal(), .sd = 0.01});
  const art::Levels levels{art::Level{make_darcy_column(8), {.cost = 8e-7}},
                           art::Level{make_darcy_column(256), {.cost = 2.56e-5}}};
  const auto priors = make_iid_parameters(6, art::Normal{0, 1});
  const auto posterior =
      art::BayesianCalibrator{levels, art::Mlda{{.stop = {.ess = 2000}}}}.calibrate(priors, table);
  const art::Summary summary = posterior.summary();
  const double runs_per_ess = static_cast<double>(posterior.model_runs().runs) / summary.min_ess();
  MESSAGE("fine runs for each effective sample: ", runs_per_ess);
  CHECK(runs_per_ess <= 1.5);
  const art::Summary single = art::BayesianCalibrator{levels}.calibrate(priors, table).summary();
  for (const art::Estimate& estimate : summary.estimates) {
    CHECK(std::abs(estimate.mean - single[estimate.name].mean) <
          4.5 * std::hypot(estimate.mcse, single[estimate.name].mcse));
  }
}

TEST_CASE("with GP error it has the closed form, the same bits on threads, and a forecast") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{
      art::Levels{make_biased_model(0.5), make_biased_model(0)}, LinearProblem::known_gp(),
      art::GaussianLikelihood{art::NoiseLevel::known}, art::Mlda{{.stop = strict_stop}}};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  LinearProblem::check(posterior, problem.posterior_with_gp());
  CHECK((calibrator.calibrate(problem.parameters, problem.table, {}, art::Threads{3}).draws() ==
         posterior.draws()));
  CHECK(calibrator.predict(posterior).scores().count == 8);
}

}  // namespace mlda_test
