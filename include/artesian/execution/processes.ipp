#pragma once

#ifdef __linux__

#include <memory>
#include <utility>

#include <artesian/execution/processes.hpp>
#include <artesian/execution/worker_process.hpp>

namespace artesian {

Processes::Processes(Index count, const ProcessOptions& options)
    : worker_count_{count}, options_{options} {
  detail::check_option(count >= 1 && count <= 4096, "the number of processes", count,
                       "from 1 to 4096");
  detail::check_time_limit(options.time_limit);
}

void Processes::for_each(Index count, const Job& job, const ExecutorRef::Poll& poll) const {
  const std::scoped_lock caller_lock{caller_mutex_};
  if (!pool_) pool_.emplace(worker_count_);
  pool_->for_each(count, job, poll);
}

std::vector<Runner> Processes::isolate(const Recipe& recipe) const {
  const std::scoped_lock caller_lock{caller_mutex_};
  pool_.reset();  // A lock that another thread held during the fork would stay held in the child.
  processes_.clear();
  std::vector<Runner> runners;
  for (Index worker = 0; worker < worker_count_; ++worker) {
    auto process = std::make_shared<detail::WorkerProcess>([&] { return recipe.make(worker); },
                                                           options_.time_limit, options_.reuse);
    processes_.push_back(process);
    runners.emplace_back([process = std::move(process)](auto theta, Vector& outputs) {
      return process->run(theta, outputs);
    });
  }
  return runners;
}

// The last level to be isolated is the finest, whose runs alone can be overdue.
void Processes::interrupt(Index worker) const {
  if (const auto process = detail::at(processes_, worker).lock()) process->interrupt();
}

}  // namespace artesian

#endif
