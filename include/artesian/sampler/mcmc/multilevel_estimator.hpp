#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/report.hpp>

namespace artesian::detail {

/// The multilevel estimator of a quantity's posterior mean (Lykkegaard et al. 2023). Each step of a
/// level gives its state's value minus its proposal's, plus the mean of those terms over the
/// subchain that made the proposal. The finest level's terms are thus one series, which is kept in
/// batches.
class MultilevelEstimator {
 public:
  MultilevelEstimator(Quantity quantity, const Parameters& prior, Index chain_count,
                      Index level_count)
      : quantity_{std::move(quantity)},
        prior_{&prior},
        chains_(to_size(chain_count), {std::vector<Mean>(to_size(level_count - 1))}) {}

  double evaluate(const ChainState& state) const {
    const Vector values = prior_->values(state.point());
    return quantity_(as_span(values), as_span(state.evaluation.outputs));
  }

  /// Takes a step of `level`, after those of its subchain if it had one.
  void add(Index chain_index, Index level, double term) {
    ChainSums& chain = at(chains_, chain_index);
    if (level > 0) {
      const Mean subchain = std::exchange(at(chain.subchains, level - 1), {});
      if (subchain.count > 0) term += subchain.get_value();
    }
    (level < std::ssize(chain.subchains) ? at(chain.subchains, level) : chain.get_open_batch()) +=
        {term, 1};
  }

  void reset() {
    for (ChainSums& chain : chains_) chain.batches.clear();
  }

  /// The error is the larger of two estimates. That from whole chains allows for any
  /// autocorrelation, but it is noisy, and stopping on R-hat selects runs in which it is too small.
  void report(ChainReport& report) const {
    std::vector<Mean> batches;
    std::vector<Mean> totals;
    for (const ChainSums& chain : chains_) {
      batches.insert(batches.end(), chain.batches.begin(), chain.batches.end());
      totals.push_back(pool_means(chain.batches));
    }
    report.quantity_mean = pool_means(totals).get_value();
    report.quantity_error =
        std::max(compute_standard_error(totals), compute_standard_error(batches));
  }

  void serialize(StateArchive& archive) {
    for (ChainSums& chain : chains_) archive("batches", chain.batches);
  }

 private:
  struct Mean {
    double sum = 0;
    double count = 0;

    double get_value() const { return sum / count; }

    void operator+=(const Mean& other) {
      sum += other.sum;
      count += other.count;
    }

    void serialize(StateArchive& archive) {
      archive("sum", sum);
      archive("count", count);
    }
  };

  struct alignas(64) ChainSums {
    std::vector<Mean> subchains;  // On each coarse level. They are empty between the finest steps.
    std::vector<Mean> batches = {};

    // When there are too many batches, neighbours are merged.
    Mean& get_open_batch() {
      constexpr std::size_t max_batch_count = 12;
      if (batches.size() > 1 && batches.back().count < batches.front().count) return batches.back();
      if (batches.size() >= max_batch_count) {
        for (std::size_t i = 0; 2 * i + 1 < batches.size(); ++i) {
          batches[i] = batches[2 * i];
          batches[i] += batches[2 * i + 1];
        }
        batches.resize(batches.size() / 2);
      }
      return batches.emplace_back();
    }
  };

  static Mean pool_means(const std::vector<Mean>& parts) {
    Mean total;
    for (const Mean& part : parts) total += part;
    return total;
  }

  static double compute_standard_error(const std::vector<Mean>& parts) {
    const Mean total = pool_means(parts);
    double sum_of_squares = 0;
    for (const Mean& part : parts)
      sum_of_squares += part.count * std::pow(part.get_value() - total.get_value(), 2);
    return std::sqrt(sum_of_squares / (total.count * (static_cast<double>(parts.size()) - 1)));
  }

  Quantity quantity_;
  const Parameters* prior_;
  std::vector<ChainSums> chains_;
};

}  // namespace artesian::detail
