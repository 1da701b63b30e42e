#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iomanip>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>

namespace artesian::detail::report {

/// The rows of one group at one location.
struct Site {
  std::string name = {};
  std::vector<Index> entry_indices = {};  ///< Indices into the list of rows, in axis order.
};

/// The locations and times of some rows of one group, as far as their table has them.
class GroupLayout {
 public:
  GroupLayout(const Observations& table, const std::vector<Index>& rows, Index group,
              const ReportOptions& options)
      : table_{&table}, rows_{&rows}, name_{at(table.groups(), group)} {
    for (Index i = 0; i < std::ssize(rows); ++i) {
      if (table.get_group_index(row(i)) == group) entry_indices_.push_back(i);
    }
    if (entry_indices_.empty()) return;
    x_ = find_column(options.x, {"x", "easting"}).value_or(Column{});
    y_ = find_column(options.y, {"y", "northing"}).value_or(Column{});
    time_ = find_column(options.time,
                        {"date", "datetime", "time", "t", "day", "week", "month", "year"});
    axis_column_ = time_;
    if (!axis_column_ && table.covariate_names().size() == 1)
      axis_column_ = find_column(table.covariate_names()[0], {});
    std::ranges::stable_sort(entry_indices_, {}, [this](Index i) { return position(i); });
    find_sites(options);
  }

  const std::string& name() const { return name_; }

  /// For a label on an axis.
  std::string get_quantity_label() const { return name_.empty() ? "value" : name_; }

  const std::vector<Index>& entry_indices() const { return entry_indices_; }
  const std::vector<Site>& sites() const { return sites_; }
  Index row(Index i) const { return at(*rows_, i); }

  bool has_time() const { return time_.has_value(); }

  /// Whether the axis is continuous, so that a line may join adjacent rows.
  bool is_continuous() const { return axis_column_.has_value(); }

  /// The time, or else the only numeric column, or else the one-based row index.
  double position(Index i) const {
    return axis_column_ ? at(axis_column_->cells, row(i)) : static_cast<double>(row(i) + 1);
  }

  Axis axis() const {
    if (!axis_column_) return {"row of the table", Scale::integer};
    const Index first = entry_indices_.front();
    const bool is_in_date_range =
        std::abs(position(first)) < 1e6 && std::abs(position(entry_indices_.back())) < 1e6;
    const bool is_date =
        is_in_date_range && (equals_ignore_case(axis_column_->name, "date") ||
                             equals_ignore_case(axis_column_->name, "datetime") ||
                             table_->name(row(first)).ends_with(format_date(position(first))));
    return is_date ? Axis{"date", Scale::date} : Axis{axis_column_->name};
  }

  bool has_coordinates() const { return !x_.cells.empty() && !y_.cells.empty(); }
  Point get_location(Index i) const { return {at(x_.cells, row(i)), at(y_.cells, row(i))}; }
  std::pair<Axis, Axis> make_map_axes() const { return {{x_.name}, {y_.name}}; }

 private:
  struct Column {
    std::string name;
    std::span<const double> cells;
  };

  // The `requested` column, or else the first of `default_names`, if it covers the whole group.
  std::optional<Column> find_column(const std::optional<std::string>& requested,
                                    std::initializer_list<const char*> default_names) const {
    for (const std::string& name :
         requested ? std::vector{*requested}
                   : std::vector<std::string>(default_names.begin(), default_names.end())) {
      if (!requested && !find_name(table_->covariate_names(), name)) continue;
      const auto cells = table_->covariate(name);
      if (std::ranges::none_of(entry_indices_,
                               [&](Index i) { return std::isnan(at(cells, row(i))); }))
        return Column{name, cells};
    }
    return std::nullopt;
  }

  void find_sites(const ReportOptions& options) {
    std::span<const std::string> labels;
    if (options.site || find_name(table_->label_names(), "site"))
      labels = table_->label(options.site.value_or("site"));
    std::map<std::string, std::size_t> site_indices;
    for (const Index i : entry_indices_) {
      std::string name = labels.empty() ? "" : at(labels, row(i));
      if (name.empty() && has_coordinates())
        name = concat(std::setprecision(9), "at ", get_location(i).x, ", ", get_location(i).y);
      const auto [iterator, is_new] = site_indices.emplace(name, sites_.size());
      if (is_new) sites_.push_back({name});
      sites_[iterator->second].entry_indices.push_back(i);
    }
    std::ranges::stable_sort(sites_, {},
                             [](const Site& site) { return std::ranges::min(site.entry_indices); });
  }

  const Observations* table_;
  const std::vector<Index>* rows_;
  std::string name_;
  std::vector<Index> entry_indices_;
  Column x_;
  Column y_;
  std::optional<Column> time_;
  std::optional<Column> axis_column_;
  std::vector<Site> sites_;
};

/// For each group that has any of `rows`, which must outlive the result.
inline std::vector<GroupLayout> make_layouts(const Observations& table,
                                             const std::vector<Index>& rows,
                                             const ReportOptions& options) {
  std::vector<GroupLayout> result;
  for (Index group = 0; group < std::ssize(table.groups()); ++group) {
    GroupLayout layout{table, rows, group, options};
    if (!layout.entry_indices().empty()) result.push_back(std::move(layout));
  }
  return result;
}

/// A calibration's forecast, arranged for plotting.
struct ForecastView {
  const Entry* entry;
  const Forecast* forecast;
  std::vector<GroupLayout> groups;
  std::vector<Interval> band = forecast->interval(0.95);
  std::vector<VarianceShares> variance_fractions = forecast->variance_decomposition();

  double observed(Index i) const { return forecast->table().value(at(forecast->rows(), i)); }
};

using ForecastViews = std::vector<ForecastView>;

inline ForecastViews make_forecast_views(const Entries& entries, const ReportOptions& options) {
  ForecastViews views;
  for (const Entry& entry : entries) {
    if (const Forecast* forecast = entry.forecast())
      views.push_back(
          {&entry, forecast, make_layouts(forecast->table(), forecast->rows(), options)});
  }
  return views;
}

/// Groups parts by panel, and keeps the panels in order of first appearance.
template <class Part>
class PanelGrouper {
 public:
  void add(const std::string& group, const std::string& site, Part part) {
    const auto [iterator, is_new] = panel_indices_.emplace(std::pair{group, site}, panels_.size());
    if (is_new) panels_.emplace_back();
    panels_[iterator->second].push_back(std::move(part));
  }

  std::vector<std::vector<Part>>& panels() { return panels_; }

 private:
  std::map<std::pair<std::string, std::string>, std::size_t> panel_indices_;
  std::vector<std::vector<Part>> panels_;
};

}  // namespace artesian::detail::report
