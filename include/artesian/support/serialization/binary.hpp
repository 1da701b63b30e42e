#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian {

/// Identifies the contents of a stored file. Increment the version whenever the layout changes.
struct BinaryFormat {
  std::string_view name = {};              ///< The kind of contents, such as "trained surrogate".
  std::uint32_t version = 1;               ///< The version that is written.
  std::uint32_t oldest_version = version;  ///< The earliest version that is still read.
};

namespace detail {

// The first byte and the line ending detect a transfer in text mode.
inline constexpr std::string_view binary_signature =
    "\x89"
    "ARTES\r\n";

template <class T>
concept StoredNumber = std::is_arithmetic_v<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// The number whose bytes start at `bytes`, in the given order.
template <StoredNumber Number>
Number decode(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(Number)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<Number>(copy);
}

/// The CRC-32 of the concatenated `parts`.
ARTESIAN_DECL std::uint32_t compute_checksum(std::span<const std::string_view> parts);

inline std::uint32_t compute_checksum(std::string_view bytes) {
  return compute_checksum({&bytes, 1});
}

}  // namespace detail

/// Collects values as little-endian bytes. Text, lists and matrices carry their sizes.
class BinaryWriter {
 public:
  /// Appends a number, in as many bytes as its type has.
  template <detail::StoredNumber Number>
  void write(Number value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(value);
    if (std::endian::native != std::endian::little) std::reverse(bytes.begin(), bytes.end());
    bytes_.append(bytes.data(), bytes.size());
  }

  /// Appends a flag as one byte.
  void write(std::same_as<bool> auto flag) { write(static_cast<std::uint8_t>(flag)); }

  /// Appends the length and the characters.
  void write(std::string_view text) {
    write_size(std::ssize(text));
    bytes_.append(text);
  }

  /// Appends the number of items, and each item.
  template <class Item>
  void write(const std::vector<Item>& items) {
    write_size(std::ssize(items));
    for (const Item& item : items) write(item);
  }

  /// Appends the numbers of rows and columns, and the elements in storage order.
  template <class Dense>
  void write(const Eigen::PlainObjectBase<Dense>& matrix) {
    write_size(matrix.rows());
    write_size(matrix.cols());
    if constexpr (std::endian::native == std::endian::little) {
      const auto data = std::as_bytes(detail::as_span(matrix));
      bytes_.append(reinterpret_cast<const char*>(data.data()), data.size());
    } else {
      for (const auto value : detail::as_span(matrix)) write(value);
    }
  }

  /// Anything with a member `write(BinaryWriter&)`.
  template <class Value>
    requires requires(const Value& value, BinaryWriter& writer) { value.write(writer); }
  void write(const Value& value) {
    value.write(*this);
  }

  /// Writes the format tag that starts a file or a section of one. See `BinaryReader::expect`.
  void write(const BinaryFormat& format) {
    write(format.name);
    write(format.version);
  }

  /// Appends raw bytes, without their length.
  void write_bytes(std::string_view bytes) { bytes_.append(bytes); }

  /// The bytes that were written so far.
  const std::string& bytes() const& { return bytes_; }

  /// Moves the bytes out of the writer.
  std::string bytes() && { return std::move(bytes_); }

  /// Writes signature, format, length, contents and CRC-32. Even after a power loss, `path` holds
  /// either the old file or the whole new one. The contents end with the `appendices`.
  ARTESIAN_DECL void save(const std::filesystem::path& path, const BinaryFormat& format,
                          std::span<const std::string_view> appendices = {}) const;

 private:
  void write_size(Index size) { write(static_cast<std::uint64_t>(size)); }

  std::string bytes_;
};

/// Reads back what a `BinaryWriter` collected. Sizes are checked against the remaining bytes.
class BinaryReader {
 public:
  /// `source` names the bytes in error messages.
  explicit BinaryReader(std::string bytes, std::string source = "the stored data")
      : bytes_{std::move(bytes)}, source_{std::move(source)} {}

  /// Opens a file from `BinaryWriter::save`, and throws unless it is complete and has `format`.
  ARTESIAN_DECL static BinaryReader load(const std::filesystem::path& path,
                                         const BinaryFormat& format);

  /// A number, flag, `std::string`, `std::vector`, Eigen matrix, or anything with a static member
  /// `read(BinaryReader&)`.
  template <class Value>
  Value read() {
    if constexpr (requires { Value::read(*this); }) {
      return Value::read(*this);
    } else {
      Value value{};
      read_into(value);
      return value;
    }
  }

  /// The unread bytes. This view and that of `read_bytes` are valid while the reader exists.
  std::string_view peek() const { return std::string_view{bytes_}.substr(position_); }

  /// Consumes `count` raw bytes. Throws if fewer remain.
  std::string_view read_bytes(std::size_t count) { return {consume(count), count}; }

  /// Reads a format tag, and throws unless `format` accepts its name and version.
  ARTESIAN_DECL void expect(const BinaryFormat& format);

  /// The version in the last format tag that `expect` read; zero before the first.
  std::uint32_t version() const { return version_; }

  /// Reports the data as damaged unless `condition` holds.
  void require(bool condition, std::string_view problem) const {
    if (!condition) throw_damage_error(problem);
  }

  /// The name of the data in error messages.
  const std::string& source() const { return source_; }

  /// The number of unread bytes.
  std::size_t remaining() const { return bytes_.size() - position_; }

  /// Throws if unread bytes remain.
  void finish() const { require(remaining() == 0, "it goes on past its end"); }

 private:
  [[noreturn]] ARTESIAN_DECL void throw_damage_error(std::string_view problem) const;

  const char* consume(std::size_t count) {
    require(count <= remaining(), "it ends too soon");
    return bytes_.data() + std::exchange(position_, position_ + count);
  }

  template <detail::StoredNumber Number>
  void read_into(Number& value) {
    value = detail::decode<Number>(consume(sizeof(Number)));
  }

  void read_into(bool& flag) { flag = read<std::uint8_t>() != 0; }

  void read_into(std::string& text) {
    const auto size = read<std::uint64_t>();
    text.assign(consume(size), size);
  }

  // Grows as the items arrive, so that a corrupt count exhausts the bytes, not the memory.
  template <class Item>
  void read_into(std::vector<Item>& items) {
    const auto count = read<std::uint64_t>();
    require(count <= remaining(), "it ends too soon");
    while (items.size() < count) items.push_back(read<Item>());
  }

  template <class Dense>
  void read_into(Eigen::PlainObjectBase<Dense>& matrix) {
    const auto rows = read<std::int64_t>();
    const auto columns = read<std::int64_t>();
    const auto is_valid_size = [](Index size, Index fixed) {
      return fixed == Eigen::Dynamic ? size >= 0 : size == fixed;
    };
    require(is_valid_size(rows, Dense::RowsAtCompileTime) &&
                is_valid_size(columns, Dense::ColsAtCompileTime),
            "a matrix has the wrong shape");
    const auto max_element_count = static_cast<Index>(remaining() / sizeof(typename Dense::Scalar));
    require(columns == 0 || rows <= max_element_count / columns, "it ends too soon");
    matrix.resize(rows, columns);
    for (auto& value : detail::as_span(matrix)) read_into(value);
  }

  std::string bytes_;
  std::string source_;
  std::size_t position_ = 0;
  std::uint32_t version_ = 0;
};

namespace detail {

/// Saves one value as a separate file.
template <class Value>
void save_value(const Value& value, const std::filesystem::path& path, const BinaryFormat& format) {
  BinaryWriter writer;
  writer.write(value);
  writer.save(path, format);
}

template <class Value>
Value load_value(const std::filesystem::path& path, const BinaryFormat& format) {
  BinaryReader reader = BinaryReader::load(path, format);
  auto value = reader.read<Value>();
  reader.finish();
  return value;
}

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/serialization/binary.ipp>
#endif
