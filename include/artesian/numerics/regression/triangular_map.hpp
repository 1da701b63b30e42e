#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// A triangular transport map (Parno and Marzouk 2018) from a distribution to roughly independent
/// standard normal variates. In a fixed order, each coordinate is shifted and scaled by polynomials
/// of the earlier ones, so the map is invertible whatever their coefficients.
struct TriangularMap {
  /// coefficient × (the coordinate at `rank` in the order)^power.
  struct Term {
    Index rank = 0;
    Index power = 0;
    double coefficient = 0;

    double evaluate(double x) const {
      double product = coefficient;
      for (Index i = 0; i < power; ++i) product *= x;
      return product;
    }

    void serialize(StateArchive& archive) {
      archive("rank", rank);
      archive("power", power);
      archive("coefficient", coefficient);
    }
  };

  /// Of one standardized coordinate, given the earlier ones.
  struct Conditional {
    Index axis = 0;
    double centre = 0;  ///< With the next, standardizes the coordinate.
    double scale = 1;
    double intercept = 0;
    Vector slopes = {};
    std::vector<Term> mean_terms = {};
    double log_sd = 0;
    std::vector<Term> log_sd_terms = {};

    double compute_mean(const Vector& standardized) const {
      return intercept + dot(slopes, standardized.head(slopes.size())) +
             sum_terms(mean_terms, standardized);
    }

    double compute_log_sd(const Vector& standardized) const {
      constexpr double max_change = 20;  // Extrapolation must not overflow.
      return log_sd + std::clamp(sum_terms(log_sd_terms, standardized), -max_change, max_change);
    }

    void serialize(StateArchive& archive) {
      archive("axis", axis);
      archive("centre", centre);
      archive("scale", scale);
      archive("intercept", intercept);
      archive("slopes", slopes);
      archive("mean_terms", mean_terms);
      archive("log_sd", log_sd);
      archive("log_sd_terms", log_sd_terms);
    }
  };

  std::vector<Conditional> conditionals = {};

  bool is_empty() const { return conditionals.empty(); }

  bool is_nonlinear() const {
    return std::ranges::any_of(conditionals, [](const Conditional& conditional) {
      return !conditional.mean_terms.empty() || !conditional.log_sd_terms.empty();
    });
  }

  /// Sets `variates`, and returns log |∂point / ∂variates| up to a constant.
  double to_variates(const Vector& point, Vector& variates) const {
    Vector standardized(point.size());
    variates.resize(point.size());
    double log_jacobian = 0;
    for (Index rank = 0; const Conditional& conditional : conditionals) {
      const double log_sd = conditional.compute_log_sd(standardized);
      standardized[rank] = (point[conditional.axis] - conditional.centre) / conditional.scale;
      variates[rank] =
          (standardized[rank] - conditional.compute_mean(standardized)) * std::exp(-log_sd);
      log_jacobian += log_sd;
      ++rank;
    }
    return log_jacobian;
  }

  /// The inverse, which returns the same Jacobian.
  double to_point(const Vector& variates, Vector& point) const {
    Vector standardized(variates.size());
    point.resize(variates.size());
    double log_jacobian = 0;
    for (Index rank = 0; const Conditional& conditional : conditionals) {
      const double log_sd = conditional.compute_log_sd(standardized);
      standardized[rank] =
          conditional.compute_mean(standardized) + std::exp(log_sd) * variates[rank];
      point[conditional.axis] = conditional.centre + conditional.scale * standardized[rank++];
      log_jacobian += log_sd;
    }
    return log_jacobian;
  }

  void serialize(StateArchive& archive) { archive("conditionals", conditionals); }

 private:
  static double sum_terms(const std::vector<Term>& terms, const Vector& standardized) {
    double sum = 0;
    for (const Term& term : terms) sum += term.evaluate(standardized[term.rank]);
    return sum;
  }
};

}  // namespace artesian::detail
