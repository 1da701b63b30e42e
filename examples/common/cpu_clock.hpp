#pragma once

#include <ctime>

namespace example {

/// Processor time since its construction, over all threads.
class CpuClock {
 public:
  double seconds() const { return static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC; }

 private:
  std::clock_t start_ = std::clock();
};

}  // namespace example
