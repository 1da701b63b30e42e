#pragma once

#include <chrono>

#include <artesian/support/config.hpp>

namespace artesian::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

}  // namespace artesian::detail
