#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/serialization/binary.hpp>

// xtensor's reader is not used: it allocates whatever a header claims, does not notice a file that
// ends early, and misreads the length of headers of 128 bytes or more.

namespace artesian::detail {

/// The parts of a file in NumPy's format, versions 1 to 3.
class NpyFile {
 public:
  NpyFile(std::string bytes, std::string name) : name_{std::move(name)}, bytes_{std::move(bytes)} {
    if (!bytes_.starts_with("\x93NUMPY") || bytes_.size() < 12)
      throw_error("it is not a .npy file");
    const int version = decode<std::uint8_t>(&bytes_[6]);
    if (version < 1 || version > 3)
      throw_error("its format version is ", version, ", not 1, 2 or 3");
    const std::size_t start = version == 1 ? 10 : 12;
    const std::size_t length =
        version == 1 ? decode<std::uint16_t>(&bytes_[8]) : decode<std::uint32_t>(&bytes_[8]);
    if (length > bytes_.size() - start) throw_error("it ends inside its header");
    header_ = bytes_.substr(start, length);
    std::erase(header_, ' ');
    std::replace(header_.begin(), header_.end(), '"', '\'');
    data_start_ = start + length;
  }

  Matrix read_matrix() const {
    const std::string_view type = get_field("'descr':'", "'");
    if (type == "<f8") return decode_matrix<double>(std::endian::little);
    if (type == ">f8") return decode_matrix<double>(std::endian::big);
    if (type == "<f4") return decode_matrix<float>(std::endian::little);
    if (type == ">f4") return decode_matrix<float>(std::endian::big);
    throw_error("its type is '", type.substr(0, 20), "', not float64 or float32");
  }

 private:
  template <class... Parts>
  [[noreturn]] void throw_error(const Parts&... parts) const {
    fail("cannot read ", name_, ": ", parts...);
  }

  // The text between `key` and the first of `delimiters` after it.
  std::string_view get_field(std::string_view key, std::string_view delimiters) const {
    const std::size_t start = header_.find(key);
    const std::size_t end =
        start == std::string::npos ? start : header_.find_first_of(delimiters, start + key.size());
    if (end == std::string::npos) {
      throw_error("its header has no plain ", key.substr(0, key.find(':')), " entry");
    }
    return std::string_view{header_}.substr(start + key.size(), end - start - key.size());
  }

  std::vector<Index> parse_shape() const {
    const std::string_view text = get_field("'shape':(", ")");
    std::vector<Index> sizes;
    for (std::string_view remainder = text; !remainder.empty();) {
      const std::string_view item = remainder.substr(0, remainder.find(','));
      const char* last = item.data() + item.size();
      const auto [end, error] = std::from_chars(item.data(), last, sizes.emplace_back());
      if (error != std::errc{} || end != last || sizes.back() < 0) {
        throw_error("its shape (", text.substr(0, 80), ") is not a list of sizes");
      }
      remainder.remove_prefix(std::min(item.size() + 1, remainder.size()));
    }
    if (sizes.empty() || sizes.size() > 2) {
      throw_error("it has ", sizes.size(), " dimensions, not 1 or 2");
    }
    sizes.resize(2, 1);
    return sizes;
  }

  template <class Number>
  Matrix decode_matrix(std::endian order) const {
    const std::string_view fortran = get_field("'fortran_order':", ",}");
    if (fortran != "True" && fortran != "False")
      throw_error("its fortran_order is not True or False");
    const std::vector<Index> sizes = parse_shape();
    const Index rows = sizes[0];
    const Index columns = sizes[1];
    const Index element_size = sizeof(Number);
    const auto size = static_cast<Index>(bytes_.size() - data_start_);
    if ((columns > 0 && rows > size / element_size / columns) ||
        rows * columns * element_size != size) {
      throw_error("its ", size, " bytes of data do not make ", rows, " x ", columns, " numbers");
    }
    Matrix matrix(rows, columns);
    const bool by_column = fortran == "True";
    for (Index k = 0; k < matrix.size(); ++k) {
      (by_column ? matrix(k) : matrix(k / columns, k % columns)) =
          decode<Number>(bytes_.data() + data_start_ + k * element_size, order);
    }
    return matrix;
  }

  std::string name_;
  std::string bytes_;
  std::string header_;
  std::size_t data_start_ = 0;
};

}  // namespace artesian::detail
