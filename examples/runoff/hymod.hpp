#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <artesian/core/parameters.hpp>

#include "forcing.hpp"

namespace runoff {

/// HYMOD (Boyle 2001; Wagener et al. 2001), in millimetres and days: a soil whose capacity has a
/// Pareto distribution, then three quick linear reservoirs in series beside one slow one. Threads
/// can share it.
class Hymod {
 public:
  explicit Hymod(Forcing forcing) : forcing_{std::move(forcing)} {}

  /// Without those of the snow, which follow them.
  static artesian::Parameters make_priors() {
    namespace art = artesian;
    art::Parameters priors{{"max_capacity", art::LogNormal{std::log(400), 1}},
                           {"capacity_shape", art::LogNormal{std::log(0.5), 1}},
                           {"quick_fraction", art::Uniform{0, 1}},
                           {"slow_rate", art::LogUniform{0.0005, 0.5}},
                           {"quick_rate", art::Uniform{0.05, 1}}};
    priors.require_ascending({"slow_rate", "quick_rate"});
    return priors;
  }

  void operator()(std::span<const double> theta, std::span<double> flows) const {
    const double max_capacity = theta[0];
    const double power = 1 + theta[1];
    const double quick_fraction = theta[2];
    const double slow_rate = theta[3];
    const double quick_rate = theta[4];
    const double max_storage = max_capacity / power;
    const std::vector<double> water = forcing_.compute_water(theta.subspan(5));
    double storage = max_storage / 2;
    double slow = forcing_.estimate_runoff() * (1 - quick_fraction) * (1 - slow_rate) / slow_rate;
    std::array<double, 3> quick{};
    for (std::size_t day = 0; day < water.size(); ++day) {
      double excess = 0;
      if (water[day] > 0) {
        const double deficit = std::pow(std::max(1 - storage / max_storage, 0.0), 1 / power);
        const double filled =
            max_storage * (1 - std::pow(std::max(deficit - water[day] / max_capacity, 0.0), power));
        excess = std::max(water[day] - (filled - storage), 0.0);
        storage = filled;
      }
      storage *= std::max(1 - forcing_.evaporation[day] / max_storage, 0.0);
      double flow = quick_fraction * excess;
      for (double& store : quick) flow = drain_store(store, flow, quick_rate);
      flow += drain_store(slow, (1 - quick_fraction) * excess, slow_rate);
      if (day >= forcing_.warm_up_days) flows[day - forcing_.warm_up_days] = flow;
    }
  }

 private:
  // Returns the day's outflow.
  static double drain_store(double& store, double inflow, double rate) {
    const double outflow = rate * (store + inflow);
    store += inflow - outflow;
    return outflow;
  }

  Forcing forcing_;
};

}  // namespace runoff
