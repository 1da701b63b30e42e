#pragma once

#include <mutex>

namespace artesian::detail {

/// Held while a process is started and while a program is copied. A child that inherited the open
/// copy would keep it from being run ("Text file busy"). It is process-wide, like descriptors.
inline std::mutex spawn_lock;

}  // namespace artesian::detail
