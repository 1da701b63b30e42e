#pragma once

#include <utility>

#include <unistd.h>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// Owns a file descriptor. A negative one, from a failed call, is invalid.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_{descriptor} {}
  Descriptor(Descriptor&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor() {
    if (is_valid()) ::close(descriptor_);
  }

  int get() const { return descriptor_; }
  bool is_valid() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

}  // namespace artesian::detail
