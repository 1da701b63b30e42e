#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace example {

/// The directory of real records, which the project does not ship. Tests and benchmarks that need
/// it are skipped without it.
inline std::optional<std::filesystem::path> find_reference_data() {
  const char* directory = std::getenv("ARTESIAN_REFERENCE_DATA");  // NOLINT(concurrency-mt-unsafe)
  if (directory == nullptr) return std::nullopt;
  return directory;
}

}  // namespace example
