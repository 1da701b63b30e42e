// Simulation-based calibration (Talts et al. 2018): over problems drawn from the prior, the truth's
// rank among a right sampler's draws is uniform. ARTESIAN_PROBLEMS sets their number.

#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <Eigen/Cholesky>
#include <boost/math/special_functions/legendre.hpp>

#include <artesian/artesian.hpp>

#include "posterior_checks.hpp"

namespace ranks_test {

using art::Index;
using art::Matrix;
using art::Vector;

constexpr Index rows = 12;
constexpr double sd = 0.15;
constexpr Index min_problem_count = 60;

const art::Parameters priors{{"flow", art::LogNormal{1, 0.4}},
                             {"time", art::LogUniform{2, 8}},
                             {"base", art::Uniform{0, 2}}};
const art::Prior gp_sd = art::LogNormal{-1.2, 0.4};
const art::Prior gp_length = art::Uniform{1, 4};
constexpr art::Stopping stop{.rhat = 1.05, .ess = 250};

AnyModel recession(double bias = 0) {
  return [bias](Theta theta, std::span<double> flows) {
    for (double day = 0; double& flow : flows) {
      flow = theta[2] + bias + theta[0] * std::exp(-day++ / theta[1] * (1 + bias));
    }
  };
}

/// Draws the truth, with the GP's hyperparameters if there is one, and then the data.
art::Observations draw_problem(art::Random& random, bool gp, std::vector<double>& truth) {
  for (Index p = 0; p < priors.size(); ++p)
    truth.push_back(priors.prior(p).quantile(random.uniform()));
  Vector flows(rows);
  recession()(truth, art::detail::as_span(flows));
  Matrix covariance = sd * sd * Matrix::Identity(rows, rows);
  if (gp) {
    truth.insert(truth.end(),
                 {gp_sd.quantile(random.uniform()), gp_length.quantile(random.uniform())});
    covariance += Matrix::NullaryExpr(rows, rows, [&](Index i, Index j) {
      return truth[3] * truth[3] * std::exp(-std::pow(static_cast<double>(i - j) / truth[4], 2));
    });
  }
  Vector noise(rows);
  for (double& x : noise) x = random.normal();
  flows += Matrix{covariance.llt().matrixL()} * noise;
  art::Observations table;
  for (double day = 0; const double flow : flows)
    table.add({.value = flow, .sd = sd, .covariates = {{"day", day++}}});
  return table;
}

/// The parameters, and last the model's sum of squared residuals. A wrong likelihood shifts the
/// rank of that far more than the rank of any parameter (Modrák et al. 2023).
std::vector<double> compute_test_quantities(Theta theta, const art::Observations& table) {
  std::vector<double> flows(rows);
  recession()(theta, flows);
  double sum = 0;
  for (Index row = 0; const double flow : flows) sum += std::pow(table.residual(row++, flow), 2);
  std::vector<double> quantities(theta.begin(), theta.end());
  quantities.push_back(sum);
  return quantities;
}

/// The smallest p-value over the quantities times their count, by Neyman's smooth test of order 4.
template <class Calibrator>
double test_uniformity(const Calibrator& calibrator, Index default_problem_count,
                       bool has_gp = false) {
  const char* requested = std::getenv("ARTESIAN_PROBLEMS");  // NOLINT(concurrency-mt-unsafe)
  const Index problem_count = requested == nullptr ? default_problem_count : std::stol(requested);
  constexpr std::size_t draw_count = 99;
  Matrix sums = Matrix::Zero(4, has_gp ? 6 : 4);
  for (Index index = 0; index < problem_count; ++index) {
    art::Random random{1, "problem", index};
    std::vector<double> truth;
    const art::Observations table = draw_problem(random, has_gp, truth);
    const art::Posterior posterior = calibrator.calibrate(priors, table, {.seed = random()});
    const std::vector<double> true_quantities = compute_test_quantities(truth, table);
    std::vector<double> ranks(true_quantities.size());
    for (double& rank : ranks) rank = random.uniform();
    for (std::size_t i = 0; i < draw_count; ++i) {
      const std::size_t offset =
          i * posterior.weights().size() / draw_count * posterior.names().size();
      const auto quantities =
          compute_test_quantities({posterior.draws().data() + offset, truth.size()}, table);
      for (std::size_t q = 0; q < ranks.size(); ++q)
        ranks[q] += quantities[q] < true_quantities[q] ? 1 : 0;
    }
    for (Index q = 0; const double rank : ranks) {
      for (unsigned order = 1; order <= 4; ++order)
        sums(order - 1, q) +=
            std::sqrt(2 * order + 1) *
            boost::math::legendre_p(static_cast<int>(order), 2 * rank / (draw_count + 1) - 1);
      ++q;
    }
  }
  const double half =
      sums.colwise().squaredNorm().maxCoeff() / static_cast<double>(2 * problem_count);
  const double p_value = static_cast<double>(sums.cols()) * (1 + half) * std::exp(-half);
  MESSAGE(problem_count, " problems, corrected p = ", p_value);
  return p_value;
}

TEST_CASE("ranks are uniform for DREAM-ZS, by default and plain") {
  CHECK(test_uniformity(art::BayesianCalibrator{recession(), art::DreamZs{{.stop = stop}}}, 150) >
        0.01);
  CHECK(test_uniformity(art::BayesianCalibrator{recession(), art::DreamZs::plain({.stop = stop})},
                        150) > 0.01);
}

TEST_CASE("ranks are uniform for SMC") {
  const art::Smc sampler{{.stop = stop, .find_modes = false, .evidence = std::nullopt}};
  CHECK(test_uniformity(art::BayesianCalibrator{recession(), sampler}, 100) > 0.01);
}

TEST_CASE("ranks are uniform with multiple tries") {
  const auto sampler = art::DreamZs::plain({.stop = stop, .jumps = {.tries = 3}});
  CHECK(test_uniformity(art::BayesianCalibrator{recession(), sampler}, 100) > 0.01);
}

TEST_CASE("ranks are uniform for MLDA on biased levels") {
  const art::Levels levels{recession(0.3), recession(0.1), recession()};
  CHECK(test_uniformity(art::BayesianCalibrator{levels, art::Mlda{{.stop = stop}}},
                        min_problem_count) > 0.01);
}

TEST_CASE("ranks are uniform with GP error, screened") {
  const art::GpError error{art::SquaredExponential{{.sd = gp_sd, .length = gp_length}},
                           {.inputs = {{"day", 1}}}};
  const art::BayesianCalibrator calibrator{
      recession(), error, art::GaussianLikelihood{art::NoiseLevel::known},
      art::DreamZs{{.stop = stop, .screening = art::Screening::always}}};
  CHECK(test_uniformity(calibrator, min_problem_count, true) > 0.01);
}

TEST_CASE("ranks are uniform through a refined surrogate") {
  const art::GpSurrogate surrogate{{.runs = 150}};
  CHECK(
      test_uniformity(art::BayesianCalibrator{recession(), surrogate, art::DreamZs{{.stop = stop}}},
                      min_problem_count) > 0.01);
}

TEST_CASE("ranks detect a halved log-likelihood, on the fewest problems that any test uses") {
  // Twice the variance halves all of the log-likelihood that depends on the parameters.
  const art::GaussianLikelihood halved{art::Fixed{sd}};
  const art::BayesianCalibrator calibrator{recession(), halved, art::DreamZs{{.stop = stop}}};
  CHECK(test_uniformity(calibrator, min_problem_count) < 0.01);
}

}  // namespace ranks_test
