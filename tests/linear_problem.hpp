#pragma once

#include <cmath>
#include <vector>

#include <Eigen/Cholesky>

#include <artesian/core/observations.hpp>
#include <artesian/error_model/gp_error.hpp>

#include "posterior_checks.hpp"

/// A quadratic trend with standard normal priors, whose posterior has a closed form under any
/// fixed Gaussian error. Of its 40 rows the last 8 are held out.
struct LinearProblem {
  static constexpr art::Index rows = 40;
  static constexpr art::Index fitted = 32;
  static constexpr double sd = 0.2;

  art::Matrix design{rows, 3};
  art::Vector time = art::Vector::LinSpaced(rows, -1, 1.5);
  art::Vector observed{rows};
  art::Parameters parameters = make_iid_parameters(3, art::Normal{0, 1});
  art::Observations table;

  /// `unit` multiplies the values and their sds.
  LinearProblem() : LinearProblem{1} {}
  explicit LinearProblem(double unit) {
    design << art::Vector::Ones(rows), time, time.cwiseAbs2();
    art::Random random{1, "noise"};
    for (art::Index i = 0; i < rows; ++i) {
      observed[i] =
          0.5 + time[i] - 0.4 * design(i, 2) + 0.3 * std::sin(6 * time[i]) + sd * random.normal();
      table.add({.value = unit * observed[i],
                 .sd = unit * sd,
                 .held_out = i >= fitted,
                 .covariates = {{"t", time[i]}}});
    }
    design *= unit;
  }

  void operator()(Theta theta, std::span<double> simulated) const {
    for (art::Index i = 0; i < rows; ++i) {
      art::detail::at(simulated, i) =
          theta[0] * design(i, 0) + theta[1] * design(i, 1) + theta[2] * design(i, 2);
    }
  }

  struct Gaussian {
    art::Vector mean;
    art::Matrix covariance;
  };

  /// `errors` is the covariance of the fitted rows' errors.
  Gaussian posterior(const art::Matrix& errors = sd * sd *
                                                 art::Matrix::Identity(fitted, fitted)) const {
    const art::Matrix fitted_design = design.topRows(fitted);
    const art::Matrix weighted = errors.llt().solve(fitted_design).transpose();
    const art::Matrix identity = art::Matrix::Identity(3, 3);
    const art::Matrix covariance =
        art::Matrix{weighted * fitted_design + identity}.llt().solve(identity);
    return {covariance * weighted * observed.head(fitted), covariance};
  }

  static art::GpError<art::SquaredExponential> known_gp() {
    return art::GpError{art::SquaredExponential{{.sd = art::Fixed{0.4}, .length = art::Fixed{0.3}}},
                        {.inputs = {{"t", 1}}}};
  }

  /// The covariance of that GP, over all rows.
  art::Matrix gp_covariance() const {
    return art::Matrix::NullaryExpr(rows, rows, [&](art::Index i, art::Index j) {
      return 0.16 * std::exp(-std::pow((time[i] - time[j]) / 0.3, 2));
    });
  }

  Gaussian posterior_with_gp() const {
    return posterior(gp_covariance().topLeftCorner(fitted, fitted) +
                     sd * sd * art::Matrix::Identity(fitted, fitted));
  }

  static void check(const art::Posterior& draws, const Gaussian& truth) {
    for (art::Index p = 0; p < 3; ++p) {
      check_moments(draws, art::detail::to_size(p), truth.mean[p],
                    std::sqrt(truth.covariance(p, p)));
    }
  }
};
