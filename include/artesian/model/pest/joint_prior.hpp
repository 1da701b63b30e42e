#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/model/pest/control_options.hpp>
#include <artesian/model/pest/coordinates.hpp>
#include <artesian/model/pest/covariance_blocks.hpp>
#include <artesian/model/pest/option_files.hpp>
#include <artesian/model/pest/variogram.hpp>
#include <artesian/prior/ensemble_prior.hpp>
#include <artesian/prior/field_moments.hpp>

namespace artesian::detail {

/// The joint prior of a case's adjustable parameters. A group's correlations come from its
/// variogram, or else from `parcov`, or else from `ies_par_en`.
class PestJointPrior {
 public:
  /// Changes the means and sds of `entries`, and adds to `control.notes`.
  PestJointPrior(PestControl& control, std::vector<PestParameter>& entries,
                 std::span<const PestVariogram> variograms, const PestCoordinates& coordinates) {
    for (PestParameter& entry : entries) {
      if (!entry.adjustable()) continue;
      entries_.push_back(&entry);
      names_.push_back(entry.name);
    }
    find_groups(coordinates);
    for (const PestVariogram& variogram : variograms) add_variogram(variogram, coordinates);
    const std::vector<std::string> ordered_names = get_entry_names(entries);
    auto covariance = read_option_matrix(control, parameter_covariance_options, ordered_names,
                                         independent_priors_fallback);
    const auto ensemble = read_option_matrix(
        control, parameter_ensemble_options, ordered_names,
        covariance ? "the members are drawn from parcov" : independent_priors_fallback);
    if (covariance) apply_covariance(std::move(*covariance));
    if (ensemble) read_members(*ensemble);
    if (ensemble && !covariance) fit_ensemble(control);
    for (Index i = 0; i < members_.rows(); ++i) {
      const PestParameter& entry = *at(entries_, i);
      for (Index j = 0; j < members_.cols(); ++j)
        members_(i, j) = (members_(i, j) - entry.transformed(*entry.mean)) / *entry.sd;
    }
  }

  /// PEST++ clips an ensemble at the bounds, where a truncated prior would have no probability. The
  /// priors are then not truncated, and the model's values are clipped.
  bool has_members() const { return members_.size() > 0; }

  /// `parameters` has the adjustable entries, in order.
  void apply_to(Parameters& parameters) && {
    for (ParameterGroup& group : groups_) parameters.add_group(std::move(group));
    for (CorrelatedBlock& block : blocks_) parameters.add_block(std::move(block));
    if (has_members())
      parameters.add_members({make_index_range(0, members_.rows()), std::move(members_)});
  }

 private:
  // Empty if a coordinate is missing, which is an error if `is_required`.
  Matrix gather_points(const ParameterGroup& group, std::span<const std::string> columns,
                       const PestCoordinates& coordinates, bool is_required) const {
    Matrix points(std::ssize(group.indices), std::ssize(columns));
    for (Index i = 0; i < points.rows(); ++i) {
      const std::string& name = at(names_, at(group.indices, i));
      for (Index k = 0; k < points.cols(); ++k) {
        const auto x = coordinates.find(name, at(columns, k));
        if (!x && !is_required) return {};
        if (!x)
          fail(coordinates.source(), " has no '", at(columns, k), "' for parameter ", excerpt(name),
               ", which its variogram needs");
        points(i, k) = *x;
      }
    }
    return points;
  }

  void find_groups(const PestCoordinates& coordinates) {
    NameIndex group_indices;
    for (Index i = 0; const PestParameter* entry : entries_) {
      const auto [found, is_new] = group_indices.emplace(entry->group, groups_.size());
      if (is_new) groups_.push_back({.name = entry->group, .logarithmic = true});
      groups_[found->second].indices.push_back(i++);
      groups_[found->second].logarithmic &= entry->logarithmic();
    }
    const std::vector<std::string> map_columns{"x", "y"};
    for (ParameterGroup& group : groups_)
      group.points = gather_points(group, map_columns, coordinates, false);
    has_variogram_.resize(entries_.size());
  }

  void add_variogram(const PestVariogram& variogram, const PestCoordinates& coordinates) {
    const std::string subject = "the variogram of " + excerpt(variogram.groups);
    const FieldCovariance covariance{variogram.kernel, variogram.coordinates, variogram.anisotropy,
                                     subject};
    const std::size_t old_count = blocks_.size();
    for (ParameterGroup& group : groups_) {
      if (!matches_any(to_lower(variogram.groups), group.name)) continue;
      if (at(has_variogram_, group.indices.front()))
        fail("the group ", excerpt(group.name), " has two variograms");
      for (const Index i : group.indices) at(has_variogram_, i) = true;
      group.points = gather_points(group, variogram.coordinates, coordinates, true);
      blocks_.push_back(
          {group.indices,
           compute_field_moments(covariance, covariance.to_kernel_frame(group.points), {}).factor});
    }
    if (blocks_.size() == old_count) fail(subject, " matches no group of adjustable parameters");
  }

  void require_all_names(std::span<const std::string> file_names, const std::string& source) const {
    std::vector<std::string> missing;
    for (Index i = 0; const Index index : find_indices(names_, file_names)) {
      if (index < 0) missing.push_back(at(names_, i));
      ++i;
    }
    if (missing.empty()) return;
    fail(source, " lacks ", missing.size(),
         " adjustable parameters: ", format_quoted_list(missing, 5), ". Its names are ",
         format_quoted_list(file_names, 5));
  }

  void apply_covariance(PestMatrix matrix) {
    require_all_names(matrix.row_names, matrix.source);
    const std::vector<Index> rows = find_indices(matrix.row_names, names_);
    const std::vector<Index> columns = find_indices(matrix.column_names, names_);
    std::erase_if(matrix.entries, [&](const PestMatrix::Entry& entry) {
      const auto [first, last] = std::minmax(at(rows, entry.row), at(columns, entry.column));
      return first >= 0 && first != last && (at(has_variogram_, first) || at(has_variogram_, last));
    });
    CovarianceBlocks covariance{std::move(matrix), names_};
    for (Index i = 0; PestParameter * entry : entries_) entry->sd = covariance.sds[i++];
    for (auto& [indices, factor] : covariance.blocks)
      blocks_.push_back({std::move(indices), std::move(factor)});
  }

  // The realizations are rows, or columns if the rows have the parameters' names. The realization
  // "base" holds the control file's values, so it is no draw.
  void read_members(const PestMatrix& matrix) {
    const bool is_transposed = find_name(matrix.row_names, names_.front()) &&
                               !find_name(matrix.column_names, names_.front());
    const auto& parameter_names = is_transposed ? matrix.row_names : matrix.column_names;
    std::vector<std::string> member_names = is_transposed ? matrix.column_names : matrix.row_names;
    require_all_names(parameter_names, matrix.source);
    const std::vector<std::string> all_member_names = member_names;
    std::erase(member_names, "base");
    check_option(std::ssize(member_names) >= min_prior_member_count,
                 "the number of realizations in " + matrix.source, member_names.size(),
                 concat("at least ", min_prior_member_count));
    const std::vector<Index> rows = find_indices(parameter_names, names_);
    const std::vector<Index> columns = find_indices(all_member_names, member_names);
    members_.setZero(std::ssize(names_), std::ssize(member_names));
    for (const auto& [row, column, value] : matrix.entries) {
      const Index i = at(rows, is_transposed ? row : column);
      const Index j = at(columns, is_transposed ? column : row);
      if (i >= 0 && j >= 0) members_(i, j) += value;
    }
    for (Index j = 0; j < members_.cols(); ++j) {
      for (Index i = 0; const PestParameter* entry : entries_) {
        double& value = members_(i++, j);
        if (entry->logarithmic() && value <= 0) {
          fail(matrix.source, " gives the log-transformed parameter ", excerpt(entry->name),
               " the value ", value, " in realization ", excerpt(at(member_names, j)));
        }
        value = entry->transformed(std::clamp(value, entry->lower, entry->upper));
      }
    }
  }

  // Sample correlations between groups would be mostly spurious in a small ensemble.
  void fit_ensemble(PestControl& control) {
    Matrix standardized = members_;
    std::vector<std::vector<Index>> sets;
    std::vector<Index> all_indices;
    std::vector<std::string> constant_names;
    for (const ParameterGroup& group : groups_) {
      std::vector<Index>& indices = sets.emplace_back();
      for (const Index i : group.indices) {
        Vector values = get_row(members_, i);
        if (at(has_variogram_, i)) continue;
        if (is_constant(values)) {
          constant_names.push_back(at(names_, i));
          continue;
        }
        const auto [mean, sd] = standardize(values);
        set_row(standardized, i, values);
        PestParameter& entry = *at(entries_, i);
        entry.mean = entry.logarithmic() ? std::pow(10.0, mean) : mean;
        entry.sd = sd;
        indices.push_back(i);
        all_indices.push_back(i);
      }
    }
    if (!constant_names.empty()) {
      control.add_note("The prior ensemble has one value for each of " +
                       format_quoted_list(constant_names, 5) +
                       ", so their priors are those of the control file.");
    }
    if (std::ssize(all_indices) < members_.cols()) sets = {all_indices};
    std::erase_if(sets, [](const std::vector<Index>& indices) { return indices.empty(); });
    if (sets.size() > 1)
      control.add_note(
          "The prior ensemble is small, so its correlations between groups act only through its "
          "members, with which the smoother starts.");
    for (const std::vector<Index>& indices : sets)
      blocks_.push_back({indices, factor_ensemble_correlations(take_rows(standardized, indices))});
  }

  std::vector<PestParameter*> entries_;  // The adjustable ones, to which all indices refer.
  std::vector<std::string> names_;
  std::vector<bool> has_variogram_;
  std::vector<ParameterGroup> groups_;
  std::vector<CorrelatedBlock> blocks_;
  Matrix members_;  // A column for each; in transformed units, and finally standardized.
};

}  // namespace artesian::detail
