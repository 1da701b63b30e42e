#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include "valley.hpp"

namespace example {

/// Synthetic field data for a `Valley`, and the true parameters.
struct ValleyTruth {
  artesian::Observations observations;
  std::vector<double> theta;
};

/// A smooth random field with this standard deviation and correlation length, as a sum of waves.
inline Pattern make_random_field(artesian::Random random, double sd, double scale) {
  constexpr int count = 64;
  std::vector<std::array<double, 3>> waves(count);
  for (auto& wave : waves) {
    wave = {random.normal() / scale, random.normal() / scale,
            random.uniform(0, 2 * std::numbers::pi)};
  }
  return [=](double x, double y) {
    double sum = 0;
    for (const auto& [along, across, phase] : waves)
      sum += std::cos(along * x + across * y + phase);
    return sd * std::sqrt(2.0 / count) * sum;
  };
}

/// Sixty wells, each read six times in the first three years and four times in the dry year, which
/// is held out; and the gains of both reaches every quarter.
inline std::vector<artesian::Observation> make_monitoring_plan(artesian::Random random) {
  std::vector<artesian::Observation> plan;
  const auto add = [&](const std::string& site, const char* group, double x, double y,
                       Index month) {
    plan.push_back({.name = site + "_m" + std::to_string(month),
                    .group = group,
                    .held_out = month >= Valley::first_dry_month,
                    .covariates = {{"x", x}, {"y", y}, {"month", static_cast<double>(month)}},
                    .labels = {{"site", site}}});
  };
  for (int well = 1; well <= 60; ++well) {
    const double x = Valley::length * random.uniform(0.03, 0.97);
    const double y = Valley::width * random.uniform(0.05, 0.95);
    const std::string site = "well" + std::to_string(well);
    for (Index half = 0; half < 6; ++half) add(site, "head", x, y, 1 + 6 * half + random.index(6));
    for (Index quarter = 12; quarter < 16; ++quarter)
      add(site, "head", x, y, 1 + 3 * quarter + random.index(3));
  }
  for (Index month = 3; month < Valley::first_dry_month; month += 3) {
    add("lower", "gain", 0, 0, month);
    add("upper", "gain", Valley::length, 0, month);
  }
  return plan;
}

/// The real valley differs from its model: conductivity varies inside the zones, irrigation adds
/// recharge in one area, and heads carry 5 cm of noise beyond their stated sd.
inline ValleyTruth make_valley_truth(ValleyOptions options, std::uint64_t seed) {
  artesian::Random random{seed, "truth"};
  std::vector<artesian::Observation> rows = make_monitoring_plan({seed, "wells"});
  artesian::Observations plan;
  for (const auto& row : rows) plan.add(row);

  ValleyTruth truth;
  for (Index zone = 0; zone < options.zones_along * options.zones_across; ++zone) {
    truth.theta.push_back(20 * std::exp(0.5 * random.normal()));
  }
  truth.theta.insert(truth.theta.end(), {1.5, 0.8, 0.15, 1.0});
  options.cells_across *= 2;
  options.conductivity = [field = make_random_field({seed, "conductivity"}, 0.8, 900)](
                             double x, double y) { return std::exp(field(x, y)); };
  options.recharge = [](double x, double y) {
    return 1 + 3 * std::exp(-std::pow(std::hypot(x - 8000, y - 3200) / 900, 2));
  };
  std::vector<double> exact(rows.size());
  Valley{options, plan}(truth.theta, exact);

  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_head = rows[i].group == "head";
    const double sd = is_head ? 0.02 : 500 + 0.15 * std::abs(exact[i]);
    rows[i].sd = sd;
    rows[i].value = exact[i] + std::hypot(sd, is_head ? 0.05 : 0) * random.normal();
    truth.observations.add(rows[i]);
  }
  return truth;
}

}  // namespace example
