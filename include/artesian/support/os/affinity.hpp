#pragma once

#include <algorithm>
#include <array>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// The cores in the calling thread's affinity mask on Linux, and elsewhere those of the machine.
inline int count_affinity_cores() {
#ifdef __linux__
  std::array<cpu_set_t, 8> mask{};  // One holds 1,024 cores; Linux supports up to 8,192.
  if (::sched_getaffinity(0, sizeof(mask), mask.data()) == 0)
    return CPU_COUNT_S(sizeof(mask), mask.data());
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace artesian::detail
