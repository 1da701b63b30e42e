#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/regression/forest_options.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// Runs x inputs: the quantile bin of each value. Trees split between bins, and so need no sorting.
class QuantileBins {
 public:
  static constexpr Index bin_count = 64;

  explicit QuantileBins(const Matrix& inputs)
      : rows_{inputs.rows()}, cols_{inputs.cols()}, bins_(to_size(inputs.size())) {
    std::vector<double> sorted(to_size(rows_));
    for (Index j = 0; j < cols_; ++j) {
      std::copy_n(&inputs(0, j), rows_, sorted.data());
      std::sort(sorted.begin(), sorted.end());
      for (Index i = 0; i < rows_; ++i) {
        // The middle rank of tied values separates a rare value from a common neighbour.
        const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), inputs(i, j));
        const Index rank = (first - sorted.begin()) + (last - first) / 2;
        at(bins_, j * rows_ + i) = static_cast<std::uint8_t>(rank * bin_count / rows_);
      }
    }
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  const std::uint8_t* column(Index input) const { return bins_.data() + input * rows_; }
  std::uint8_t operator()(Index run, Index input) const { return column(input)[run]; }

 private:
  Index rows_;
  Index cols_;
  std::vector<std::uint8_t> bins_;
};

/// A regression tree on a bootstrap sample (Breiman 2001). It refers to the bins and the targets.
class RegressionTree {
 public:
  RegressionTree(const QuantileBins& bins, const Vector& targets, const ForestOptions& options,
                 Random random)
      : bins_{bins},
        targets_{targets},
        leaf_size_{options.leaf_size},
        candidate_count_{std::max<Index>(
            1, static_cast<Index>(options.input_share * static_cast<double>(bins.cols()) + 1e-9))},
        random_{random},
        inputs_{draw_permutation(bins.cols(), random_)} {
    Vector draw_counts = Vector::Zero(bins.rows());
    for (Index k = 0; k < bins.rows(); ++k) ++draw_counts[random_.index(bins.rows())];
    std::vector<Sample> bag;
    for (Index i = 0; i < bins.rows(); ++i) {
      if (draw_counts[i] == 0) {
        out_of_bag_.push_back(i);
      } else {
        bag.push_back({i, Totals{static_cast<float>(draw_counts[i] * targets[i]),
                                 static_cast<float>(draw_counts[i]), 1, 0}});
      }
    }
    grow_tree(bag);
  }

  /// For each input, the increase in the out-of-bag mean squared error when it is permuted.
  Vector compute_permutation_importance() {
    Vector increase = Vector::Zero(bins_.cols());
    const Index count = std::ssize(out_of_bag_);
    if (count == 0) return increase;
    std::vector<std::uint8_t> permuted(to_size(count * bins_.cols()));
    for (Index j = 0; j < bins_.cols(); ++j) {
      for (Index k = 0; k < count; ++k) at(permuted, j * count + k) = bins_(at(out_of_bag_, k), j);
      random_.shuffle(std::span{&at(permuted, j * count), to_size(count)});
    }

    std::vector<Index> last_permuted_run(to_size(bins_.cols()), -1);
    for (Index k = 0; k < count; ++k) {
      const Index run = at(out_of_bag_, k);
      const double error = compute_squared_error(nodes_.front(), run, no_input, 0);
      // An input matters only from the first split on it along the run's path.
      for (const Node* node = nodes_.data(); node->input != no_input;
           node = &get_child(*node, bins_(run, node->input))) {
        const Index j = node->input;
        if (std::exchange(at(last_permuted_run, j), k) == k) continue;
        increase[j] += compute_squared_error(*node, run, j, at(permuted, j * count + k)) - error;
      }
    }
    for (double& value : as_span(increase)) value /= static_cast<double>(count);
    return increase;
  }

 private:
  static constexpr Index no_input = -1;

  // The sum of targets, the number of draws and the number of distinct runs, added as one vector.
  using Totals = Eigen::Array4f;
  static constexpr Index target_sum = 0;
  static constexpr Index draw_count = 1;
  static constexpr Index run_count = 2;

  struct Sample {
    Index run;
    Totals totals;
  };

  struct Node {
    Index input = no_input;
    Index last_left_bin = 0;
    Index left = 0;  // The right child follows it.
    double value = 0;
  };

  const Node& get_child(const Node& node, Index bin) const {
    return at(nodes_, node.left + static_cast<Index>(bin > node.last_left_bin));
  }

  // Of the leaf that `run` reaches from `start` if its `permuted_input` lies in `bin`.
  double compute_squared_error(const Node& start, Index run, Index permuted_input,
                               Index bin) const {
    const Node* node = &start;
    while (node->input != no_input) {
      node = &get_child(*node, node->input == permuted_input ? bin : bins_(run, node->input));
    }
    return std::pow(node->value - targets_[run], 2);
  }

  void grow_tree(std::span<Sample> bag) {
    std::vector<std::span<Sample>> members{bag};
    for (std::size_t n = 0; n < members.size(); ++n) {
      const std::span<Sample> samples = members[n];
      Node& node = nodes_.emplace_back(find_best_split(samples));
      if (node.input == no_input) continue;
      // Unlike std::partition, this leaves the same order with every standard library.
      std::size_t left = 0;
      for (Sample& sample : samples) {
        const bool goes_left = bins_(sample.run, node.input) <= node.last_left_bin;
        std::swap(sample, samples[left]);
        left += static_cast<std::size_t>(goes_left);
      }
      node.left = std::ssize(members);
      members.push_back(samples.first(left));
      members.push_back(samples.subspan(left));
    }
  }

  Node find_best_split(std::span<const Sample> samples) {
    Totals total = Totals::Zero();
    for (const Sample& sample : samples) total += sample.totals;
    Node node{.value = total[target_sum] / total[draw_count]};
    if (std::ssize(samples) < 2 * leaf_size_) return node;

    const auto min_leaf_size = static_cast<float>(leaf_size_);
    const float mean = total[target_sum] / total[draw_count];
    float best_gain = 0;
    for (Index c = 0; c < candidate_count_; ++c) {
      std::swap(at(inputs_, c), at(inputs_, c + random_.index(bins_.cols() - c)));
      const std::uint8_t* input_bins = bins_.column(at(inputs_, c));
      std::array<Totals, QuantileBins::bin_count> histogram;
      for (Totals& totals : histogram) totals = Totals::Zero();
      for (const Sample& sample : samples) histogram[input_bins[sample.run]] += sample.totals;

      Totals left = Totals::Zero();
      for (Index bin = 0; bin < QuantileBins::bin_count; ++bin) {
        left += at(histogram, bin);
        if (left[run_count] < min_leaf_size) continue;
        if (total[run_count] - left[run_count] < min_leaf_size) break;
        const float left_deviation = left[target_sum] - mean * left[draw_count];
        const float gain = left_deviation * left_deviation /
                           (left[draw_count] * (total[draw_count] - left[draw_count]));
        if (gain <= best_gain) continue;
        best_gain = gain;
        node.input = at(inputs_, c);
        node.last_left_bin = bin;
      }
    }
    return node;
  }

  const QuantileBins& bins_;
  const Vector& targets_;
  Index leaf_size_;
  Index candidate_count_;
  Random random_;
  std::vector<Index> inputs_;
  std::vector<Index> out_of_bag_;
  std::vector<Node> nodes_;
};

/// Each input's fraction of a forest's out-of-bag permutation importance, for standardized targets.
/// All are 0 if no input has a positive importance.
inline Vector compute_forest_importance(const QuantileBins& bins, const Vector& targets,
                                        const ForestOptions& options, std::uint64_t seed) {
  Vector importance = Vector::Zero(bins.cols());
  for (Index tree = 0; tree < options.trees; ++tree) {
    RegressionTree regression_tree{bins, targets, options, {seed, "tree", tree}};
    add_scaled(importance, 1, regression_tree.compute_permutation_importance());
  }
  for (double& value : as_span(importance)) value = std::max(value, 0.0);
  const double total = entries(importance).sum();
  for (double& value : as_span(importance)) value /= total > 0 ? total : 1;
  return importance;
}

}  // namespace artesian::detail
