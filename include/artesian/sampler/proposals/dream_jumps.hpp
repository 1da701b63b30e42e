#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/proposals/archive.hpp>
#include <artesian/sampler/proposals/proposal.hpp>

namespace artesian::detail {

/// The choices that all tries of one step share.
struct Jump {
  enum class Kind { parallel, unit, snooker };

  Kind kind = Kind::parallel;
  Index crossover_index = 0;
  double crossover = 1;            ///< The probability that a coordinate is updated.
  double scale = 1;                ///< Multiplies the theoretical step.
  const Vector* anchor = nullptr;  ///< The archive row through which a snooker jump's line runs.
};

/// Generates the jumps of ter Braak and Vrugt (2008) and Vrugt (2016).
class JumpGenerator {
 public:
  JumpGenerator(const Parameters& prior, const Archive& archive, const DreamJumps& options)
      : prior_{&prior},
        archive_{&archive},
        max_pairs_{options.pairs},
        bounds_{options.bounds},
        noise_(prior.dimension()) {
    for (Index j = 0; j < noise_.size(); ++j)
      noise_[j] = relative_noise * prior.interquartile_range(j);
  }

  void generate(const Jump& jump, Random& random, const Vector& from, Vector& to) const {
    if (jump.kind == Jump::Kind::snooker) return generate_snooker(*jump.anchor, random, from, to);
    generate_parallel(jump, random, from, to);
    if (bounds_ == Bounds::fold) fold(to);
  }

  /// A snooker jump samples along a line, where the density gains the factor distanceᵈ⁻¹.
  double compute_log_jacobian(const Jump& jump, const Vector& point) const {
    if (jump.kind != Jump::Kind::snooker || point.size() == 1) return 0;
    const double square = (point - *jump.anchor).cwiseQuotient(noise_).squaredNorm();
    return static_cast<double>(point.size() - 1) * std::log(square) / 2;
  }

 private:
  // The papers' ε, which only ensures ergodicity, their λ, and their range of snooker steps.
  static constexpr double relative_noise = 1e-12;
  static constexpr double jitter = 0.05;
  static constexpr Interval snooker_scale{1.2, 2.2};

  void generate_parallel(const Jump& jump, Random& random, const Vector& from, Vector& to) const {
    const bool is_unit = jump.kind == Jump::Kind::unit;
    const Index pair_count = is_unit ? 1 : 1 + random.index(max_pairs_);
    std::array<const Vector*, 2 * DreamJumps::max_pairs> rows;
    archive_->choose(random, std::span{rows}.first(to_size(2 * pair_count)));
    to = *rows[0] - *rows[1];
    for (Index p = 1; p < pair_count; ++p) to += *at(rows, 2 * p) - *at(rows, 2 * p + 1);

    // One random word for each coordinate gives its crossover, its jitter and its noise.
    constexpr std::uint64_t mask = (1U << 21U) - 1;
    const auto to_symmetric_uniform = [](std::uint64_t bits) {
      return (static_cast<int>(bits & mask) + 0.5) * 0x1p-20 - 1;
    };
    const Index fallback_axis = random.index(to.size());
    const double fallback_step = to[fallback_axis];
    const auto threshold = static_cast<std::uint64_t>(jump.crossover * 0x1p22);
    Index updated_count = 0;
    for (Index j = 0; j < to.size(); ++j) {
      const std::uint64_t bits = random();
      const auto is_updated = static_cast<Index>((bits >> 42U) < threshold);
      updated_count += is_updated;
      to[j] = static_cast<double>(is_updated) * ((1 + jitter * to_symmetric_uniform(bits)) * to[j] +
                                                 noise_[j] * to_symmetric_uniform(bits >> 21U));
    }
    if (updated_count == 0) to[fallback_axis] = fallback_step;
    const auto term_count = static_cast<double>(2 * pair_count * std::max<Index>(updated_count, 1));
    to = from + (is_unit ? 1 : jump.scale * optimal_random_walk_scale / std::sqrt(term_count)) * to;
  }

  // The projection is in units of the priors' interquartile ranges, or else the coordinate with the
  // largest numbers would dominate it. At the anchor it is NaN, which is rejected.
  void generate_snooker(const Vector& anchor, Random& random, const Vector& from,
                        Vector& to) const {
    std::array<const Vector*, 2> rows{&anchor};
    while (rows[0] == &anchor || rows[1] == &anchor) archive_->choose(random, rows);
    to = (from - anchor).cwiseQuotient(noise_);
    const double projection =
        (*rows[0] - *rows[1]).cwiseQuotient(noise_).dot(to) / to.squaredNorm();
    to = from +
         random.uniform(snooker_scale.lower, snooker_scale.upper) * projection * (from - anchor);
  }

  void fold(Vector& point) const {
    for (Index j = 0; j < point.size(); ++j) {
      const auto [lower, upper] = prior_->bounds(j);
      const double width = upper - lower;
      if (width < infinity) point[j] -= width * std::floor((point[j] - lower) / width);
    }
  }

  const Parameters* prior_;
  const Archive* archive_;
  Index max_pairs_;
  Bounds bounds_;
  Vector noise_;  // Proportional to the priors' interquartile ranges.
};

}  // namespace artesian::detail
