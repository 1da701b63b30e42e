#pragma once

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The number of cores in the calling thread's CPU affinity mask, which Slurm and `taskset`
/// restrict.
ARTESIAN_DECL Index count_available_cores();

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/execution/cores.ipp>
#endif
