#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include <Eigen/Cholesky>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/error_model/correction.hpp>
#include <artesian/likelihood/gaussian.hpp>

#include "common/valley_heads.hpp"
#include "gaussian_formula.hpp"
#include "test_support.hpp"

namespace gp_test {

using art::Index;
using art::Matrix;
using art::Vector;
using doctest::Approx;

struct Point {
  double x, y, t, simulated;
};

using Formula = std::function<double(const Point&, const Point&)>;

double square(double x) { return x * x; }

/// Wells with from 1 to 40 readings, in random order, of which a fifth are held out; and a few
/// flows.
struct WellNetwork {
  art::Observations table;
  std::vector<Point> points;
  Vector outputs;

  explicit WellNetwork(std::uint64_t seed) {
    art::Random random{seed, "network"};
    for (int well = 0; well < 14; ++well) {
      const Point site{random.uniform(), random.uniform(), 0, random.uniform(0, 3)};
      for (Index remaining = well % 2 == 0 ? 1 + random.index(40) : 1 + random.index(3);
           remaining > 0; --remaining) {
        const double change = well == 0 ? 0 : random.uniform(0, 0.2);  // Constant at well 0.
        points.push_back({site.x, site.y, random.uniform(), site.simulated + change});
      }
    }
    random.shuffle(std::span{points});
    outputs.resize(std::ssize(points));
    for (const Point& p : points) {
      outputs[table.size()] = p.simulated;
      table.add({.value = p.simulated + std::sin(5 * p.x) + 0.1 * random.normal(),
                 .sd = random.uniform(0.05, 0.2),
                 .group = table.size() % 10 == 9 ? "flow" : "head",
                 .held_out = random.uniform() < 0.2,
                 .covariates = {{"x", p.x}, {"y", p.y}, {"t", p.t}}});
    }
  }

  /// Of all rows, without noise.
  Matrix compute_covariance(const Formula& kernel) const {
    return Matrix::NullaryExpr(table.size(), table.size(), [&](Index i, Index j) {
      const bool are_heads = table.group_name(i) == "head" && table.group_name(j) == "head";
      return are_heads ? kernel(art::detail::at(points, i), art::detail::at(points, j)) : 0;
    });
  }

  Vector get_noise_variances() const {
    return Vector::NullaryExpr(table.size(), [&](Index i) { return square(table.sd(i)); });
  }

  Vector compute_residuals() const {
    return Vector::NullaryExpr(table.size(), [&](Index i) { return table.value(i) - outputs[i]; });
  }
};

const art::Input x{"x", 1};
const art::Input y{"y", 1};
const art::Input t{"t", 1};
const art::Input head{art::simulated, 1};

art::KernelOptions make_fixed_options(art::Inputs inputs, double sd, double length) {
  return {.inputs = std::move(inputs), .sd = art::Fixed{sd}, .length = art::Fixed{length}};
}

/// Checks the likelihood, leave-one-out and the forecast against the textbook formulas, with and
/// without the error of a surrogate. Returns the number of points that were factored.
Index check_against_formula(const art::Kernel auto& kernel, const Formula& formula,
                            art::Solver solver, double tolerance, std::uint64_t seed = 1) {
  const WellNetwork network{seed};
  art::Parameters hyperparameters;
  auto evaluator = art::detail::make_likelihood_evaluator(
      art::GpError{kernel, {.group = "head", .solver = solver}},
      art::GaussianLikelihood{art::NoiseLevel::known}, network.table, hyperparameters);
  const Vector values = hyperparameters.values(
      hyperparameters.from_unit(Vector::Constant(hyperparameters.dimension(), 0.5)));
  const std::vector<Index> fitted = network.table.fitted_rows();
  const std::vector<Index> forecast_rows =
      network.table.rows([&](Index i) { return !network.table.fitted(i); });
  std::vector<Index> groups;
  groups.reserve(forecast_rows.size());
  for (const Index row : forecast_rows) groups.push_back(network.table.get_group_index(row));
  art::detail::Correction correction{evaluator.residuals(), network.table, forecast_rows, groups};

  art::Random random{seed, "surrogate"};
  for (const Index rank : {0, 3}) {
    const art::OutputError error{
        Matrix::NullaryExpr(network.table.size(), rank, [&] { return 0.1 * random.normal(); }),
        Vector::Constant(network.table.size(), 0.001 * static_cast<double>(rank))};
    const Matrix signal = network.compute_covariance(formula) +
                          error.factor * error.factor.transpose() +
                          Matrix{error.variance.asDiagonal()};
    const Matrix total =
        Matrix{signal + Matrix{network.get_noise_variances().asDiagonal()}}(fitted, fitted);
    const Vector residuals = network.compute_residuals()(fitted);
    CHECK(std::abs(evaluator.log_likelihood(values, network.outputs, error) -
                   log_gaussian(residuals, total)) < tolerance);

    const auto scores = evaluator.score_rows(values, network.outputs, error);
    for (std::size_t k = 0; k < scores.size(); k += 7) {
      std::vector<Index> remaining_rows = fitted;
      std::erase(remaining_rows, evaluator.rows()[k]);
      const Matrix full_covariance = signal + Matrix{network.get_noise_variances().asDiagonal()};
      CHECK(std::abs(scores[k].log_density - log_gaussian(residuals, total) +
                     log_gaussian(network.compute_residuals()(remaining_rows),
                                  full_covariance(remaining_rows, remaining_rows))) < tolerance);
    }

    const Matrix cross = signal(fitted, forecast_rows);
    const Matrix gain = total.llt().solve(cross);
    const Matrix forecast_covariance =
        Matrix{signal(forecast_rows, forecast_rows)} - cross.transpose() * gain;
    const auto moments = correction.moments(evaluator.residuals(), values, network.outputs, error);
    CHECK((moments.mean - Vector{network.outputs(forecast_rows)} - gain.transpose() * residuals)
              .norm() < tolerance);
    CHECK((moments.structure + moments.surrogate - forecast_covariance.diagonal()).norm() <
          tolerance);
  }
  return evaluator.residuals().blocks().front().solver.dense().size();
}

double compute_distance(const Point& a, const Point& b) {
  return std::hypot(a.x - b.x, a.y - b.y, a.simulated - b.simulated);
}

TEST_CASE("each kernel gives its formula's likelihood and forecast, with both solvers") {
  const auto check_both_solvers = [](const auto& kernel, const Formula& formula) {
    check_against_formula(kernel, formula, art::Solver::dense, 1e-8);
    check_against_formula(kernel, formula, art::Solver::automatic, 3e-3);
  };
  const auto options = make_fixed_options({x, y, head}, 1.5, 0.4);
  check_both_solvers(art::SquaredExponential{options}, [](auto a, auto b) {
    return 2.25 * std::exp(-square(compute_distance(a, b) / 0.4));
  });
  check_both_solvers(art::Matern12{options},
                     [](auto a, auto b) { return 2.25 * std::exp(-compute_distance(a, b) / 0.4); });
  check_both_solvers(art::Matern32{options}, [](auto a, auto b) {
    const double s = std::sqrt(3) * compute_distance(a, b) / 0.4;
    return 2.25 * (1 + s) * std::exp(-s);
  });
  check_both_solvers(art::Matern52{options}, [](auto a, auto b) {
    const double s = std::sqrt(5) * compute_distance(a, b) / 0.4;
    return 2.25 * (1 + s + s * s / 3) * std::exp(-s);
  });

  const WellNetwork network{1};
  const std::vector<Index> heads = network.table.fitted_rows(network.table.group("head"));
  const double mean_time = art::detail::gather_input(network.table, "t", heads).mean();
  check_both_solvers(
      art::Linear{{.inputs = {{"t", 0.5}}, .sd = art::Fixed{1.5}}},
      [=](auto a, auto b) { return 2.25 * (1 + 4 * (a.t - mean_time) * (b.t - mean_time)); });

  const art::Periodic seasons{
      {.inputs = {t}, .period = art::Fixed{0.3}, .length = art::Fixed{0.8}}};
  check_both_solvers(
      art::SquaredExponential{make_fixed_options({x, {"y", 2}}, 2, 0.5)} * seasons +
          art::Matern12{make_fixed_options({t}, 0.3, 0.1)},
      [](const Point& a, const Point& b) {
        return 4 * std::exp(-square((a.x - b.x) / 0.5) - square(a.y - b.y) -
                            2 * square(std::sin(std::numbers::pi * (a.t - b.t) / 0.3) / 0.8)) +
               0.09 * std::exp(-std::abs(a.t - b.t) / 0.1);
      });
}

TEST_CASE(
    "repeated sites are merged accurately at any length scale, in time as in the simulated value") {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const double length = 0.01 * std::pow(1.6, seed);
    CAPTURE(length);
    const auto formula = [&](auto a, auto b) {
      return std::exp(-square(compute_distance(a, b) / length));
    };
    const art::SquaredExponential kernel{make_fixed_options({x, y, head}, 1, length)};
    const Index merged = check_against_formula(kernel, formula, art::Solver::automatic, 3e-3, seed);
    if (length > 0.3)
      CHECK(2 * merged < check_against_formula(kernel, formula, art::Solver::dense, 1e-8, seed));
  }
  const auto space_time_formula = [](auto a, auto b) {
    return std::exp(-square(std::hypot(a.x - b.x, a.y - b.y, a.t - b.t) / 2));
  };
  CHECK(check_against_formula(art::SquaredExponential{make_fixed_options({t, x, y}, 1, 2)},
                              space_time_formula, art::Solver::automatic, 3e-3) < 60);
  const auto spatial_formula = [](auto a, auto b) {
    return std::exp(-std::hypot(a.x - b.x, a.y - b.y));
  };
  CHECK(check_against_formula(art::Matern12{make_fixed_options({x, y}, 1, 1)}, spatial_formula,
                              art::Solver::automatic, 1e-8) <= 14);
}

TEST_CASE("per-input length scales, a mean function and their names") {
  const WellNetwork network{1};
  art::Parameters hyperparameters;
  const art::GpError error{
      art::Matern12{{.inputs = {x, head}, .per_input = true}} +
          art::Matern12{{.sd = art::Fixed{0}}},
      {.group = "head",
       .inputs = {t},
       .mean = [](auto inputs, auto coefficients) { return coefficients[0] * inputs[0]; },
       .mean_coefficients = {{"trend", art::Normal{}}}}};
  auto evaluator = art::detail::make_likelihood_evaluator(error, art::GaussianLikelihood{},
                                                          network.table, hyperparameters);
  REQUIRE(hyperparameters.names() ==
          std::vector<std::string>{"head.matern12.sd", "head.matern12.length.x",
                                   "head.matern12.length.simulated", "head.matern12_2.sd",
                                   "head.matern12_2.length", "head.mean.trend", "head.nugget"});
  Matrix covariance = network.compute_covariance([](auto a, auto b) {
    return 4 * std::exp(-std::hypot((a.x - b.x) / 0.2, (a.simulated - b.simulated) / 3));
  });
  Vector residuals = network.compute_residuals();
  for (Index i = 0; i < residuals.size(); ++i) {
    const double is_head = network.table.group_name(i) == "head" ? 1 : 0;
    covariance(i, i) += square(network.table.sd(i)) + is_head * 0.25;
    residuals[i] -= is_head * 0.7 * art::detail::at(network.points, i).t;
  }
  const auto fitted = network.table.fitted_rows();
  CHECK(evaluator.log_likelihood(Vector{{2, 0.2, 3, 0, 1, 0.7, 0.5}}, network.outputs, {}) ==
        Approx(log_gaussian(residuals(fitted), covariance(fitted, fitted))).epsilon(1e-9));
}

TEST_CASE("duplicate sites with almost no noise are not singular") {
  art::Observations table;
  for (int i = 0; i < 40; ++i)
    table.add({.value = i % 4, .sd = 1e-9, .covariates = {{"x", i % 4}}});
  art::Parameters hyperparameters;
  auto evaluator = art::detail::make_likelihood_evaluator(
      art::GpError{art::SquaredExponential{make_fixed_options({x}, 1, 1)}},
      art::GaussianLikelihood{art::NoiseLevel::known}, table, hyperparameters);
  const Matrix sites = Matrix::NullaryExpr(
      4, 4, [](Index i, Index j) { return std::exp(-square(static_cast<double>(i - j))); });
  const double repeats =
      -36 * (std::log(1e-9) + std::log(2 * std::numbers::pi) / 2) - 2 * std::log(10);
  CHECK(evaluator.log_likelihood(Vector{{1, 1}}, Vector::Zero(40), {}) ==
        Approx(log_gaussian(Vector{{0, 1, 2, 3}}, sites) + repeats));
}

TEST_CASE("the valley's likelihood is within 0.01 of the dense one, for good and bad fits" *
          doctest::skip(!example::find_reference_data())) {
  const example::ValleyHeads valley{example::find_reference_data().value_or("") / "valley"};
  art::Parameters hyperparameters;
  auto evaluator = art::detail::make_likelihood_evaluator(
      valley.make_error_model(), art::GaussianLikelihood{}, valley.table, hyperparameters);
  Matrix covariance;
  double max_difference = 0;
  for (const double length :
       {1e-6, 0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.1, 0.2, 0.35, 0.6, 1.0}) {
    for (const Index run : {0, 30, 1000, 2500, 3549}) {
      const Vector simulated = valley.runs.col(run);
      valley.covariance(length, simulated, covariance);
      const Vector values{{example::ValleyHeads::sd, length, example::ValleyHeads::nugget}};
      const double difference = std::abs(evaluator.log_likelihood(values, simulated, {}) -
                                         log_gaussian(valley.observed() - simulated, covariance));
      CHECK_MESSAGE(difference <= 0.01, "length ", length, ", run ", run);
      max_difference = std::max(max_difference, difference);
    }
  }
  MESSAGE("the largest difference is ", max_difference);
}

}  // namespace gp_test
