#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <artesian/support/serialization/binary.hpp>

namespace artesian::detail {

/// Writes or reads fields in order, so that one `serialize(BinaryArchive&)` member does both.
class BinaryArchive {
 public:
  explicit BinaryArchive(BinaryReader& reader) : reader_{&reader} {}

  template <class Value>
  static void write(BinaryWriter& writer, const Value& value) {
    BinaryArchive{writer}(const_cast<Value&>(value));  // Writing modifies no field.
  }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (transfer(fields), ...);
  }

  /// When reading, throws unless `condition` holds.
  void require(bool condition, std::string_view message) const {
    if (reader_) reader_->require(condition, message);
  }

 private:
  explicit BinaryArchive(BinaryWriter& writer) : writer_{&writer} {}

  template <class Field>
  void transfer(Field& field) {
    if constexpr (requires { field.serialize(*this); }) {
      field.serialize(*this);
    } else if constexpr (requires { field.front().serialize(*this); }) {
      transfer_items(field);
    } else if (reader_) {
      field = reader_->read<Field>();
    } else {
      writer_->write(field);
    }
  }

  // Grows item by item, so that a corrupt count exhausts the input before the memory.
  template <class Item>
  void transfer_items(std::vector<Item>& items) {
    std::uint64_t count = items.size();
    transfer(count);
    for (std::size_t i = 0; i < count; ++i) transfer(reader_ ? items.emplace_back() : items[i]);
  }

  BinaryReader* reader_ = nullptr;
  BinaryWriter* writer_ = nullptr;
};

}  // namespace artesian::detail
