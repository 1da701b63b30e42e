#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <netcdf.h>

#include <artesian/support/atomic_file.hpp>
#include <artesian/support/number.hpp>

namespace artesian::detail {

/// The length of the UTF-8 character at the start of `text`, or 0 if there is none.
inline std::size_t get_utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return 1;
  if (length == 1 || length > std::min<std::size_t>(text.size(), 4)) return 0;
  unsigned code = byte(0) & (0xFFU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (std::countl_one(byte(i)) != 1) return 0;
    code = (code << 6U) | (byte(i) & 0x3FU);
  }
  const unsigned min_code_point = length == 2 ? 0x80 : 1U << (5 * length - 4);
  return code >= min_code_point && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length
                                                                                        : 0;
}

/// Escapes bytes that are not UTF-8 as \xE9, since Python rejects a whole file for one of them.
inline std::string escape_invalid_utf8(std::string_view text,
                                       std::size_t max_bytes = std::string::npos) {
  std::string result;
  while (!text.empty() && result.size() < max_bytes) {
    const std::size_t length = text.front() == '\0' ? 0 : get_utf8_length(text);
    const unsigned byte = static_cast<unsigned char>(text.front());
    constexpr std::string_view hex = "0123456789ABCDEF";
    result += length > 0 ? std::string{text.substr(0, length)}
                         : std::string{'\\', 'x', hex[byte / 16], hex[byte % 16]};
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

/// netCDF allows no slash or control character in a name, no blank at its end, no punctuation at
/// its start, and at most 256 bytes.
inline std::string make_netcdf_name(std::string_view text) {
  std::string name = escape_invalid_utf8(text, 230);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == '/' || c < ' ' || c == 0x7F; }, '_');
  if (name.back() == ' ') name.back() = '_';
  const char first = name.front();
  const bool ascii = static_cast<unsigned char>(first) < 0x80;
  return ascii && !is_letter(first) && !is_digit(first) && first != '_' ? '_' + name : name;
}

/// A netCDF-4 file that is written group by group, and appears under its name at `commit`.
class NetcdfFile {
 public:
  explicit NetcdfFile(const std::filesystem::path& path) : file_{path} {
    // An absolute path, which netCDF cannot take for a URL.
    check(nc_create(std::filesystem::absolute(file_.temporary_path()).c_str(),
                    NC_NETCDF4 | NC_CLOBBER, &root_));
  }

  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  ~NetcdfFile() {
    if (root_ >= 0) nc_close(root_);
  }

  void begin_group(const char* name) {
    check(nc_def_grp(root_, name, &group_));
    write_attribute("inference_library", "artesian");
  }

  void write_attribute(const char* name, std::string_view text, int variable = NC_GLOBAL) {
    const std::string valid_text = escape_invalid_utf8(text);
    check(nc_put_att_text(group_, variable, name, valid_text.size(), valid_text.data()));
  }

  /// A dimension whose coordinates count up from `first`.
  void write_index_dimension(const char* name, std::size_t first, std::size_t size) {
    std::vector<long long> indices(size);
    std::iota(indices.begin(), indices.end(), static_cast<long long>(first));
    check(nc_put_var_longlong(group_, define_dimension(name, size, NC_INT64), indices.data()));
  }

  /// A dimension whose coordinates are text.
  void write_label_dimension(const char* name, std::vector<std::string> texts) {
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (std::string& text : texts) pointers.push_back((text = escape_invalid_utf8(text)).c_str());
    check(nc_put_var_string(group_, define_dimension(name, texts.size(), NC_STRING),
                            pointers.data()));
  }

  void write_variable(const std::string& name, std::initializer_list<const char*> dimensions,
                      std::span<const double> values, std::string_view long_name = {}) {
    std::vector<int> ids;
    std::size_t size = 1;
    for (const char* dimension : dimensions) {
      std::size_t length = 0;
      check(nc_inq_dimid(group_, dimension, &ids.emplace_back()));
      check(nc_inq_dimlen(group_, ids.back(), &length));
      size *= length;
    }
    if (size != values.size())
      file_.throw_error(
          concat("'", name, "' has ", values.size(), " values for ", size, " elements"));
    int variable = 0;
    check(nc_def_var(group_, name.c_str(), NC_DOUBLE, static_cast<int>(ids.size()), ids.data(),
                     &variable),
          name);
    if (!long_name.empty()) write_attribute("long_name", long_name, variable);
    check(nc_put_var_double(group_, variable, values.data()));
  }

  void commit() {
    check(nc_close(std::exchange(root_, -1)));
    file_.commit();
  }

 private:
  int define_dimension(const char* name, std::size_t size, nc_type type) {
    int id = 0;
    int variable = 0;
    check(nc_def_dim(group_, name, size, &id));
    check(nc_def_var(group_, name, type, 1, &id, &variable));
    return variable;
  }

  void check(int status, const std::string& name = {}) const {
    if (status != NC_NOERR)
      file_.throw_error(nc_strerror(status) + (name.empty() ? "" : ", at '" + name + "'"));
  }

  AtomicFile file_;
  int root_ = -1;
  int group_ = -1;
};

}  // namespace artesian::detail
