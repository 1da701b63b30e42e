#pragma once

#include <utility>

#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/glue/sample_queue.hpp>

namespace artesian {
namespace detail {

class GlueRun {
 public:
  GlueRun(const Target& target, const GlueOptions& options, std::uint64_t seed)
      : queue_{target, options, seed} {
    enqueue_tasks();
  }

  Index task_count() const { return queue_.task_count(); }
  SamplerTask make_task(Index task_index) { return queue_.make_task(task_index); }
  bool finished() const { return task_count() == 0; }

  void synchronize(const ExecutorRef& /*executor*/) {
    queue_.end_round();
    enqueue_tasks();
    if (finished()) queue_.require_behavioural();
  }

  Status status() const {
    return {.phase = "sampling",
            .share_done = static_cast<double>(get_run_count()) /
                          static_cast<double>(queue_.options().samples)};
  }

  Draws draws() const {
    GlueReport report;
    Draws result = queue_.make_draws(get_run_count(), report);
    result.details = std::move(report);
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", "Glue");
    archive.section("state", 1, [&](StateArchive& fields) {
      fields("queue", queue_);
      fields("next_sample_index", next_sample_index_);
    });
  }

 private:
  Index get_run_count() const { return queue_.levels().back().runs; }

  void enqueue_tasks() {
    while (next_sample_index_ < queue_.options().samples && queue_.has_capacity())
      queue_.add({.sample_index = next_sample_index_++, .level = queue_.finest_level()});
    queue_.begin_round();
  }

  SampleQueue queue_;
  Index next_sample_index_ = 0;
};

}  // namespace detail

AnySamplerRun Glue::start(const Target& target, std::uint64_t seed) const {
  detail::require_untempered(target, "Glue");
  return detail::GlueRun{target, options_, seed};
}

}  // namespace artesian
