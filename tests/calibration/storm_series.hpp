#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/support/random.hpp>

/// The model is an offset plus a gain times a series of storms that recede. The truth has the
/// offset 0, the gain 1, and autoregressive errors. If it `is_delayed`, it follows the model by a
/// day, so the model is wrong in every change.
struct StormSeries {
  artesian::Parameters parameters{{"offset", artesian::Normal{0, 3}},
                                  {"gain", artesian::Normal{1, 1}}};
  std::vector<double> response = {};
  artesian::Observations table = {};

  StormSeries(int fitted_count, bool is_delayed, double correlation, std::uint64_t seed) {
    artesian::Random random{seed, "storms"};
    double storage = 0;
    double error = random.normal();
    for (int day = 0; day < fitted_count * 3 / 2; ++day) {
      const double previous = storage;
      response.push_back(storage = 0.95 * storage + 0.3 * random.normal());
      error = correlation * error + std::sqrt(1 - correlation * correlation) * random.normal();
      table.add({.value = (is_delayed ? previous : storage) + 0.1 * error,
                 .held_out = day >= fitted_count,
                 .covariates = {{"time", day}}});
    }
  }

  void operator()(std::span<const double> theta, std::span<double> outputs) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = theta[0] + theta[1] * response[i];
  }
};
