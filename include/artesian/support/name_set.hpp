#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// An open-addressing hash set of indices into a list of names, which its owner keeps. Unlike
/// std::unordered_set, it neither copies the names nor allocates for each one.
class NameSet {
 public:
  bool contains(std::string_view name, std::span<const std::string> names) const {
    if (slots_.empty()) return false;
    const std::uint32_t hash = compute_hash(name);
    for (std::size_t i = hash & get_mask(); slots_[i].is_used(); i = (i + 1) & get_mask()) {
      if (slots_[i].hash == hash && names[slots_[i].index] == name) return true;
    }
    return false;
  }

  /// Takes effect at the next `insert`, so that an unused set takes no memory.
  void reserve(std::size_t count) { reserved_count_ = count; }

  void insert(std::string_view name, std::uint32_t index) {
    if (2 * ++size_ > slots_.size()) {
      const std::size_t slot_count = std::bit_ceil(2 * std::max(size_, reserved_count_));
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slot_count))) {
        if (slot.is_used()) store(slot);
      }
    }
    store({compute_hash(name), index});
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t index = std::numeric_limits<std::uint32_t>::max();

    bool is_used() const { return index != Slot{}.index; }
  };

  static std::uint32_t compute_hash(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
  }

  std::size_t get_mask() const { return slots_.size() - 1; }

  void store(const Slot& slot) {
    std::size_t i = slot.hash & get_mask();
    while (slots_[i].is_used()) i = (i + 1) & get_mask();
    slots_[i] = slot;
  }

  std::vector<Slot> slots_;  // A power of two, at most half used.
  std::size_t size_ = 0;
  std::size_t reserved_count_ = 0;
};

}  // namespace artesian::detail
