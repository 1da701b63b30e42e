#pragma once

#include <artesian/execution/thread_pool.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

Threads::Threads(Index count) : worker_count_{count} {
  detail::check_option(count >= 1 && count <= 4096, "the number of threads", count,
                       "from 1 to 4096");
  pool_ = std::make_unique<detail::ThreadPool>(count);
}

Threads::~Threads() = default;

void Threads::for_each(Index count, const Job& job, const ExecutorRef::Poll& poll) const {
  pool_->for_each(count, job, poll);
}

}  // namespace artesian
