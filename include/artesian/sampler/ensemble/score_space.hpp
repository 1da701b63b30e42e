#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/linalg/covariance_factor.hpp>
#include <artesian/numerics/linalg/dense.hpp>

namespace artesian::detail {

/// The normal scores of the model's parameters, whose prior is N(0, C). Their order makes each of a
/// few groups contiguous, and C is block diagonal in those.
class ScoreSpace {
 public:
  struct Range {
    Index first;
    Index size;
  };

  ScoreSpace(const Target& target, Index max_group_count)
      : prior_{target.prior}, indices_(to_size(target.model_dimension)) {
    Index index = 0;
    for (const std::vector<Unit>& group : make_groups(max_group_count)) {
      const Index first = index;
      for (const Unit& unit : group) {
        if (unit.block != nullptr)
          blocks_.push_back({{index, unit.size()}, unit.block->factor.get()});
        for (const Index axis : unit.get_axes()) at(indices_, axis) = index++;
      }
      groups_.push_back({first, index - first});
    }
  }

  Index dimension() const { return std::ssize(indices_); }
  Index hyperparameter_count() const { return prior_.dimension() - dimension(); }
  const std::vector<Range>& groups() const { return groups_; }

  /// The number of independent draws from the prior. An ensemble with fewer members than parameters
  /// has no others: a new draw would be a combination of its members.
  Index get_available_count() const {
    Index count = std::numeric_limits<Index>::max();
    for (const auto& members : prior_.members()) {
      if (members->normal_scores.cols() <= members->normal_scores.rows())
        count = std::min(count, members->normal_scores.cols());
    }
    return count;
  }

  /// A column for each of the members `ids`.
  Matrix draw_prior(std::span<const Index> ids, std::uint64_t seed) const {
    Matrix scores(dimension(), std::ssize(ids));
    for (Index j = 0; j < scores.cols(); ++j) {
      Random random{seed, "smoother prior", at(ids, j)};
      for (double& entry : as_span(scores.col(j))) entry = random.normal();
    }
    apply_factor(&CovarianceFactor::multiply, scores);
    for (const auto& members : prior_.members()) {
      for (Index j = 0; j < scores.cols(); ++j) {
        if (at(ids, j) >= members->normal_scores.cols()) continue;
        for (Index i = 0; const Index axis : members->axes)
          scores(at(indices_, axis), j) = members->normal_scores(i++, at(ids, j));
      }
    }
    return scores;
  }

  void multiply_by_covariance(Matrix& columns) const {
    apply_factor(&CovarianceFactor::multiply_transposed, columns);
    apply_factor(&CovarianceFactor::multiply, columns);
  }

  /// Multiplies the rows of each group by its weight.
  void scale_groups(Matrix& columns, const Vector& weights) const {
    for (Index j = 0; j < columns.cols(); ++j) {
      for (Index g = 0; const auto [first, size] : groups_)
        scale(columns.col(j).segment(first, size), weights[g++]);
    }
  }

  /// The total variance of some members, in the coordinates in which the prior is standard normal.
  double compute_whitened_variance(Matrix scores) const {
    apply_factor(&CovarianceFactor::solve, scores);
    Matrix rows = transposed(scores);
    centre_columns(rows);
    return squared_norm(rows) / static_cast<double>(rows.rows() - 1);
  }

  /// `hyperparameters` are normal scores too.
  Vector to_point(const Eigen::Ref<const Vector>& scores, const Vector& hyperparameters) const {
    Vector all_scores(prior_.dimension());
    for (Index axis = 0; axis < dimension(); ++axis) all_scores[axis] = scores[at(indices_, axis)];
    assign(all_scores.tail(hyperparameters.size()), hyperparameters);
    return prior_.from_normal_scores(std::move(all_scores));
  }

 private:
  // Up to this many ungrouped parameters are each a group.
  static constexpr std::size_t max_single_count = 32;

  struct Block {
    Range range;
    const CovarianceFactor* factor;  // Owned by `prior_`.
  };

  // A correlated block, or one independent coordinate.
  struct Unit {
    const CorrelatedBlock* block;
    Index axis;

    std::span<const Index> get_axes() const {
      return block != nullptr ? std::span{block->axes} : std::span{&axis, 1};
    }
    Index size() const { return std::ssize(get_axes()); }
  };

  // The user's groups, and one for each other unit. The smallest are merged if there are too many.
  std::vector<std::vector<Unit>> make_groups(Index max_count) const {
    std::vector<Index> labels(to_size(prior_.size()), -1);
    for (Index label = 0; const ParameterGroup& group : prior_.groups()) {
      for (const Index index : group.indices) at(labels, index) = label;
      ++label;
    }
    std::vector<std::vector<Unit>> groups(prior_.groups().size());
    std::vector<Unit> singles;
    const auto add_unit = [&](const Unit& unit) {
      const Index label = at(labels, prior_.parameter_index(unit.axis));
      if (label >= 0) return at(groups, label).push_back(unit);
      (unit.block != nullptr ? groups.emplace_back() : singles).push_back(unit);
    };
    for (const auto& block : prior_.blocks()) add_unit({block.get(), block->axes.front()});
    for (Index axis = 0; axis < dimension(); ++axis) {
      if (!prior_.correlated(prior_.parameter_index(axis))) add_unit({nullptr, axis});
    }
    if (singles.size() > max_single_count) {
      groups.push_back(std::move(singles));
    } else {
      for (const Unit& unit : singles) groups.push_back({unit});
    }
    std::erase_if(groups, [](const auto& group) { return group.empty(); });
    std::ranges::stable_sort(groups, std::greater{}, [](const std::vector<Unit>& group) {
      return std::ssize(group) * group.front().size();
    });
    for (; std::ssize(groups) > max_count; groups.pop_back()) {
      std::vector<Unit>& merged = at(groups, max_count - 1);
      merged.insert(merged.end(), groups.back().begin(), groups.back().end());
    }
    return groups;
  }

  void apply_factor(void (CovarianceFactor::*operation)(MatrixRef) const, Matrix& columns) const {
    for (const auto& [range, factor] : blocks_)
      (factor->*operation)(columns.middleRows(range.first, range.size));
  }

  Parameters prior_;
  std::vector<Index> indices_;  // Of each coordinate, in this space.
  std::vector<Range> groups_;
  std::vector<Block> blocks_;
};

}  // namespace artesian::detail
