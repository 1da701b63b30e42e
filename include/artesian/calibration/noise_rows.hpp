#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/bound_noise.hpp>

namespace artesian::detail {

/// The readings and outputs of some rows of a table, with the times and transforms that a noise
/// requires. The Gaussian rows come first.
class NoiseRows {
 public:
  /// The Gaussian rows keep their order. Group indices are those of `fitted_table`. The readings
  /// point to `table`.
  NoiseRows(const BoundNoise& noise, const Observations& table, const std::vector<Index>& rows,
            const Observations& fitted_table) {
    const std::vector<Reading> source = make_readings(noise, table, rows, fitted_table);
    for (const bool is_gaussian : {true, false}) {
      gaussian_count_ = std::ssize(source_indices_);
      for (Index i = 0; i < std::ssize(rows); ++i) {
        if (noise.is_gaussian(at(source, i).group) == is_gaussian) source_indices_.push_back(i);
      }
    }
    if (noise.has_time()) {
      std::stable_sort(source_indices_.begin() + gaussian_count_, source_indices_.end(),
                       [&](Index a, Index b) {
                         const Reading& first = at(source, a);
                         const Reading& second = at(source, b);
                         return first.group == second.group ? first.time < second.time
                                                            : first.group < second.group;
                       });
    }
    for (const Index index : source_indices_) {
      rows_.push_back(at(rows, index));
      readings_.push_back(at(source, index));
      censorings_.push_back(table.censoring(rows_.back()));
      untransformed_sds_.push_back(readings_.back().sd);
    }
    simulated_.resize(size());
    if (noise.has_transform()) find_groups(std::ssize(fitted_table.groups()));
  }

  Index size() const { return std::ssize(rows_); }
  Index gaussian_count() const { return gaussian_count_; }

  /// Each row's index in the table, and in the constructor's `rows`.
  const std::vector<Index>& rows() const { return rows_; }
  const std::vector<Index>& source_indices() const { return source_indices_; }

  /// Takes the model's outputs for the whole table. An output outside its transform's domain
  /// is raised to the floor if `clamp` is set, and otherwise makes the result false.
  bool update(const BoundNoise& noise, const Vector& values, const Vector& outputs, bool clamp) {
    for (Index i = 0; i < size(); ++i) simulated_[i] = outputs[at(rows_, i)];
    for (Group& group : groups_) {
      const std::optional<Transform> transform = noise.get_transform(values, group.index);
      if (!transform) continue;
      if (transform != group.transform) transform_observed(group, *transform);
      if (!transform_simulated(group, *transform, clamp)) return false;
    }
    return true;
  }

  /// Sets the sd of the row at index `k`, in the table's units. It takes effect at the next
  /// `update`.
  void set_sd(Index k, double sd) { at(readings_, k).sd = at(untransformed_sds_, k) = sd; }

  Censoring censoring(Index k) const { return at(censorings_, k); }
  const std::vector<Reading>& readings() const { return readings_; }
  const Vector& simulated() const { return simulated_; }
  std::span<const Reading> non_gaussian_readings() const {
    return std::span{readings_}.subspan(to_size(gaussian_count_));
  }
  std::span<const double> non_gaussian_simulated() const {
    return as_span(simulated_).subspan(to_size(gaussian_count_));
  }

  /// Of the transforms, at the simulated values. Empty for noise without any.
  const Vector& slopes() const { return slopes_; }

  /// The logarithms of the slopes at the observed values. Empty likewise.
  const Vector& log_jacobians() const { return log_jacobians_; }

  /// An approximate model's error, propagated through the transforms to first order.
  const OutputError& transform_error(const OutputError& error) {
    if (groups_.empty() || error.variance.size() + error.factor.size() == 0) return error;
    error_ = error;
    for (Index i = 0; i < size(); ++i) {
      if (error.variance.size() > 0) error_.variance[at(rows_, i)] *= slopes_[i] * slopes_[i];
      for (Index k = 0; k < error.factor.cols(); ++k) error_.factor(at(rows_, i), k) *= slopes_[i];
    }
    return error_;
  }

 private:
  struct Group {
    Index index = 0;
    std::vector<Index> members = {};
    std::vector<double> untransformed_values = {};
    std::optional<Transform> transform = {};  // The last one applied to the readings.
  };

  static std::vector<Reading> make_readings(const BoundNoise& noise, const Observations& table,
                                            const std::vector<Index>& rows,
                                            const Observations& fitted_table) {
    std::vector<Index> groups(table.groups().size(), -1);
    std::vector<std::span<const double>> times(groups.size());
    std::vector<Reading> readings;
    readings.reserve(rows.size());
    for (const Index row : rows) {
      Index& group = at(groups, table.get_group_index(row));
      std::span<const double>& time = at(times, table.get_group_index(row));
      if (group < 0) {
        group = fitted_table.group(table.group_name(row));
        const std::string column = noise.get_time_column(group);
        if (!column.empty()) time = table.covariate(column);
      }
      if (!time.empty() && std::isnan(at(time, row))) {
        fail("observation '", table.name(row), "' has no '", noise.get_time_column(group),
             "', which its likelihood needs");
      }
      readings.push_back({table.value(row), table.sd(row), group,
                          time.empty() ? not_a_number : at(time, row), &table, row});
    }
    return readings;
  }

  void find_groups(Index group_count) {
    for (Index index = 0; index < group_count; ++index) groups_.push_back({index});
    for (Index i = 0; i < size(); ++i) {
      Group& group = at(groups_, at(readings_, i).group);
      group.members.push_back(i);
      group.untransformed_values.push_back(at(readings_, i).value);
    }
    std::erase_if(groups_, [](const Group& group) { return group.members.empty(); });
    slopes_.setOnes(size());
    log_jacobians_.setZero(size());
  }

  void transform_observed(Group& group, const Transform& transform) {
    group.transform = transform;
    column_.resize(std::ssize(group.members));
    std::ranges::copy(group.untransformed_values, column_.begin());
    transform.apply(column_, column_slopes_);
    column_slopes_ = column_slopes_.log();
    for (Index k = 0; const Index i : group.members) {
      at(readings_, i).value = column_[k];
      // A censored row has a probability, and no density.
      log_jacobians_[i] = censoring(i) == Censoring::none ? column_slopes_[k] : 0;
      ++k;
    }
  }

  bool transform_simulated(const Group& group, const Transform& transform, bool clamp) {
    column_.resize(std::ssize(group.members));
    for (Index k = 0; const Index i : group.members) column_[k++] = simulated_[i];
    if (clamp) column_ = column_.max(transform.floor);
    if (!(column_.minCoeff() > -transform.offset)) return false;
    transform.apply(column_, column_slopes_);
    for (Index k = 0; const Index i : group.members) {
      simulated_[i] = column_[k];
      slopes_[i] = column_slopes_[k++];
      at(readings_, i).sd = at(untransformed_sds_, i) * slopes_[i];
    }
    return true;
  }

  std::vector<Index> source_indices_;
  std::vector<Index> rows_;
  Index gaussian_count_ = 0;
  std::vector<Reading> readings_;
  std::vector<Censoring> censorings_;
  std::vector<double> untransformed_sds_;
  Vector simulated_;

  // Only for transformed noise.
  std::vector<Group> groups_;
  Vector slopes_;
  Vector log_jacobians_;
  OutputError error_;
  Eigen::ArrayXd column_;
  Eigen::ArrayXd column_slopes_;
};

}  // namespace artesian::detail
