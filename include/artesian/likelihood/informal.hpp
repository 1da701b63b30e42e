#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/concepts/likelihood.hpp>

// The informal measures of GLUE. Their `log_density` is the logarithm of a weight, and not of a
// probability density. Each observation group is measured on its own, and the groups' weights
// multiply: their units do not matter, and a group with no weight rejects the run.

namespace artesian {

/// The constructor argument of `InverseErrorVariance`, `NashSutcliffe` and `KlingGupta`.
struct MeasureOptions {
  double shape = 1;  ///< The weight is the measure to this power. Higher favours the best runs.
};

namespace detail {

/// Sums over one group. `origin` is subtracted from the values, to limit cancellation.
struct GroupSums {
  double origin = 0;
  double count = 0;
  double observed = 0;
  double modelled = 0;
  double observed_squares = 0;
  double modelled_squares = 0;
  double products = 0;
  double error_squares = 0;

  void add(double value, double output) {
    const double y = value - origin;
    const double f = output - origin;
    ++count;
    observed += y;
    modelled += f;
    observed_squares += y * y;
    modelled_squares += f * f;
    products += y * f;
    error_squares += (output - value) * (output - value);
  }

  double observed_mean() const { return origin + observed / count; }
  double observed_scatter() const { return observed_squares - observed * observed / count; }
};

struct InverseMse {
  static void check(const GroupSums& /*sums*/, const std::string& /*subject*/) {}

  // A perfect fit is the best run, and must not overflow.
  static double evaluate(const GroupSums& sums) {
    return 1 / std::max(sums.error_squares / sums.count, std::numeric_limits<double>::min());
  }
};

struct Nse {
  ARTESIAN_DECL static void check(const GroupSums& sums, const std::string& subject);

  static double evaluate(const GroupSums& sums) {
    return 1 - sums.error_squares / sums.observed_scatter();
  }
};

struct Kge {
  ARTESIAN_DECL static void check(const GroupSums& sums, const std::string& subject);

  static double evaluate(const GroupSums& sums) {
    const double scatter = sums.modelled_squares - sums.modelled * sums.modelled / sums.count;
    if (scatter <= 0) return 0;  // The sd ratio is zero, so KGE is at most zero.
    const double sd_ratio = std::sqrt(scatter / sums.observed_scatter());
    const double correlation = (sums.products - sums.observed * sums.modelled / sums.count) /
                               (sd_ratio * sums.observed_scatter());
    const double bias = (sums.modelled - sums.observed) / sums.count / sums.observed_mean();
    return 1 - std::hypot(correlation - 1, sd_ratio - 1, bias);
  }
};

/// Throws if a measure is undefined for the observed values, which `subject` names.
using MeasureCheck = void (*)(const GroupSums& sums, const std::string& subject);

/// Checks the fitted values, and returns for each group sums in which only `origin` is set.
ARTESIAN_DECL std::vector<GroupSums> make_initial_sums(const Binding& binding, MeasureCheck check);

/// The weight Π max(measure of a group, 0)^shape.
template <class Measure>
class InformalLikelihood {
 public:
  struct Bound {
    double shape;
    std::vector<GroupSums> initial_sums;  // For each group.

    static bool informal() { return true; }

    double log_density(const Vector& /*values*/, std::span<const Reading> rows,
                       std::span<const double> outputs) const {
      std::vector<GroupSums> groups = initial_sums;
      for (std::size_t i = 0; i < rows.size();) {
        const Index group = rows[i].group;
        GroupSums sums = at(groups, group);  // A copy stays in registers.
        for (; i < rows.size() && rows[i].group == group; ++i) sums.add(rows[i].value, outputs[i]);
        at(groups, group) = sums;
      }
      double sum = 0;
      for (const GroupSums& sums : groups) {
        if (sums.count > 0) sum += std::log(std::max(Measure::evaluate(sums), 0.0));
      }
      return shape * sum;
    }
  };

  InformalLikelihood() = default;

  explicit InformalLikelihood(const MeasureOptions& options) : shape_{options.shape} {
    check_positive("shape", shape_);
  }

  Bound bind(Binding& binding) const {
    return {shape_, make_initial_sums(binding, &Measure::check)};
  }

 private:
  double shape_ = 1;
};

}  // namespace detail

/// An informal likelihood for GLUE. The weight is MSE^-shape, with MSE the mean squared residual.
/// It takes `MeasureOptions`.
using InverseErrorVariance = detail::InformalLikelihood<detail::InverseMse>;

/// An informal likelihood for GLUE. The weight is max(NSE, 0)^shape, with NSE the Nash-Sutcliffe
/// efficiency. It takes `MeasureOptions`.
using NashSutcliffe = detail::InformalLikelihood<detail::Nse>;

/// An informal likelihood for GLUE. The weight is max(KGE, 0)^shape, with KGE the Kling-Gupta
/// efficiency. It takes `MeasureOptions`.
using KlingGupta = detail::InformalLikelihood<detail::Kge>;

/// The options of `LimitsOfAcceptability`. A row's limit is the sum of these three terms.
struct LimitOptions {
  double absolute = 0;             ///< In the observations' unit.
  double relative = 0;             ///< Times the size of the observed value.
  std::optional<double> sds = {};  ///< Times the row's sd. By default 2, if the others are zero.
};

/// The weight is 1 if every output lies within its limit of the observed value, and otherwise 0.
class LimitsOfAcceptability {
 public:
  /// The noise that `bind` returns, with the terms of `LimitOptions`.
  struct Bound {
    double absolute = 0;  ///< In the observations' unit.
    double relative = 0;  ///< Times the magnitude of the observed value.
    double sds = 2;       ///< Times the row's sd.

    /// The largest acceptable absolute residual of `row`.
    double compute_limit(const Reading& row) const {
      return absolute + relative * std::abs(row.value) + (sds > 0 ? sds * row.sd : 0);
    }

    /// 0 if every output is within its limit, and otherwise minus infinity.
    double log_density(const Vector& /*values*/, std::span<const Reading> rows,
                       std::span<const double> outputs) const {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (std::abs(outputs[i] - rows[i].value) > compute_limit(rows[i])) return -infinity;
      }
      return 0;
    }

    /// The sum of the squared excesses over the limits, each relative to its limit.
    double violation(const Vector& /*values*/, std::span<const Reading> rows,
                     std::span<const double> outputs) const {
      double sum = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double limit = compute_limit(rows[i]);
        const double excess = std::abs(outputs[i] - rows[i].value) - limit;
        if (excess > 0) sum += std::pow(limit > 0 ? excess / limit : excess, 2);
      }
      return sum;
    }
  };

  /// Sets each row's limit to twice its sd.
  LimitsOfAcceptability() = default;

  /// Throws if a term is negative or not finite.
  ARTESIAN_DECL explicit LimitsOfAcceptability(const LimitOptions& options);

  /// Returns the noise, which has no hyperparameters. Throws if a fitted row has no positive limit.
  ARTESIAN_DECL Bound bind(Binding& binding) const;

 private:
  Bound bound_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/informal.ipp>
#endif
