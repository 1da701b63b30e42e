#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <artesian/error_model/gaussian_residuals.hpp>

namespace artesian::detail {

/// The likelihood of Gaussian residuals of which some are censored, by expectation propagation
/// (Rasmussen and Williams 2006, section 3.6). Each censored row becomes a Gaussian
/// pseudo-observation, so every solver and forecast applies unchanged. It is exact for independent
/// rows.
class CensoredGaussian {
 public:
  /// `rows` are those of the `GaussianResiduals`.
  CensoredGaussian(const Observations& table, std::span<const Index> rows) {
    for (Index i = 0; i < std::ssize(rows); ++i) {
      const Censoring censoring = table.censoring(at(rows, i));
      if (censoring != Censoring::none)
        sites_.push_back({.index = i, .sign = censoring == Censoring::below ? 1.0 : -1.0});
    }
  }

  /// Like `GaussianResiduals::condition`. The residuals of censored rows are those of their limits;
  /// they are replaced by those of the pseudo-observations. `variances` are restored on return.
  double condition(GaussianResiduals& gaussian, const Vector& values, const Vector& outputs,
                   Vector& residuals, Vector& variances, const OutputError& error) {
    for (Site& site : sites_) {
      site.limit = residuals[site.index];
      site.noise_variance = variances[site.index];
      site.precision = 1 / site.noise_variance;
    }
    double log_likelihood = gaussian.condition(values, outputs, residuals, variances, error);
    if (sites_.empty()) return log_likelihood;
    // The sites of independent rows do not interact, so one undamped update is final.
    const bool is_independent = gaussian.blocks().empty() && error.factor.cols() == 0;
    for (int iteration = 0; std::isfinite(log_likelihood); ++iteration) {
      const GaussianResiduals::Conditionals conditionals = gaussian.leave_one_out();
      double change = 0;
      for (Site& site : sites_) {
        const Index i = site.index;
        const double cavity_variance =
            std::max(conditionals.sds[i] * conditionals.sds[i] - variances[i], 0.0);
        change += site.match_moments(residuals[i] - conditionals.z[i] * conditionals.sds[i],
                                     cavity_variance, residuals[i]);
        log_likelihood += site.log_probability - conditionals.compute_log_density(i);
      }
      if (change < tolerance || iteration == max_iteration_count) break;
      const double step = is_independent ? 1 : damping;
      for (Site& site : sites_) {
        site.update(step, residuals[site.index]);
        variances[site.index] = 1 / site.precision;
      }
      log_likelihood = gaussian.condition(values, outputs, residuals, variances, error);
    }
    for (const Site& site : sites_) variances[site.index] = site.noise_variance;
    return log_likelihood;
  }

  /// After `condition`: replaces the scores of the censored rows. Their probability integral
  /// transform is the middle of its possible range.
  void score_rows(std::span<RowScore> scores) const {
    for (const Site& site : sites_)
      at(scores, site.index) = {site.log_probability,
                                0.5 + site.sign * std::expm1(site.log_probability) / 2};
  }

 private:
  // Of the summed squared changes of the sites, relative to their cavities. The
  // log-likelihood is stationary at the fixed point, so its error is of this order.
  static constexpr double tolerance = 1e-3;
  static constexpr int max_iteration_count = 200;
  static constexpr double damping = 0.7;  // All sites are updated at once.
  // Of a site relative to its cavity. Smaller ones lose digits in the leave-one-out variance.
  static constexpr double min_relative_precision = 1e-5;

  struct Site {
    Index index;
    double sign;  // 1 if the residual is below the limit.
    double limit = 0;
    double noise_variance = 0;
    double precision = 0;
    double log_probability = 0;  // Given all other rows.
    double target_precision = 0;
    double target_residual = 0;

    // Sets the targets from the cavity: the distribution of the noise-free residual given all
    // other rows. Returns their squared distance from the present pseudo-observation.
    double match_moments(double cavity_mean, double cavity_variance, double residual) {
      const double variance = cavity_variance + noise_variance;
      const double z = sign * (limit - cavity_mean) / std::sqrt(variance);
      log_probability = log_normal_cdf(z);
      // Far in the tail, the difference of the logarithms would lose the digits of `ratio + z`.
      const double ratio =
          z < -100 ? -z - 1 / z : std::exp(-(z * z + log_two_pi) / 2 - log_probability);
      const double curvature = std::clamp(ratio * (ratio + z), min_relative_precision, 1.0);
      target_precision = 1 / (variance / curvature - cavity_variance);
      target_residual = cavity_mean - sign * ratio * std::sqrt(variance) / curvature;
      const double gradient_change =
          target_precision * (target_residual - cavity_mean) /
              (1 + target_precision * cavity_variance) -
          precision * (residual - cavity_mean) / (1 + precision * cavity_variance);
      const double curvature_change = curvature - variance / (cavity_variance + 1 / precision);
      return variance * gradient_change * gradient_change + curvature_change * curvature_change;
    }

    // Moves the natural parameters by the fraction `step` towards the targets.
    void update(double step, double& residual) {
      const double weighted =
          std::lerp(precision * residual, target_precision * target_residual, step);
      precision = std::lerp(precision, target_precision, step);
      residual = weighted / precision;
    }
  };

  std::vector<Site> sites_;
};

}  // namespace artesian::detail
