#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <artesian/model/bmi/setup.hpp>
#include <artesian/support/checks.hpp>

namespace artesian::detail {

/// A validated `BmiSetup`, on the model's clock and indexed by variable. All workers share it.
struct BmiPlan {
  struct Assignment {
    Index parameter_index;
    std::optional<Index> element;
    bool is_multiplier;
  };

  struct Reading {
    Index row;
    Index variable_index;  ///< In `output_variables`.
    Index element;
    double time;
  };

  BmiSetup setup;
  std::vector<std::string> parameter_names;
  std::vector<std::string> parameter_variables;
  std::vector<std::vector<Assignment>> assignments;  ///< For each of `parameter_variables`.
  std::vector<std::string> output_variables;
  std::vector<Reading> readings;  ///< In order of time.

  explicit BmiPlan(BmiSetup given) : setup{std::move(given)} {
    check_finite("time_origin", setup.time_origin);
    check_positive("time_scale", setup.time_scale);
    if (setup.parameters.empty()) fail("BmiSetup::parameters is empty");
    if (setup.outputs.empty()) fail("BmiSetup::outputs is empty; see make_bmi_outputs");
    index_parameters();
    for (BmiForcing& forcing : setup.forcing) prepare_forcing(forcing);
    Indices variable_indices;
    for (Index row = 0; const auto& [variable, element, time] : setup.outputs) {
      if (!std::isfinite(time)) fail("BMI output ", row + 1, " has the time ", time);
      readings.push_back({row++, find_or_add(variable, output_variables, variable_indices), element,
                          to_model_time(time)});
    }
    std::ranges::stable_sort(readings, {}, &Reading::time);
  }

 private:
  using Indices = std::unordered_map<std::string, Index>;

  static Index find_or_add(const std::string& name, std::vector<std::string>& names,
                           Indices& indices) {
    const auto [entry, is_new] = indices.try_emplace(name, std::ssize(names));
    if (is_new) names.push_back(name);
    return entry->second;
  }

  double to_model_time(double time) const { return (time - setup.time_origin) * setup.time_scale; }

  void index_parameters() {
    Indices parameter_indices;
    Indices variable_indices;
    for (const auto& [name, variable, element, is_multiplier] : setup.parameters) {
      if (name.empty()) fail("a BmiParameter has no name");
      const Index parameter_index = find_or_add(name, parameter_names, parameter_indices);
      if (setup.write_config && variable.empty()) continue;
      const Index variable_index =
          find_or_add(variable.empty() ? name : variable, parameter_variables, variable_indices);
      assignments.resize(parameter_variables.size());
      at(assignments, variable_index).push_back({parameter_index, element, is_multiplier});
    }
  }

  void prepare_forcing(BmiForcing& forcing) const {
    auto& [variable, times, values] = forcing;
    const std::string subject = concat("the forcing '", variable, "'");
    if (times.empty() || values.empty() || values.size() % times.size() != 0)
      fail(subject, " has ", values.size(), " values for ", times.size(), " times");
    for (std::size_t i = 0; i < times.size(); ++i) {
      times[i] = to_model_time(times[i]);
      if (!std::isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1]))
        fail(subject, " needs finite, ascending times, but that of record ", i + 1, " is not");
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i]))
        fail(subject, " has ", values[i], " in record ", i / (values.size() / times.size()) + 1);
    }
  }
};

}  // namespace artesian::detail
