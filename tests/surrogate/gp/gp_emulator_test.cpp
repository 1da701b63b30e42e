#include <cmath>

#include <Eigen/Cholesky>

#include <artesian/surrogate/gp/emulator.hpp>
#include <artesian/surrogate/gp/kriging.hpp>
#include <artesian/surrogate/gp/likelihood.hpp>
#include <artesian/surrogate/surrogates.hpp>

#include "surrogate/emulator_support.hpp"

namespace gp_emulator_test {

art::GpEmulator train(const art::TrainingSet& runs, const art::GpOptions& options = {}) {
  return art::GpEmulator::train(runs, options, 1, art::Serial{});
}

// The restricted log-likelihood of one target, with its variance profiled out, from the textbook.
double compute_reference_likelihood(const art::detail::GpHyperparameters& point,
                                    const Matrix& features, const Vector& target,
                                    const Vector& remoteness) {
  const art::detail::GpKernel kernel = point.make_kernel();
  const Matrix u = kernel.compute_coordinates(features);
  const Vector amplitude = kernel.compute_amplitudes(features);
  const Vector nuggets = point.compute_nuggets(remoteness);
  Matrix covariance(u.rows(), u.rows());
  for (Index i = 0; i < u.rows(); ++i) {
    for (Index j = 0; j < u.rows(); ++j) {
      const double correlation = 1 / (1 + (u.row(i) - u.row(j)).squaredNorm());
      covariance(i, j) = amplitude[i] * amplitude[j] * (correlation + (i == j ? nuggets[i] : 0));
    }
  }
  const Eigen::LLT<Matrix> outer{covariance};
  const Matrix trend = art::detail::make_trend_design(features);
  const Eigen::LLT<Matrix> inner{Matrix{trend.transpose() * outer.solve(trend)}};
  const Vector solved = outer.solve(target);
  const Vector projected = trend.transpose() * solved;
  const double squares = target.dot(solved) - projected.dot(inner.solve(projected));
  return -static_cast<double>(u.rows() - trend.cols()) / 2 * std::log(squares) -
         outer.matrixLLT().diagonal().array().log().sum() -
         inner.matrixLLT().diagonal().array().log().sum();
}

TEST_CASE("the tuning gradient is that of the restricted likelihood") {
  const auto runs = make_training_set(compute_strip_head, 70, 3, 1, 1);
  const Matrix features = art::detail::make_gp_features(4 * runs.inputs.array() - 2);
  auto point = art::detail::GpHyperparameters::make_constant(3, -1, 0.3, 0.2, -5);
  point.log_remote_nugget() = -2;
  const Vector remoteness = Vector::LinSpaced(70, 0, 1.5);
  auto gradient = point;
  REQUIRE(art::detail::GpLikelihood{}.compute_gradient(point, features, runs.outputs, remoteness,
                                                       Vector::Ones(1), gradient));
  const Vector target = runs.outputs.array() - 100;
  for (Index k = 0; k < point.values.size(); ++k) {
    const auto evaluate_perturbed = [&](double step) {
      auto perturbed = point;
      perturbed.values[k] += step;
      return compute_reference_likelihood(perturbed, features, target, remoteness);
    };
    CHECK(gradient.values[k] ==
          doctest::Approx((evaluate_perturbed(1e-4) - evaluate_perturbed(-1e-4)) / 2e-4)
              .epsilon(1e-4));
  }
}

TEST_CASE("leave-one-out errors are those of kriging without each run") {
  using namespace art::detail;
  const auto runs = make_training_set(compute_strip_head, 30, 3, 1, 1);
  const Matrix features = make_gp_features(4 * runs.inputs.array() - 2);
  const GpKernel kernel = GpHyperparameters::make_constant(3, -1, 0.3, 0.2, -5).make_kernel();
  const Vector nuggets = Vector::LinSpaced(30, 1e-4, 1e-2);
  const Matrix errors =
      fit_kriging(kernel, nuggets, features, runs.outputs, CrossValidation::leave_one_out).errors;
  const Matrix u = kernel.compute_coordinates(features);
  const Kriging others = fit_kriging(kernel, nuggets.tail(29), features.bottomRows(29),
                                     runs.outputs.bottomRows(29), CrossValidation::sequential);
  double predicted = make_trend_design(features).row(0).dot(others.trend.col(0));
  for (Index i = 1; i < 30; ++i) {
    predicted += kernel.compute_amplitudes(features)[0] * others.weights(i - 1, 0) /
                 (1 + (u.row(i) - u.row(0)).squaredNorm());
  }
  CHECK(errors(0, 0) == doctest::Approx(runs.outputs(0, 0) - predicted).epsilon(1e-7));
}

TEST_CASE("a linear model is reproduced to rounding, however far away") {
  const auto linear = [](const Vector& x, Index j) { return 5 + x.sum() - 3 * x[j % x.size()]; };
  const auto emulator = train(make_training_set(linear, 40, 6, 20, 1));
  CHECK(emulator.cluster_count() == 0);
  const Vector far = Vector::LinSpaced(6, -50, 100);
  const Matrix predicted = emulator.predict(far.transpose());
  for (Index j = 0; j < 20; ++j) CHECK(std::abs(predicted(j) - linear(far, j)) < 1e-11);
}

TEST_CASE("accuracy and the number of components grow with the runs") {
  const auto test = make_training_set(compute_strip_head, 200, 4, 60, 2);
  const auto coarse = train(make_training_set(compute_strip_head, 40, 4, 60, 1));
  const auto fine = train(make_training_set(compute_strip_head, 600, 4, 60, 1));
  CHECK(compute_max_relative_rmse(coarse, test) < 3e-2);
  CHECK(compute_max_relative_rmse(fine, test) < 1e-4);
  CHECK(fine.basis_size() > coarse.basis_size());
}

TEST_CASE("many outputs in one cluster, and a subset of many runs") {
  const auto runs = make_training_set(compute_strip_head, 3000, 3, 90, 1);
  const auto emulator = train(runs, {.clusters = 1, .max_components = 25, .max_runs = 400});
  CHECK(compute_max_relative_rmse(emulator, runs) < 1e-3);
}

TEST_CASE("noise is smoothed and units do not matter") {
  auto runs = make_training_set(compute_strip_head, 500, 2, 2, 1);
  art::Random random{1, "noise"};
  for (double& value : as_span(runs.outputs)) value += 0.1 * random.normal();
  auto test = make_training_set(compute_strip_head, 200, 2, 2, 2);
  const Matrix predicted = train(runs).predict(test.inputs);
  CHECK((predicted - test.outputs).norm() / 20 < 0.025);

  runs.inputs.col(0) *= 1024;
  test.inputs.col(0) *= 1024;
  runs.outputs /= 1048576;
  CHECK((train(runs).predict(test.inputs) * 1048576).isApprox(predicted, 1e-12));
}

TEST_CASE("far from its runs the emulator does not return to their mean") {
  const auto increasing = [](const Vector& x, Index /*output*/) {
    return x[0] + 0.02 * std::sin(9 * x[1]) * x[0];
  };
  const auto emulator = train(make_training_set(increasing, 100, 2, 1, 1));
  for (const double far : {3.0, 10.0, 1000.0}) {
    CHECK(emulator.predict(Matrix{{far, 0.5}})(0) == doctest::Approx(far).epsilon(0.3));
  }
}

TEST_CASE("a GP emulator is bit-identical on any number of threads") {
  check_thread_reproducibility<art::GpEmulator>(art::GpOptions{});
}

TEST_CASE("a GP emulator is restored from storage, and corrupt data is detected") {
  check_storage<art::GpEmulator>(art::GpOptions{}, "gp_emulator");
}

TEST_CASE("constant columns, dependent inputs and repeated runs") {
  check_degenerate_runs<art::GpEmulator>(art::GpOptions{}, 1e-4);
}

TEST_CASE("the minimum number of runs, and outputs that are copies of each other") {
  auto runs = make_training_set(compute_strip_head, 5, 3, 1, 1);
  runs.outputs = runs.outputs.replicate(1, 30).eval();
  CHECK(compute_max_relative_rmse(train(runs), runs) < 0.2);
}

TEST_CASE("a GP emulator rejects invalid input") {
  check_invalid_input<art::GpEmulator>(art::GpOptions{});
  check_error([] { art::GpSurrogate{{}, {.max_runs = 2}}; }, "GpOptions::max_runs is 2");
  check_error([] { train({}, {.max_components = 0}); }, "GpOptions::max_components is 0");
}

TEST_CASE("the valley's heads" * doctest::skip(!example::find_reference_data())) {
  const auto [inputs, outputs] = read_valley_runs();
  const auto emulator = train({inputs.topRows(2840), outputs.topRows(2840)});
  const Matrix errors = emulator.predict(inputs.bottomRows(710)) - outputs.bottomRows(710);
  CHECK(errors.leftCols(1552).norm() / std::sqrt(710 * 1552) < 3.96 / 4);
}

}  // namespace gp_emulator_test
