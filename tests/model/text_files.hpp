#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/support/serialization/binary.hpp>

inline void write_file(const std::filesystem::path& path, std::string_view text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream{path, std::ios::binary} << text;
}

/// The contents of every file below a directory.
inline std::map<std::filesystem::path, std::string> read_all_files(
    const std::filesystem::path& directory) {
  std::map<std::filesystem::path, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{directory}) {
    files[entry.path()] = entry.is_regular_file() ? artesian::detail::read_bytes(entry) : "";
  }
  return files;
}

/// Why a run of an external model fails, or nothing.
template <class Worker>
std::string run_and_capture_failure(Worker& worker, const std::vector<double>& theta,
                                    std::span<double> simulated) {
  return artesian::detail::invoke_and_capture_failure([&] {
    worker(theta, simulated);
    return std::string{};
  });
}
