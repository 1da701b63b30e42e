#pragma once

#include <cstdint>
#include <system_error>
#include <utility>

#include <artesian/io/table.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian {

Table read_table(const std::filesystem::path& path, TableOptions options) {
  std::error_code error;  // `read_bytes` reports it.
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error) detail::check_table_size(size, path.string());
  return parse_table(detail::read_bytes(path), path.string(), std::move(options));
}

}  // namespace artesian
