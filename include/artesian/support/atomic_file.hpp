#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include <artesian/support/error.hpp>
#include <artesian/support/os/output_file.hpp>

namespace artesian::detail {

/// Writes to PATH.partial, which replaces PATH at `commit`. Whenever the program or the
/// machine stops, PATH holds either its old contents or the complete new ones.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path) : path_{std::move(path)} {
    std::error_code error;
    // Preserves symbolic links.
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
    if (error) throw_error(error.message());
    const auto status = std::filesystem::status(target_, error);
    if (exists(status) && !is_regular_file(status)) throw_error("it is not a regular file");
    temporary_path_ = std::filesystem::path{target_} += ".partial";
    file_.emplace(temporary_path_, OutputFile::Mode::truncate, path_);
    if (exists(status)) std::filesystem::permissions(temporary_path_, status.permissions(), error);
  }

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  ~AtomicFile() {
    file_.reset();
    std::error_code ignored;
    if (!is_committed_) std::filesystem::remove(temporary_path_, ignored);
  }

  /// For a library that writes by name, instead of `write`.
  const std::filesystem::path& temporary_path() const { return temporary_path_; }

  void write(std::string_view bytes) { get_file().write(bytes); }

  /// Returns once the contents, and then the name, are on the disk.
  void commit() {
    get_file().sync();
    file_.reset();  // Windows cannot rename an open file.
    std::error_code error;
    std::filesystem::rename(temporary_path_, target_, error);
    is_committed_ = !error;
    if (is_committed_) error = sync_directory(target_.parent_path());
    if (error) throw_error(error.message());
  }

  [[noreturn]] void throw_error(std::string_view cause) const {
    fail("cannot write ", path_.string(), ": ", cause);
  }

 private:
  const OutputFile& get_file() const {
    if (!file_) throw_error("it has been closed");
    return *file_;
  }

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_path_;
  std::optional<OutputFile> file_;
  bool is_committed_ = false;
};

}  // namespace artesian::detail
