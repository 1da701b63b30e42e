#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/LU>

#include <artesian/core/parameters.hpp>
#include <artesian/model/pest/control_options.hpp>
#include <artesian/model/pest/joint_prior.hpp>
#include <artesian/model/pest/ties.hpp>

namespace artesian::detail {

/// The parameters that are sampled, and how those of a checked control file follow from them.
class PestParameterMap {
 public:
  /// Adds to `control.notes`.
  PestParameterMap(PestControl& control, bool by_group, Matrix basis,
                   std::span<const PestVariogram> variograms, const PestCoordinates& coordinates)
      : entries_{control.parameters}, basis_{std::move(basis)} {
    if (by_group && basis_.size() > 0) fail("give by_group or a basis, but not both");
    const bool is_reduced = by_group || basis_.size() > 0;
    if (is_reduced && !variograms.empty())
      fail("variograms correlate the case's own parameters, so they exclude by_group and a basis");
    complete_priors(control);
    if (get_boolean_option(control, "tie_by_group")) tie_by_group(entries_);
    const Index dimension_after_ties = std::ranges::count_if(entries_, &PestParameter::adjustable);
    if (get_boolean_option(control, "enforce_tied_bounds")) enforce_tied_bounds(entries_);
    const Index adjustable_count = std::ranges::count_if(entries_, &PestParameter::adjustable);
    if (adjustable_count == 0) fail(control.source, " has no adjustable parameter");
    add_reduction_warning("tie_by_group",
                          std::ranges::count_if(control.parameters, &PestParameter::adjustable),
                          dimension_after_ties);
    if (basis_.size() > 0) {
      add_directions();
      add_reduction_warning("The basis", adjustable_count, compute_basis_rank());
    } else if (by_group) {
      add_groups();
      add_reduction_warning("Sampling by group", adjustable_count, parameters_.dimension());
    } else {
      PestJointPrior joint_prior{control, entries_, variograms, coordinates};
      add_adjustable_parameters(!joint_prior.has_members());
      std::move(joint_prior).apply_to(parameters_);
    }
    if (is_reduced && std::ranges::any_of(entries_, [](const PestParameter& entry) {
          return entry.adjustable() && entry.mean != entry.initial;
        })) {
      control.add_note(
          "The initial values are not applied where the column mean differs: the reduced "
          "parameters start at the means.");
    }
    const NameIndex index = index_names(entries_);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].tied()) ties_.emplace_back(i, index.at(entries_[i].parent));
    }
  }

  const Parameters& parameters() const { return parameters_; }
  const std::vector<double>& initial() const { return initial_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Of every parameter in the control file, before scale and offset.
  std::vector<double> values(std::span<const double> theta) const {
    if (theta.size() != initial_.size()) {
      fail("the PEST case takes ", initial_.size(), " parameters, but got ", theta.size());
    }
    std::vector<double> result(entries_.size());
    std::ranges::transform(entries_, result.begin(), &PestParameter::initial);
    const Vector steps = basis_.size() > 0 ? Vector{basis_ * Vector{as_vector(theta)}} : Vector{};
    for (const auto& [index, source_index, rule] : links_) {
      const PestParameter& parameter = entries_[index];
      const double x = steps.size() > 0 ? steps[source_index] : at(theta, source_index);
      result[index] =
          std::clamp(apply_rule(rule, *parameter.mean, x), parameter.lower, parameter.upper);
    }
    for (const auto& [child, parent] : ties_)
      result[child] *= result[parent] / entries_[parent].initial;
    return result;
  }

 private:
  enum class Rule { set, multiply, add, add_to_logarithm };

  struct Link {
    std::size_t index;
    Index source_index;  // A sampled parameter, or a row of the basis.
    Rule rule;
  };

  static double apply_rule(Rule rule, double mean, double x) {
    if (rule == Rule::set) return x;
    if (rule == Rule::add) return mean + x;
    return mean * (rule == Rule::multiply ? x : std::pow(10.0, x));
  }

  // Gives every adjustable entry a mean and an sd, before ties can narrow its bounds.
  void complete_priors(PestControl& control) {
    const std::string text = control.option("par_sigma_range", "4");
    const double sigma_range = parse_control_number(text).value_or(0);
    check_option(sigma_range > 0, control.source + ": par_sigma_range", text, "positive");
    std::vector<std::string> out_of_bounds;
    for (PestParameter& entry : entries_) {
      if (!entry.adjustable()) continue;
      entry.sd = entry.sd.value_or(
          (entry.transformed(entry.upper) - entry.transformed(entry.lower)) / sigma_range);
      entry.mean = entry.mean.value_or(entry.initial);
      if (entry.mean >= entry.lower && entry.mean <= entry.upper) continue;
      out_of_bounds.push_back(entry.name);
      entry.mean = entry.initial;
    }
    if (out_of_bounds.empty()) return;
    control.add_note(
        "The column mean is not applied where it is outside the bounds; the prior is centred on "
        "the initial value for " +
        format_quoted_list(out_of_bounds) + '.');
  }

  void add_reduction_warning(std::string_view cause, Index count, Index dimension) {
    if (dimension >= count) return;
    warnings_.push_back(concat(
        cause, " reduces ", count, " adjustable parameters to ", dimension,
        " and discards the remaining prior uncertainty, so forecast intervals may be too narrow."));
  }

  // Fewer directions than parameters always discard uncertainty, so only more are factorized.
  Index compute_basis_rank() const {
    Matrix rows(std::ssize(links_), basis_.cols());
    if (rows.cols() < rows.rows()) return rows.cols();
    for (Index i = 0; i < rows.rows(); ++i)
      rows.row(i) = basis_.row(at(links_, i).source_index).normalized();
    return rows.fullPivLu().rank();
  }

  // Normal in the transformed value, and truncated at the bounds.
  Index add_parameter(const std::string& name, bool logarithmic, double mean, double sd,
                      Interval range) {
    const auto truncate = [&](auto distribution) {
      return range.upper == infinity ? Prior{distribution}
                                     : Prior{Truncated{distribution, range.lower, range.upper}};
    };
    return parameters_.add(name, logarithmic
                                     ? truncate(LogNormal{std::log(mean), sd * std::numbers::ln10})
                                     : truncate(Normal{mean, sd}));
  }

  void add_adjustable_parameters(bool is_truncated) {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const PestParameter& parameter = entries_[i];
      if (!parameter.adjustable()) continue;
      initial_.push_back(parameter.initial);
      links_.push_back(
          {i,
           add_parameter(parameter.name, parameter.logarithmic(), *parameter.mean, *parameter.sd,
                         is_truncated ? Interval{parameter.lower, parameter.upper} : Interval{}),
           Rule::set});
    }
  }

  void add_groups() {
    std::map<std::string, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> groups;
    std::vector<std::string> order;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (!entries_[i].adjustable()) continue;
      if (!groups.contains(entries_[i].group)) order.push_back(entries_[i].group);
      auto& [logarithmic, linear] = groups[entries_[i].group];
      (entries_[i].logarithmic() ? logarithmic : linear).push_back(i);
    }
    for (const std::string& name : order) {
      const auto& [logarithmic, linear] = groups[name];
      add_group(name, logarithmic, Rule::multiply);
      // No multiplier moves a zero.
      if (std::ranges::any_of(linear, [this](std::size_t i) { return entries_[i].mean == 0.0; })) {
        add_group(name + ".shift", linear, Rule::add);
      } else {
        add_group(logarithmic.empty() ? name : name + ".linear", linear, Rule::multiply);
      }
    }
  }

  // It ranges as far as any member's bounds allow, with the mean of their sds.
  void add_group(const std::string& name, const std::vector<std::size_t>& members, Rule rule) {
    if (members.empty()) return;
    const bool logarithmic = entries_[members.front()].logarithmic();
    const bool is_multiplier = rule == Rule::multiply;
    Interval range{infinity, -infinity};
    double sum = 0;
    for (const std::size_t i : members) {
      const PestParameter& parameter = entries_[i];
      for (const double bound : {parameter.lower, parameter.upper}) {
        const double x = is_multiplier ? bound / *parameter.mean : bound - *parameter.mean;
        range = {std::min(range.lower, x), std::max(range.upper, x)};
      }
      sum += *parameter.sd / (is_multiplier && !logarithmic ? std::abs(*parameter.mean) : 1);
    }
    initial_.push_back(is_multiplier ? 1 : 0);
    const Index source_index = add_parameter(name, logarithmic, is_multiplier ? 1 : 0,
                                             sum / static_cast<double>(members.size()), range);
    for (const std::size_t i : members) links_.push_back({i, source_index, rule});
  }

  void add_directions() {
    if (basis_.rows() != std::ssize(entries_) || !basis_.allFinite()) {
      fail("the basis has ", basis_.rows(), " rows, but needs a finite one for each of the ",
           entries_.size(), " parameters");
    }
    for (Index j = 0; j < basis_.cols(); ++j) {
      parameters_.add(concat("basis_", j + 1), Normal{0, 1});
      initial_.push_back(0);
    }
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Rule rule = entries_[i].logarithmic() ? Rule::add_to_logarithm : Rule::add;
      if (entries_[i].adjustable()) links_.push_back({i, static_cast<Index>(i), rule});
    }
  }

  std::vector<PestParameter> entries_;
  Matrix basis_;
  Parameters parameters_;
  std::vector<double> initial_;
  std::vector<std::string> warnings_;
  std::vector<Link> links_;
  std::vector<std::pair<std::size_t, std::size_t>> ties_;  // Child and parent.
};

}  // namespace artesian::detail
