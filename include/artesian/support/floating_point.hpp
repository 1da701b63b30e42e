#pragma once

#include <cfenv>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include <artesian/support/cancellation.hpp>
#include <artesian/support/config.hpp>

// Artesian computes with NaN and infinity, on which a host may trap. Its entry points therefore
// switch to the default floating-point environment, and switch back to call the host's code.

namespace artesian::detail {

/// True only if the thread has no traps, rounds to nearest and keeps subnormal numbers.
inline bool is_default_floating_point_mode() {
#ifdef __SSE2__
  return (_mm_getcsr() & ~unsigned{_MM_EXCEPT_MASK}) == _MM_MASK_MASK;
#else
  return false;
#endif
}

inline void set_default_floating_point_environment() {
  std::fesetenv(FE_DFL_ENV);
#ifdef __SSE2__
  _mm_setcsr(_MM_MASK_MASK);  // MinGW's fesetenv sets only the x87 unit.
#endif
}

/// The floating-point environment of the thread that constructs it.
class HostEnvironment {
 public:
  HostEnvironment() { std::fegetenv(&environment_); }

  void restore() const {
    std::fesetenv(&environment_);
#ifdef __SSE2__
    _mm_setcsr(sse_state_);
#endif
  }

  /// Calls the host's code from Artesian's. Under default settings that costs one register read.
  template <class Callback>
  decltype(auto) invoke(const Callback& callback) const {
    const ResetOnExit reset;
    const CancellationScope scope{nullptr};  // The host's code may use the library too.
    if (!is_default_) restore();
    return callback();
  }

 private:
  struct ResetOnExit {
    ~ResetOnExit() {
      if (!is_default_floating_point_mode()) set_default_floating_point_environment();
    }
  };

  std::fenv_t environment_{};
#ifdef __SSE2__
  unsigned sse_state_ = _mm_getcsr();
#endif
  bool is_default_ = is_default_floating_point_mode();
};

/// Sets the default environment for a scope, then restores the previous one with its status flags.
class FloatingPointGuard {
 public:
  FloatingPointGuard() { set_default_floating_point_environment(); }
  FloatingPointGuard(const FloatingPointGuard&) = delete;
  FloatingPointGuard& operator=(const FloatingPointGuard&) = delete;
  ~FloatingPointGuard() { host_.restore(); }

  const HostEnvironment& host() const { return host_; }

 private:
  HostEnvironment host_;
};

}  // namespace artesian::detail
