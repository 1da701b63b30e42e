#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/name_set.hpp>
#include <artesian/support/text.hpp>

namespace artesian {

/// The side of its `value` on which a censored measurement lies.
enum class Censoring : std::uint8_t {
  none,   ///< Not censored.
  below,  ///< The measurement is below `value`, such as a detection limit.
  above   ///< The measurement is above `value`.
};

/// One output of the model, with its observed value and metadata.
struct Observation {
  std::string name = {};             ///< By default the row's number, from 1.
  std::optional<double> value = {};  ///< Without a value, the row is only forecast.
  std::optional<double> sd = {};     ///< Of the measurement, if known.
  std::string group = {};            ///< Rows of a group share a noise level and an error model.
  bool held_out = false;             ///< The value scores the forecast but is not fitted.
  std::map<std::string, double> covariates = {};   ///< Numeric columns, such as GP inputs.
  std::map<std::string, std::string> labels = {};  ///< Text columns, such as a site name.
  /// A lower limit on the output. Either limit makes the row an inequality. Its residual is then
  /// the distance by which the output lies outside the limits, and zero between them.
  std::optional<double> at_least = {};
  std::optional<double> at_most = {};  ///< An upper limit on the output; see `at_least`.
  /// If set, the measurement, noise included, is known only to lie beyond `value`: below a
  /// detection limit, for example.
  Censoring censoring = Censoring::none;
};

/// The table that a model fills, with one output for each fitted, held-out or forecast row.
///
/// Names of groups and columns match in any letter case. Missing numbers read as NaN.
class Observations {
 public:
  /// An empty table.
  Observations() = default;

  /// Calls `add` for each of `rows`.
  ARTESIAN_DECL Observations(std::initializer_list<Observation> rows);

  /// Copies share their columns until a row is added.
  Observations(const Observations&) = default;

  /// Shares the columns, as the copy constructor does.
  Observations& operator=(const Observations&) = default;

  /// Leaves `other` empty.
  Observations(Observations&& other) noexcept { *this = std::move(other); }

  /// Swaps the two tables.
  Observations& operator=(Observations&& other) noexcept {
    data_.swap(other.data_);
    fitted_.swap(other.fitted_);
    return *this;
  }

  /// Appends a row. Throws if it is invalid or its name is taken, and then changes nothing.
  ARTESIAN_DECL void add(const Observation& row);

  /// Allocates memory for `row_count` rows, which makes `add` faster.
  ARTESIAN_DECL void reserve(Index row_count);

  /// Adds or replaces a numeric column. `values` has an entry for each row, finite or NaN.
  ARTESIAN_DECL void set_covariate(const std::string& name, std::vector<double> values);

  /// Adds or replaces a text column. `texts` has an entry for each row.
  ARTESIAN_DECL void set_label(const std::string& name, std::vector<std::string> texts);

  /// The row as `add` takes it.
  ARTESIAN_DECL Observation get_row(Index index) const;

  /// The number of rows.
  Index size() const { return std::ssize(data_->names); }

  /// The names of all rows.
  const std::vector<std::string>& names() const { return data_->names; }

  /// The row's name; by default its number, from 1.
  const std::string& name(Index row) const { return detail::at(data_->names, row); }

  /// The observed value, or NaN.
  double value(Index row) const { return detail::at(data_->values, row); }

  /// The standard deviation of the measurement, or NaN.
  double sd(Index row) const { return detail::at(data_->sds, row); }

  /// Whether the row enters the likelihood.
  bool fitted(Index row) const { return detail::at(fitted_, row); }

  /// False for a row whose name is the default, its number.
  bool has_name(Index row) const { return name(row) != std::to_string(row + 1); }

  /// The row's lower limit, or minus infinity.
  double at_least(Index row) const { return detail::at(data_->lower_limits, row); }

  /// The row's upper limit, or infinity.
  double at_most(Index row) const { return detail::at(data_->upper_limits, row); }

  /// Whether the row has either limit.
  bool is_inequality(Index row) const {
    return at_least(row) > -infinity || at_most(row) < infinity;
  }

  /// The side of `value(row)` on which a censored measurement lies.
  Censoring censoring(Index row) const { return detail::at(data_->censorings, row); }

  /// Whether `censoring(row)` is not `Censoring::none`.
  bool is_censored(Index row) const { return censoring(row) != Censoring::none; }

  /// Whether the row has a value against which a forecast can be scored.
  bool is_measurement(Index row) const {
    return !std::isnan(value(row)) && !is_inequality(row) && !is_censored(row);
  }

  /// The observed value minus `output`; for an inequality or a censored row, the nearest allowed
  /// value minus `output`.
  double residual(Index row, double output) const {
    if (censoring(row) == Censoring::below) return std::min(value(row) - output, 0.0);
    if (censoring(row) == Censoring::above) return std::max(value(row) - output, 0.0);
    return (is_inequality(row) ? std::clamp(output, at_least(row), at_most(row)) : value(row)) -
           output;
  }

  /// The names of the groups, in the order of their first rows.
  const std::vector<std::string>& groups() const { return data_->groups; }

  /// The index of the row's group in `groups()`.
  Index get_group_index(Index row) const { return detail::at(data_->group_indices, row); }

  /// The name of the row's group.
  const std::string& group_name(Index row) const {
    return detail::at(data_->groups, get_group_index(row));
  }

  /// The index of the group `name` in `groups()`. Throws if it is unknown.
  ARTESIAN_DECL Index group(std::string_view name) const;

  /// The names of the numeric columns.
  const std::vector<std::string>& covariate_names() const { return data_->covariates.names; }

  /// A numeric column, with an entry for each row. Throws if `name` is unknown.
  ARTESIAN_DECL std::span<const double> covariate(std::string_view name) const;

  /// The names of the text columns.
  const std::vector<std::string>& label_names() const { return data_->labels.names; }

  /// A text column, with an entry for each row. Throws if `name` is unknown.
  ARTESIAN_DECL std::span<const std::string> label(std::string_view name) const;

  /// The indices of the rows for which `predicate(row)` is true.
  template <std::predicate<Index> Predicate>
  std::vector<Index> rows(Predicate predicate) const {
    std::vector<Index> result;
    for (Index row = 0; row < size(); ++row) {
      if (predicate(row)) result.push_back(row);
    }
    return result;
  }

  /// The indices of the fitted rows, in ascending order.
  ARTESIAN_DECL std::vector<Index> fitted_rows() const;

  /// The indices of the fitted rows of one group, in ascending order.
  ARTESIAN_DECL std::vector<Index> fitted_rows(Index group) const;

  /// A table of the given rows. The groups keep their indices.
  ARTESIAN_DECL Observations subset(std::span<const Index> row_indices) const;

  /// Excludes a row's value from the fit.
  void hold_out(Index row) { detail::at(fitted_, row) = false; }

 private:
  template <class Cell>
  struct Columns {
    std::vector<std::string> names;
    std::vector<std::vector<Cell>> cells;

    void append(Index row, const std::map<std::string, Cell>& row_cells, const Cell& missing);
    void set(const std::string& name, std::vector<Cell> column);
  };

  struct Data {
    std::vector<std::string> names;
    detail::NameSet given_names;  // Those that are not the row's number.
    std::vector<double> values;
    std::vector<double> sds;
    std::vector<double> lower_limits;
    std::vector<double> upper_limits;
    std::vector<Censoring> censorings;
    std::vector<Index> group_indices;
    std::vector<std::string> groups;
    Columns<double> covariates;
    Columns<std::string> labels;
  };

  ARTESIAN_DECL Data& get_unshared_data();
  ARTESIAN_DECL void check_column_size(const std::string& name, std::size_t entry_count) const;
  ARTESIAN_DECL bool has_row_named(const std::string& row_name) const;

  std::shared_ptr<Data> data_ = std::make_shared<Data>();  // Copied on write.
  std::vector<bool> fitted_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/observations.ipp>
#endif
