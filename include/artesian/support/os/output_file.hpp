#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#include <share.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

#include <artesian/support/error.hpp>

namespace artesian::detail {

struct StreamCloser {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

using Stream = std::unique_ptr<std::FILE, StreamCloser>;

/// A binary file that is open for writing, and that child programs do not inherit.
class OutputFile {
 public:
  enum class Mode {
    truncate,
    append,  ///< Unbuffered, so that a killed process loses nothing.
  };

  /// Errors name `display_path`, or else `path`.
  OutputFile(const std::filesystem::path& path, Mode mode,
             const std::filesystem::path& display_path = {})
      : display_path_{display_path.empty() ? path : display_path} {
#ifdef _WIN32
    stream_.reset(::_wfsopen(path.c_str(), mode == Mode::append ? L"abN" : L"wbN", _SH_DENYNO));
#else
    stream_.reset(std::fopen(path.c_str(), mode == Mode::append ? "abe" : "wbe"));
#endif
    check(stream_ != nullptr);
    if (mode == Mode::append) std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
  }

  void write(std::string_view bytes) const {
    check(bytes.empty() ||
          std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }

  /// Returns once all that was written is on the disk.
  void sync() const {
#ifdef _WIN32
    check(std::fflush(stream_.get()) == 0 && ::_commit(get_descriptor()) == 0);
#else
    check(std::fflush(stream_.get()) == 0 && ::fsync(get_descriptor()) == 0);
#endif
  }

  int get_descriptor() const { return ::fileno(stream_.get()); }

  /// Throws the cause in `errno` unless `succeeded`.
  void check(bool succeeded) const {
    const int cause = errno;
    if (!succeeded)
      fail("cannot write ", display_path_.string(), ": ", std::generic_category().message(cause));
  }

 private:
  std::filesystem::path display_path_;
  Stream stream_;
};

/// Forces the names in `directory` to the disk. Windows has no such call.
inline std::error_code sync_directory([[maybe_unused]] const std::filesystem::path& directory) {
#ifndef _WIN32
  const Stream stream{std::fopen(directory.c_str(), "re")};
  // Some network file systems cannot sync a directory, and return EINVAL.
  if (!stream || (::fsync(::fileno(stream.get())) != 0 && errno != EINVAL))
    return {errno, std::generic_category()};
#endif
  return {};
}

}  // namespace artesian::detail
