#pragma once

#include <limits>
#include <vector>

#include <artesian/sampler/linearised.hpp>
#include <artesian/sampler/optimization/mode_search.hpp>

namespace artesian {
namespace detail {

class LinearisedRun {
 public:
  LinearisedRun(const Target& target, std::uint64_t seed, const LinearisedOptions& options)
      : target_{target},
        seed_{seed},
        search_{target, target.finest(), seed, options.starts, std::numeric_limits<Index>::max()},
        evaluations_(to_size(options.draws)) {}

  Index task_count() const {
    return search_.finished() ? std::ssize(evaluations_) : search_.task_count();
  }
  SamplerTask make_task(Index index) {
    return search_.finished() ? draw(index) : search_.make_task(index, target_);
  }
  bool finished() const { return is_finished_; }
  Status status() const { return {.phase = search_.finished() ? "drawing" : "mode search"}; }

  void synchronize(const ExecutorRef& /*executor*/) {
    is_finished_ = search_.finished();
    if (is_finished_) return;
    search_.synchronize();
    if (!search_.find_highest().has_started())
      fail("no starting point runs: every draw from the prior failed or had zero likelihood");
  }

  Draws draws() const {
    Draws result{.weighted = true, .ending = is_finished_ ? Ending::complete : Ending::stopped};
    std::vector<Draw>& chain = result.chains.emplace_back();
    for (const Evaluation& evaluation : evaluations_) {
      if (evaluation.log_likelihood == -infinity) continue;
      chain.push_back({evaluation.point, evaluation.log_likelihood});
      if (evaluation.outputs.size() > 0)
        result.draws_with_outputs.push_back(
            {evaluation.point, evaluation.log_likelihood, 1, evaluation.outputs});
    }
    if (const auto mode = search_.get_mode(target_.prior)) result.details = *mode;
    result.notes.push_back(warning(
        "These draws are from a linearised posterior, which can be far from the true one."));
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", "Linearised");
    archive.require_unchanged("draws", evaluations_.size());
    archive.section("state", 1, [&](StateArchive& fields) {
      fields("search", search_);
      fields("evaluations", evaluations_);
      fields("is_finished", is_finished_);
    });
  }

 private:
  SamplerTask draw(Index index) {
    Random random{seed_, "linearised", index};
    Evaluation& evaluation = at(evaluations_, index);
    evaluation.point = target_.prior.from_standard_normal(search_.find_highest().draw_z(random));
    if (target_.prior.log_prior(evaluation.point) > -infinity) co_yield evaluation;
  }

  Target target_;
  std::uint64_t seed_;
  ModeSearch search_;
  std::vector<Evaluation> evaluations_;
  bool is_finished_ = false;
};

}  // namespace detail

Linearised::Linearised(const LinearisedOptions& options) : options_{options} {
  detail::check_option(options.starts >= 1 && options.starts <= 1000, "starts", options.starts,
                       "from 1 to 1000");
  detail::check_option(options.draws >= 2 && options.draws <= 100'000, "draws", options.draws,
                       "from 2 to 100000");
}

AnySamplerRun Linearised::start(const Target& target, std::uint64_t seed) const {
  detail::require_max_dimension(target, max_dimension, "Linearised");
  return detail::LinearisedRun{target, seed, options_};
}

}  // namespace artesian
