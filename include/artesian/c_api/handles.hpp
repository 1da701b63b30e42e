#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/c_api/boundary.hpp>
#include <artesian/c_api/columns.hpp>
#include <artesian/c_api/error_models.hpp>
#include <artesian/c_api/executors.hpp>
#include <artesian/c_api/fields.hpp>
#include <artesian/c_api/likelihoods.hpp>
#include <artesian/c_api/samplers.hpp>
#include <artesian/c_api/surrogates.hpp>
#include <artesian/calibration/calibration.hpp>
#include <artesian/support/clock.hpp>

namespace artesian::detail {

/// The settings of a study that a posterior needs for its forecasts.
struct ForecastPolicies {
  AnyErrorModel error_model;
  AnyLikelihood likelihood = AnyLikelihood::wrap(GaussianLikelihood{});
  ExecutorScope with_executor = decode_executor({.word = "Serial"});

  /// The result refers to this object. `AnyLikelihood` is no `Likelihood`, so its function replaces
  /// that of a placeholder.
  ErrorPolicies get_error_policies() const {
    ErrorPolicies policies{error_model, GaussianLikelihood{}};
    policies.bind_noise = likelihood.bind;
    return policies;
  }
};

}  // namespace artesian::detail

struct ArtesianStudy {
  artesian::Parameters parameters;
  std::vector<artesian::detail::FieldSlice> fields;
  artesian::detail::HostTable table;
  artesian::detail::ForecastPolicies policies;
  artesian::detail::AnySampler sampler = artesian::detail::AnySampler::wrap(artesian::DreamZs{});
  std::optional<artesian::detail::AnySurrogate> surrogate;
  std::vector<double> costs;  // For each level; empty for one level of undeclared cost.
  bool is_stochastic = false;
  artesian::RunOptions options;

  int get_level_count() const { return std::max(static_cast<int>(costs.size()), 1); }
};

struct ArtesianCalibration {
  artesian::Calibration calibration;
  artesian::detail::ForecastPolicies policies;
  artesian::Index parameter_count;
  artesian::Index row_count;
  artesian::Index told_count = 0;
  artesian::Index failure_count = 0;
  artesian::detail::Clock::time_point start_time = artesian::detail::Clock::now();
};

struct ArtesianPosterior {
  artesian::Posterior posterior;
  artesian::detail::ForecastPolicies policies;
  // Computed on first use, since a forecast or an export needs neither.
  mutable std::optional<artesian::Summary> summary = {};
  mutable std::string summary_text = {};

  const artesian::Summary& get_summary() const {
    if (!summary) summary = posterior.summary();
    return *summary;
  }

  const std::string& get_summary_text() const {
    if (summary_text.empty()) summary_text = artesian::detail::concat(get_summary());
    return summary_text;
  }
};

struct ArtesianForecast {
  artesian::Forecast forecast;
};
