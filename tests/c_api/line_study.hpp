#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <artesian/c_api.h>
#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>

#include "test_support.hpp"

namespace c_interface_test {

template <class Handle>
using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

inline constexpr std::int64_t row_count = 24;

inline void require_ok(int status) {
  REQUIRE_MESSAGE(status == ARTESIAN_OK, std::string{artesian_get_last_error()});
}

inline void check_status(int status, int expected, const std::string& words) {
  CHECK(status == expected);
  const std::string message = artesian_get_last_error();
  CHECK_MESSAGE(message.find(words) != std::string::npos, "'", words, "' is not in: ", message);
}

/// A line, with a bias on the coarse one of two levels.
inline int run_line(const double* theta, std::int64_t /*parameter_count*/, double* outputs,
                    std::int64_t output_count, int level, int /*worker*/, void* level_count) {
  const bool is_coarse = level_count != nullptr && level == 0;
  for (int i = 0; i < output_count; ++i)
    outputs[i] = std::fma(theta[1], i, theta[0]) + (is_coarse ? 0.1 : 0);
  return 0;
}

struct Line {
  bool is_coarse = false;

  void operator()(std::span<const double> theta, std::span<double> outputs) const {
    int level_count = 2;
    run_line(theta.data(), 2, outputs.data(), std::ssize(outputs), 0, 0,
             is_coarse ? &level_count : nullptr);
  }
};

/// The same problem in both interfaces.
struct Study {
  art::Parameters parameters{{"intercept", art::Truncated{art::Normal{4, 2}, 1, art::infinity}},
                             {"slope", art::LogUniform{0.05, 5}}};
  art::Observations table;
  Owner<ArtesianStudy> owner{nullptr, artesian_destroy_study};
  ArtesianStudy* handle = nullptr;

  Study() {
    art::Random random{3, "line"};
    std::vector<double> values;
    std::vector<double> days;
    std::vector<double> held_out;
    std::vector<const char*> groups;
    for (int i = 0; i < row_count; ++i) {
      values.push_back(5 + 0.5 * i + 0.3 * random.normal());
      days.push_back(i);
      held_out.push_back(i >= 20 ? 1 : 0);
      groups.push_back(i % 2 == 0 ? "head" : "flow");
      table.add({.value = values.back(),
                 .sd = 0.3,
                 .group = groups.back(),
                 .held_out = i >= 20,
                 .covariates = {{"day", days.back()}}});
    }
    require_ok(artesian_create_study(&handle));
    owner.reset(handle);
    require_ok(artesian_add_parameter(handle, "intercept", "Normal",
                                      std::vector{4., 2., 1., art::infinity}.data(), 4));
    require_ok(
        artesian_add_parameter(handle, "slope", "loguniform", std::vector{0.05, 5.}.data(), 2));
    require_ok(artesian_set_observations(handle, values.data(), row_count));
    require_ok(artesian_set_column(handle, "sd", std::vector(row_count, 0.3).data(), row_count));
    require_ok(artesian_set_column(handle, "day", days.data(), row_count));
    require_ok(artesian_set_column(handle, "held_out", held_out.data(), row_count));
    require_ok(artesian_set_text_column(handle, "group", groups.data(), row_count));
    require_ok(artesian_set_seed(handle, 7));
  }

  Owner<ArtesianPosterior> calibrate(void* level_count = nullptr) const {
    ArtesianPosterior* posterior = nullptr;
    require_ok(artesian_calibrate(handle, run_line, level_count, &posterior));
    return {posterior, artesian_destroy_posterior};
  }
};

inline std::vector<double> get_draws(const ArtesianPosterior* posterior) {
  ArtesianSummary summary{};
  require_ok(artesian_get_summary(posterior, &summary));
  std::vector<double> draws(
      static_cast<std::size_t>(summary.chain_count * summary.draw_count * summary.parameter_count));
  require_ok(artesian_get_draws(posterior, draws.data(), std::ssize(draws)));
  return draws;
}

}  // namespace c_interface_test
