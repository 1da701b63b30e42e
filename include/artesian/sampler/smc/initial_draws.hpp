#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/smc/options.hpp>
#include <artesian/sampler/smc/tempering_path.hpp>

namespace artesian::detail {

/// The start density of an update. Parameters are matched by name, and a new one is drawn from its
/// prior. Empty if too few of the earlier draws lie within `prior`.
inline std::optional<FittedDensity> fit_earlier_draws(const EarlierDraws& earlier,
                                                      const Parameters& prior, std::uint64_t seed) {
  std::vector<Index> rows;
  for (const std::string& name : prior.names())
    rows.push_back(std::ranges::find(earlier.names, name) - earlier.names.begin());
  Random random{seed, "new parameters"};
  std::vector<Vector> points;
  for (Index j = 0; j < earlier.values.cols(); ++j) {
    Vector values = prior.values(prior.draw(random));
    for (Index p = 0; p < values.size(); ++p) {
      if (at(rows, p) < earlier.values.rows()) values[p] = earlier.values(at(rows, p), j);
    }
    Vector point = prior.point(as_span(values));
    if (prior.log_prior(point) > -infinity) points.push_back(std::move(point));
  }
  if (std::ssize(points) < FittedDensity::get_min_point_count(prior)) return std::nullopt;
  return FittedDensity{prior, points};
}

/// Draws from the start density until enough draws have a likelihood or a finite violation.
class InitialDraws {
 public:
  /// A density that is near the posterior needs fewer draws than the prior.
  InitialDraws(Index particle_count, bool is_prior)
      : particle_count_{particle_count}, batch_(to_size((is_prior ? 4 : 2) * particle_count)) {}

  bool was_penalized() const { return was_penalized_; }

  /// There is one task for each particle.
  SamplerTask make_task(Index index, const TemperingPath& path, const Parameters& prior,
                        std::uint64_t seed) {
    for (; index < std::ssize(batch_); index += particle_count_) {
      Random random{seed, "initial draws", attempt_count_ + index};
      Evaluation& evaluation = at(batch_, index) = {path.draw_start(random)};
      if (prior.log_prior(evaluation.point) > -infinity) co_yield evaluation;
    }
  }

  /// Adds the round's draws to `pool`, and returns whether it is complete. The first round decides
  /// whether `path` begins with a penalty.
  bool synchronize(TemperingPath& path, std::vector<Draw>& pool) {
    constexpr Index max_attempts_per_particle = 200;
    constexpr Index min_draw_count = 10;
    const auto count = [&](auto predicate) {
      return static_cast<double>(std::ranges::count_if(batch_, predicate));
    };
    const double inside_count =
        count([](const Evaluation& e) { return e.log_likelihood > -infinity; });
    const double outside_count = count([](const Evaluation& e) { return e.violation < infinity; });
    was_penalized_ |= attempt_count_ == 0 && inside_count < TemperingPath::min_inside_fraction *
                                                                (inside_count + outside_count);
    if (was_penalized_) path.begin_penalty();
    for (Evaluation& evaluation : batch_) {
      const double log_likelihood = path.substitute_log_likelihood(evaluation);
      if (!evaluation.failure.empty()) failure_ = evaluation.failure;
      if (log_likelihood > -infinity)
        pool.push_back({evaluation.point, log_likelihood, 1, std::move(evaluation.outputs)});
    }
    attempt_count_ += std::ssize(batch_);
    if (std::ssize(pool) < particle_count_ &&
        attempt_count_ < max_attempts_per_particle * particle_count_)
      return false;
    if (std::ssize(pool) < min_draw_count) {
      fail("Smc needs ", min_draw_count, " starting points with a likelihood, but ", attempt_count_,
           " draws gave ", pool.size(), failure_.empty() ? "" : "; a run failed with: " + failure_);
    }
    return true;
  }

  void serialize(StateArchive& archive) {
    archive("attempt_count", attempt_count_);
    archive("was_penalized", was_penalized_);
    archive("failure", failure_);
  }

 private:
  Index particle_count_;
  std::vector<Evaluation> batch_;
  Index attempt_count_ = 0;
  bool was_penalized_ = false;
  std::string failure_;
};

}  // namespace artesian::detail
