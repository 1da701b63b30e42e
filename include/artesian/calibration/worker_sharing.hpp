#pragma once

#include <concepts>

#include <artesian/execution/serial.hpp>
#include <artesian/model/levels.hpp>

namespace artesian::detail {

template <class M, Executor X>
void check_worker_sharing() {
  static_assert(std::same_as<X, Serial> || IsolatingExecutor<X> || is_shareable<M>,
                "This model changes when it is called, so workers cannot share it; give each its "
                "own with PerWorker{factory}.");
}

}  // namespace artesian::detail
