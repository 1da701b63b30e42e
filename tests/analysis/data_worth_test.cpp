#include <artesian/analysis/data_worth.hpp>

#include "linear_field.hpp"

namespace data_worth_test {

using art::Index;
using art::Matrix;
using art::Vector;
using linear_field::LinearProblem;
using linear_field::noise_sd;

TEST_CASE("data worth matches the closed form") {
  const LinearProblem problem{12, 8};
  art::Random random{1, "runs"};
  Matrix outputs(1000, 8);
  for (Index i = 0; i < outputs.rows(); ++i)
    outputs.row(i) = problem.jacobian * problem.parameters.draw(random);
  const Matrix covariance =
      problem.jacobian * problem.prior_covariance * problem.jacobian.transpose();
  const auto compute_variance = [&](const std::vector<Index>& rows) {
    Matrix observed = covariance(rows, rows);
    observed.diagonal().array() += noise_sd * noise_sd;
    const Vector cross = covariance(rows, 0);
    return covariance(0, 0) - cross.dot(observed.llt().solve(cross));
  };
  const art::DataWorth worth = art::compute_data_worth(outputs, problem.table, {"1"});
  const std::vector<Index> fitted = problem.table.fitted_rows();
  CHECK(std::abs(worth.prior_sd[0] / std::sqrt(covariance(0, 0)) - 1) < 0.07);
  CHECK(std::abs(worth.posterior_sd[0] / std::sqrt(compute_variance(fitted)) - 1) < 0.07);
  for (Index row = 0; row < 8; ++row) {
    std::vector<Index> others = fitted;
    std::erase(others, row);
    std::vector<Index> all = others;
    all.push_back(row);
    CHECK(std::abs(worth.alone(row, 0) - (1 - compute_variance({row}) / covariance(0, 0))) < 0.07);
    CHECK(std::abs(worth.added(row, 0) - (1 - compute_variance(all) / compute_variance(others))) <
          0.05);
  }
  // Regression on as many irrelevant observations as runs would explain everything in sample.
  art::Observations table{{.name = "forecast"}};
  for (int i = 0; i < 40; ++i) table.add({.value = 0, .sd = 0.01});
  const art::DataWorth spurious = art::compute_data_worth(
      Matrix::NullaryExpr(30, 41, [&] { return random.normal(); }), table, {"forecast"});
  CHECK(spurious.posterior_sd[0] > 0.9 * spurious.prior_sd[0]);
  check_error([&] { art::compute_data_worth(outputs, problem.table, {"flow"}); }, "'flow'");
}

}  // namespace data_worth_test
