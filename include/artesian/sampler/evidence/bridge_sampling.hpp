#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <span>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/sampler/evidence/bridge_estimate.hpp>
#include <artesian/sampler/evidence/constraint_probability.hpp>
#include <artesian/sampler/evidence/fitted_density.hpp>

namespace artesian::detail {

/// A sentence for a summary.
inline std::string describe_evidence(const Evidence& evidence) {
  return concat(
      std::fixed, std::setprecision(2), "The log evidence is ", evidence.log_value, " ± ",
      evidence.standard_error,
      evidence.is_reliable ? "." : ", but that error is unreliable: allow the estimate more runs.");
}

/// A `SamplerRun` that estimates the evidence from posterior draws. A density fitted to each half
/// of the draws is bridged with the other half. Its draws are empty, and their details an
/// `Evidence`.
class BridgeSampling {
 public:
  /// Dependent `draws` must be adjacent. Unless they `are_exact` draws of the posterior, with its
  /// log-likelihoods, they only shape the density for importance sampling.
  BridgeSampling(const Parameters& prior, const std::vector<Draw>& draws, bool are_exact,
                 const EvidenceOptions& options, std::uint64_t seed)
      : prior_{prior},
        options_{options},
        seed_{seed},
        constraints_{prior},
        at_posterior_(are_exact ? std::ssize(draws) : 0),
        batch_(to_size(std::min(first_batch_size, options.max_runs))) {
    const std::vector<Vector> points = get_points(draws);
    const std::size_t half = points.size() / 2;
    if (are_exact) densities_.emplace_back(prior, std::span{points}.subspan(half));
    densities_.emplace_back(prior, std::span{points}.first(are_exact ? half : points.size()));
    for (Index i = 0; i < at_posterior_.size(); ++i) {
      const Draw& draw = at(draws, i);
      // A finite value at a point that the density excludes keeps the ESS defined.
      at_posterior_[i] = std::min(
          compute_log_ratio(draw.point, draw.log_likelihood, densities_[to_size(i) < half ? 0 : 1]),
          draw.log_likelihood + max_log_ratio);
    }
  }

  /// Makes the first round verify that the likelihood at `draw` is the one that it records.
  void verify_draw(const Draw& draw) { reference_ = draw; }

  Index task_count() const { return std::ssize(batch_); }
  bool finished() const { return batch_.empty(); }
  static Status status() { return {.phase = "bridge sampling"}; }
  const Evidence& evidence() const { return evidence_; }

  Draws draws() const {
    return {.ending = finished() ? Ending::complete : Ending::stopped, .details = evidence_};
  }

  SamplerTask make_task(Index task_index) {
    const Index index = at_proposals_.size() + task_index;
    if (index == 0 && reference_) co_yield verify_reference();
    Random random{seed_, "bridge", index};
    const FittedDensity& density = at(densities_, index % std::ssize(densities_));
    Evaluation evaluation{density.draw(random)};
    ProposalResult& result = at(batch_, task_index);
    result.has_run = prior_.log_prior(evaluation.point) > -infinity;
    if (!result.has_run) co_return;
    co_yield evaluation;
    result.log_ratio = compute_log_ratio(evaluation.point, evaluation.log_likelihood, density);
  }

  void synchronize(const ExecutorRef& /*executor*/) {
    Index count = at_proposals_.size();
    at_proposals_.conservativeResize(count + task_count());
    for (const ProposalResult& result : batch_) {
      at_proposals_[count++] = result.log_ratio;
      run_count_ += result.has_run ? 1 : 0;
    }
    update_estimate();
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the evidence's draws",
                              concat(std::setprecision(6), compute_sum(at_posterior_)));
    archive.section("bridge_sampling", 1, [&](StateArchive& fields) {
      fields("log_ratios", at_proposals_);
      fields("run_count", run_count_);
    });
    if (archive.is_restoring() && at_proposals_.size() > 0) update_estimate();
  }

 private:
  static constexpr Index first_batch_size = 300;
  static constexpr Index max_batch_size = 4096;
  static constexpr double max_log_ratio = 1e5;

  struct ProposalResult {
    double log_ratio = -infinity;
    bool has_run = false;
  };

  double compute_log_ratio(const Vector& point, double log_likelihood,
                           const FittedDensity& density) const {
    if (log_likelihood == -infinity) return -infinity;
    return prior_.log_prior(point) + log_likelihood - density.compute_log_density(point);
  }

  SamplerTask verify_reference() {
    constexpr double tolerance = 1;  // A solver's noise and an approximate GP stay below it.
    Evaluation repeat{reference_.value().point};
    co_yield repeat;
    ++run_count_;
    if (std::abs(repeat.log_likelihood - reference_.value().log_likelihood) > tolerance) {
      fail("the posterior is from another model or likelihood: a draw has log-likelihood ",
           reference_.value().log_likelihood, ", and now gets ", repeat.log_likelihood);
    }
  }

  void update_estimate() {
    evidence_ = compute_bridge_estimate(at_proposals_, at_posterior_);
    const bool is_precise =
        evidence_.is_reliable && evidence_.standard_error <= options_.standard_error;
    evidence_.log_value -= constraints_.log_value;
    evidence_.standard_error =
        std::hypot(evidence_.standard_error, std::sqrt(constraints_.variance));
    evidence_.runs = run_count_;
    const Index count = at_proposals_.size();
    const Index size = std::min({count / 4 * 2, max_batch_size, options_.max_runs - count});
    batch_.assign(is_precise ? 0 : to_size(std::max<Index>(size, 0)), {});
  }

  Parameters prior_;
  EvidenceOptions options_;
  std::uint64_t seed_;
  ConstraintProbability constraints_;
  std::vector<FittedDensity> densities_;
  Vector at_posterior_;  // The log ratios, as is the next.
  Vector at_proposals_;
  std::vector<ProposalResult> batch_;  // Of the present round.
  std::optional<Draw> reference_;
  Index run_count_ = 0;
  Evidence evidence_;
};

}  // namespace artesian::detail
