#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/model/pest/control_options.hpp>
#include <artesian/model/pest/coordinates.hpp>
#include <artesian/model/pest/covariance_blocks.hpp>
#include <artesian/model/pest/option_files.hpp>

namespace artesian::detail {

/// The observations and then the weighted prior information of a checked control file, as rows.
///
/// Observations that `obscov` correlates are not fitted themselves. Further rows hold their
/// whitened combinations, whose errors are independent, so that every likelihood and sampler
/// applies.
class PestObservationRows {
 public:
  /// Adds to `control.notes`. `regularisation` is that of `PestOptions`.
  PestObservationRows(PestControl& control, std::optional<double> regularisation,
                      const PestCoordinates& coordinates) {
    const std::string mode = to_lower(control.option("pestmode"));
    const bool has_relative_weights = mode.starts_with("regul");
    regularisation_ = regularisation.value_or(has_relative_weights ? 0 : 1);
    check_option(regularisation_ >= 0 && regularisation_ < infinity, "regularisation",
                 regularisation_, "finite and not negative");
    if (has_relative_weights && !regularisation) {
      control.add_note(
          "The regularisation groups are not applied, since their weights are only relative. The "
          "priors replace them.");
    }
    for (const PestObservation& observation : apply_covariance(control)) {
      if (mode.starts_with("predict") && observation.group == "predict") {
        // PEST ignores its value, so the forecast must not be scored against it either.
        forecast_rows_.push_back(table_.size());
        add_row({.name = observation.name, .group = observation.group, .sd = observation.sd},
                control, coordinates);
      } else {
        add_row(observation, control, coordinates);
      }
    }
    add_equations(control, coordinates);
    add_whitened_rows(control, coordinates);
    add_named_forecasts(control);
  }

  const Observations& table() const { return table_; }
  double weight(Index row) const { return at(weights_, row); }
  const std::vector<Index>& forecast_rows() const { return forecast_rows_; }
  bool has_equations() const { return !equations_.empty(); }

  /// Sets the whitened rows of `outputs`, from its observations.
  void whiten(std::span<double> outputs) const {
    for (std::size_t row = first_equation_row_ + equations_.size();
         const auto& [indices, factor] : correlated_blocks_) {
      Vector block(std::ssize(indices));
      for (Index k = 0; const Index i : indices) block[k++] = at(outputs, i) / sds_[i];
      factor->solve(block);
      for (const double x : block) outputs[row++] = x;
    }
  }

  /// Sets the rows of prior information, from the unscaled `values` of all `parameters`.
  void evaluate_equations(std::span<const PestParameter> parameters, std::span<const double> values,
                          std::span<double> outputs) const {
    for (std::size_t row = first_equation_row_; const auto& terms : equations_) {
      double& sum = outputs[row++] = 0;
      for (const auto& [factor, i] : terms) sum += factor * parameters[i].transformed(values[i]);
    }
  }

 private:
  struct Term {
    double factor;
    std::size_t parameter_index;
  };

  double get_weight_factor(const PestObservation& entry) const {
    return entry.group.starts_with("regul") ? regularisation_ : 1;
  }

  // The observations, with the sds of `obscov`. Correlated ones lose their weights and values.
  std::vector<PestObservation> apply_covariance(PestControl& control) {
    std::vector<PestObservation> entries = control.observations;
    std::vector<std::string> names = get_entry_names(entries);
    auto matrix = read_option_matrix(
        control, observation_covariance_options, names,
        "the noise is independent, with sds from the weights or standard_deviation");
    if (!matrix) return entries;
    const std::string source = matrix->source;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (entries[i].weight == 0) names[i] = "\n";  // No file has this name.
    }
    CovarianceBlocks covariance{std::move(*matrix), names};
    sds_ = std::move(covariance.sds);
    correlated_blocks_ = std::move(covariance.blocks);
    std::vector<std::string> missing;
    for (Index i = 0; PestObservation & entry : entries) {
      if (!std::isnan(sds_[i])) entry.sd = sds_[i];
      if (std::isnan(sds_[i++]) && entry.weight > 0) missing.push_back(entry.name);
    }
    if (!missing.empty())
      fail(source, " lacks ", missing.size(),
           " weighted observations: ", format_quoted_list(missing, 5));
    for (const CovarianceBlocks::Block& block : correlated_blocks_) {
      for (const Index i : block.indices) {
        PestObservation& entry = at(entries, i);
        Observation row{.value = entry.value};
        set_limits(entry, row, control);
        if (row.at_least || row.at_most)
          throw_entry_error(entry, "is an inequality, so ", source, " may not correlate it");
        entry.weight = 0;
        entry.value.reset();
      }
    }
    return entries;
  }

  void add_whitened_rows(PestControl& control, const PestCoordinates& coordinates) {
    std::vector<double> values(to_size(table_.size()));
    for (const CovarianceBlocks::Block& block : correlated_blocks_) {
      for (const Index i : block.indices)
        at(values, i) = at(control.observations, i).value.value_or(0);
      values.resize(values.size() + block.indices.size());
    }
    whiten(values);
    for (const CovarianceBlocks::Block& block : correlated_blocks_) {
      for (const Index i : block.indices) {
        const PestObservation& entry = at(control.observations, i);
        add_row({entry.name + ".whitened", at(values, table_.size()), 1, entry.group + ".whitened"},
                control, coordinates);
      }
    }
  }

  void add_row(const PestObservation& entry, PestControl& control,
               const PestCoordinates& coordinates) {
    const double factor = get_weight_factor(entry);
    const double weight = weights_.emplace_back(entry.weight * factor);
    const std::optional<double> sd = entry.sd > 0.0 ? entry.sd : std::nullopt;
    Observation row{.name = entry.name,
                    .value = entry.value,
                    .sd = weight > 0 ? sd.value_or(1 / entry.weight) / factor : sd,
                    .group = entry.group,
                    .held_out = weight == 0};
    set_limits(entry, row, control);
    coordinates.join(row);
    table_.add(row);
  }

  // The prefixes are those of PEST++. In ">@" and "<@", the limit is on the left of the sign.
  static void set_limits(const PestObservation& entry, Observation& row, PestControl& control) {
    const bool is_upper_limit = matches_any("l_* less* >@*", entry.group);
    const bool is_lower_limit = matches_any("g_* greater* <@*", entry.group);
    const bool has_columns = entry.greater_than || entry.less_than;
    if ((is_upper_limit || is_lower_limit) && entry.value) {
      (is_upper_limit ? row.at_most : row.at_least) = entry.value;
      if (has_columns && !row.held_out) {
        control.add_note("The columns greater_than and less_than are not applied in group " +
                         excerpt(entry.group) + ": its name makes each value the limit.");
      }
    } else if (has_columns &&
               entry.greater_than.value_or(-infinity) <= entry.less_than.value_or(infinity)) {
      row.at_least = entry.greater_than;
      row.at_most = entry.less_than;
      if (!row.value && !row.held_out) row.value = row.at_least ? row.at_least : row.at_most;
    }
  }

  void add_equations(PestControl& control, const PestCoordinates& coordinates) {
    first_equation_row_ = to_size(table_.size());
    const NameIndex index = index_names(control.parameters);
    for (const PestEquation& equation : control.equations) {
      if (equation.weight * get_weight_factor(equation) == 0) continue;
      add_row(equation, control, coordinates);
      std::vector<Term>& terms = equations_.emplace_back();
      for (const auto& term : equation.terms) {
        terms.push_back({term.factor, index.at(term.parameter)});
      }
    }
  }

  // The option is a list of names, or the path of a file that holds one.
  static std::string read_forecast_list(const PestControl& control, const std::string& option) {
    if (option.empty()) return option;
    const std::filesystem::path path = resolve_case_path(control, option);
    std::error_code ignored;  // A long list is not a valid path.
    return is_regular_file(path, ignored) ? read_pest_file(path) : option;
  }

  void add_named_forecasts(PestControl& control) {
    NameIndex rows;
    for (const std::string& name : table_.names()) rows.emplace(name, rows.size());
    for (const std::string key : {"forecasts", "predictions"}) {
      std::string list = to_lower(control.option(key));
      if (!rows.contains(list)) list = to_lower(read_forecast_list(control, control.option(key)));
      std::ranges::replace(list, ',', ' ');
      std::vector<std::string> unknown_names;
      for (LineReader lines{list, key}; lines.read_next();) {
        for (std::string_view words = strip_comment(lines.line()); !words.empty();) {
          const std::string name{take_word(words)};
          if (const auto found = rows.find(name); found != rows.end()) {
            forecast_rows_.push_back(static_cast<Index>(found->second));
          } else {
            unknown_names.push_back(name);
          }
        }
      }
      if (unknown_names.empty()) continue;
      control.add_note("The option " + key + " is not applied to names without an observation: " +
                       format_quoted_list(unknown_names) + '.');
    }
    std::ranges::sort(forecast_rows_);
    forecast_rows_.erase(std::ranges::unique(forecast_rows_).begin(), forecast_rows_.end());
  }

  double regularisation_ = 1;
  Observations table_;
  std::vector<double> weights_;
  std::vector<std::vector<Term>> equations_;
  std::size_t first_equation_row_ = 0;
  Vector sds_;  // From obscov.
  std::vector<CovarianceBlocks::Block> correlated_blocks_;
  std::vector<Index> forecast_rows_;
};

}  // namespace artesian::detail
