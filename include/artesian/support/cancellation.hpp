#pragma once

#include <exception>
#include <functional>
#include <utility>

namespace artesian::detail {

/// Thrown through a long computation to abandon it.
struct Cancellation : std::exception {};

/// While it exists, `CancellationScope::check` on this thread calls `is_cancelled`, which may be
/// null. The loops of a solver thus need no argument that each of their callers would pass on.
class CancellationScope {
 public:
  explicit CancellationScope(const std::function<bool()>* is_cancelled)
      : previous_{std::exchange(get_current(), is_cancelled)} {}
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope() { get_current() = previous_; }

  static void check() {
    const std::function<bool()>* is_cancelled = get_current();
    if (is_cancelled != nullptr && (*is_cancelled)()) throw Cancellation{};
  }

 private:
  static const std::function<bool()>*& get_current() {
    thread_local const std::function<bool()>* current = nullptr;
    return current;
  }

  const std::function<bool()>* previous_;
};

}  // namespace artesian::detail
