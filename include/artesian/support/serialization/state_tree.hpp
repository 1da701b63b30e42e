#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/serialization/binary.hpp>

namespace artesian::detail {

/// One named field of a stored state, with its subfields. The values that a field takes in
/// successive elements of a sequence follow each other in its bytes, so each name is stored once.
class StateNode {
 public:
  explicit StateNode(std::string name = {}) : name_{std::move(name)} {}

  /// A stream of unnamed values: every name resolves to it, so fields are read in order.
  ARTESIAN_DECL static StateNode make_positional(BinaryReader values);

  /// Reads what `save` wrote, from the file's contents.
  ARTESIAN_DECL static StateNode read(BinaryReader& contents);
  ARTESIAN_DECL void save(const std::filesystem::path& path, const BinaryFormat& format) const;

  /// Makes what was written to this tree readable. `source` names it in error messages.
  ARTESIAN_DECL void begin_reading(const std::string& source);

  /// Null if there is none.
  ARTESIAN_DECL StateNode* find_child(std::string_view name);
  ARTESIAN_DECL StateNode& get_or_add_child(std::string_view name);

  bool has_version(std::uint32_t version) const { return is_positional_ || version_ == version; }
  std::uint32_t version() const { return version_; }
  void set_version(std::uint32_t version) { version_ = version; }

  BinaryWriter& writer() { return writer_; }

  /// Appends `bytes` without copying them. They must stay valid until `save`.
  void borrow_bytes(std::string_view bytes) {
    borrowed_.emplace_back(writer_.bytes().size(), bytes);
  }

  bool is_readable() const { return reader_.has_value(); }
  BinaryReader& reader() { return reader_.value(); }

  /// The bytes of this field and its subfields when reading began.
  std::size_t byte_count() const { return byte_count_; }

 private:
  ARTESIAN_DECL void write_index(BinaryWriter& index, std::vector<std::string_view>& values) const;
  ARTESIAN_DECL void read_index(BinaryReader& contents, int depth);
  ARTESIAN_DECL void read_values(BinaryReader& contents);

  std::string name_;
  std::uint32_t version_ = 0;  // Zero for a field that is not a section.
  bool is_positional_ = false;
  std::size_t byte_count_ = 0;
  BinaryWriter writer_;
  // With their offsets in `writer_`.
  std::vector<std::pair<std::size_t, std::string_view>> borrowed_;
  std::optional<BinaryReader> reader_;
  std::list<StateNode> children_;
};

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/serialization/state_tree.ipp>
#endif
