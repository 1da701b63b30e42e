#pragma once

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <artesian/support/error.hpp>

#include "common/reference_data.hpp"

namespace art = artesian;

/// Checks that `action` throws an `art::Error` whose message holds every one of `words`.
template <std::invocable Action, class... Words>
void check_error(Action action, const Words&... words) {
  std::string message = "(nothing was thrown)";
  try {
    action();
  } catch (const art::Error& error) {
    message = error.what();
  }
  for (const std::string_view word : {std::string_view{words}...}) {
    CHECK_MESSAGE(message.find(word) != std::string::npos, "'", std::string{word},
                  "' is not in: ", message);
  }
}

/// An empty directory under the working directory, removed with its contents at the end.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::string& name) : path_{"scratch_" + name} {
    std::filesystem::remove_all(path_);
    std::filesystem::create_directory(path_);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};
