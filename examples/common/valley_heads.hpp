#pragma once

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <vector>

#include <artesian/error_model/gp_error.hpp>
#include <artesian/io/npy.hpp>
#include <artesian/io/read_observations.hpp>

namespace example {

/// The calibration heads of the reference valley, for timing and checking the GP likelihood.
struct ValleyHeads {
  static constexpr double sd = 5.8;
  static constexpr double nugget = 0.7;

  artesian::Observations table;
  artesian::Matrix runs;  ///< Simulated heads, a column for each run, the best fit first.
  double x_scale = 0;
  double head_scale = 0;

  /// With a `jitter`, each head is moved by up to that distance, so that no site repeats.
  explicit ValleyHeads(const std::filesystem::path& directory, double jitter = 0) {
    const auto source = artesian::read_observations(directory / "observations.csv");
    const auto rows = source.fitted_rows(source.group("head"));
    artesian::Random random{1, "jitter"};
    for (const artesian::Index row : rows) {
      const auto get_jittered = [&](const char* name) {
        return source.covariate(name)[static_cast<std::size_t>(row)] +
               jitter * random.uniform(-1, 1);
      };
      table.add({.value = source.value(row),
                 .sd = source.sd(row),
                 .covariates = {{"x", get_jittered("x")}, {"y", get_jittered("y")}}});
    }
    x_scale = column("x").maxCoeff() - column("x").minCoeff();
    head_scale = observed().maxCoeff() - observed().minCoeff();

    const artesian::Matrix heads =
        artesian::read_npy(directory / "outputs.npy")(Eigen::indexing::all, rows).transpose();
    const artesian::Vector squared_errors = (heads.colwise() - observed()).colwise().squaredNorm();
    std::vector<artesian::Index> order(static_cast<std::size_t>(heads.cols()));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](artesian::Index run) { return squared_errors[run]; });
    runs = heads(Eigen::indexing::all, order);
  }

  artesian::Vector column(const char* name) const {
    return Eigen::Map<const artesian::Vector>{table.covariate(name).data(), table.size()};
  }

  artesian::Vector observed() const {
    return artesian::Vector::NullaryExpr(table.size(),
                                         [this](artesian::Index row) { return table.value(row); });
  }

  /// With `GaussianLikelihood`, the hyperparameters are sd, length and nugget.
  auto make_error_model() const {
    return artesian::GpError{
        artesian::SquaredExponential{},
        {.inputs = {{"x", x_scale}, {"y", x_scale}, {artesian::simulated, head_scale}}}};
  }

  /// The lower triangle of the dense covariance, computed from its definition.
  void covariance(double length, const artesian::Vector& simulated, artesian::Matrix& out) const {
    const Eigen::ArrayXd x = column("x") / (x_scale * length);
    const Eigen::ArrayXd y = column("y") / (x_scale * length);
    const Eigen::ArrayXd h = simulated / (head_scale * length);
    out.resize(x.size(), x.size());
    for (artesian::Index j = 0, n = x.size(); n > 0; ++j, --n) {
      out.col(j).tail(n) =
          sd * sd *
          (-(x.tail(n) - x[j]).square() - (y.tail(n) - y[j]).square() - (h.tail(n) - h[j]).square())
              .exp();
      out(j, j) += nugget * nugget + table.sd(j) * table.sd(j);
    }
  }
};

}  // namespace example
