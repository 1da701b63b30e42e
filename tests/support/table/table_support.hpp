#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include <artesian/io/table.hpp>

#include "test_support.hpp"

namespace table_support {

constexpr double march_10 = 18331;  // 2020-03-10: 50 years with 12 leap days, and 69 days.

inline art::Table parse(const std::string& text, art::TableOptions options = {}) {
  return art::parse_table(text, "t.csv", std::move(options));
}

inline std::filesystem::path get_case_path(const std::string& name) {
  return std::filesystem::path{ARTESIAN_TEST_DIR} / "cases" / "tables" / name;
}

inline art::Table read_case(const std::string& name, art::TableOptions options = {}) {
  return art::read_table(get_case_path(name), std::move(options));
}

}  // namespace table_support
