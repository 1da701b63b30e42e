#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "forcing.hpp"

namespace runoff {

/// The daily rainfall-runoff model of Perrin, Michel and Andréassian (2003), in millimetres and
/// days. It keeps no state, so threads can share it.
class Gr4j {
 public:
  explicit Gr4j(Forcing forcing) : forcing_{std::move(forcing)} {}

  /// `theta` holds the production store's capacity, the groundwater exchange, the routing store's
  /// capacity and the unit hydrograph's time base: X1 to X4. With snow, the melt rate in mm for
  /// each degree-day and the melt temperature follow.
  void operator()(std::span<const double> theta, std::span<double> flows) const {
    const double exchange = theta[1];
    const double capacity = theta[2];
    const double base = theta[3];
    std::vector<double> net_rain = forcing_.compute_water(theta.subspan(4));
    for (std::size_t day = 0; day < net_rain.size(); ++day)
      net_rain[day] -= forcing_.evaporation[day];
    const std::vector<double> water = run_production_store(net_rain, theta[0]);
    const std::vector<double> slow =
        apply_unit_hydrograph(water, 0.9, base, [](double t) { return std::pow(t, 2.5); });
    const std::vector<double> fast = apply_unit_hydrograph(water, 0.1, 2 * base, [](double t) {
      return t < 0.5 ? std::pow(2 * t, 2.5) / 2 : 1 - std::pow(2 - 2 * t, 2.5) / 2;
    });
    const double per_capacity = 1 / capacity;
    double level = 0.5;  // Of the routing store, as a fraction of its capacity.
    for (std::size_t day = 0; day < water.size(); ++day) {
      const double gain = exchange * level * level * level * std::sqrt(level);
      const double filled = std::max(level + (slow[day] + gain) * per_capacity, 0.0);
      level = drain_store(filled, 1);
      if (day >= forcing_.warm_up_days)
        flows[day - forcing_.warm_up_days] =
            (filled - level) * capacity + std::max(fast[day] + gain, 0.0);
    }
  }

 private:
  // A store's level after a day's outflow by a fifth-power law.
  static double drain_store(double level, double rate) {
    const double square = (rate * rate) * (level * level);
    return level / std::sqrt(std::sqrt(1 + square * square));
  }

  // The water that passes the production store on each day.
  static std::vector<double> run_production_store(const std::vector<double>& net_rain,
                                                  double capacity) {
    std::vector<double> water(net_rain.size());
    for (std::size_t day = 0; day < water.size(); ++day) {
      water[day] = 1 - 2 / (std::exp(2 * net_rain[day] / capacity) + 1);  // The hyperbolic tangent.
    }
    double level = 0.3;  // As a fraction of the capacity.
    for (std::size_t day = 0; day < water.size(); ++day) {
      const double t = water[day];
      const bool is_wet = net_rain[day] > 0;
      const double filled =
          is_wet ? (level + t) / (1 + level * t) : level * (1 + t) / (1 - (1 - level) * t);
      const double remaining = drain_store(filled, 4.0 / 9);
      water[day] =
          is_wet ? net_rain[day] + (level - remaining) * capacity : (filled - remaining) * capacity;
      level = remaining;
    }
    return water;
  }

  // Distributes `fraction` of the water over `days`. `s_curve` is cumulative, on [0, 1].
  template <class Curve>
  static std::vector<double> apply_unit_hydrograph(const std::vector<double>& water,
                                                   double fraction, double days, Curve s_curve) {
    std::vector<double> delayed(water.size());
    for (std::size_t lag = 0; static_cast<double>(lag) < days; ++lag) {
      const auto start = static_cast<double>(lag);
      const double ordinate =
          fraction * (s_curve(std::min((start + 1) / days, 1.0)) - s_curve(start / days));
      for (std::size_t day = lag; day < water.size(); ++day)
        delayed[day] += ordinate * water[day - lag];
    }
    return delayed;
  }

  Forcing forcing_;
};

}  // namespace runoff
