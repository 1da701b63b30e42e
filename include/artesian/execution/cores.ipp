#pragma once

#include <artesian/execution/cores.hpp>
#include <artesian/support/os/affinity.hpp>

namespace artesian {

Index count_available_cores() { return detail::count_affinity_cores(); }

}  // namespace artesian
