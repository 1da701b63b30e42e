#pragma once

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <locale>
#include <string>

#ifndef _WIN32
#include <sys/file.h>
#endif

#include <artesian/support/os/output_file.hpp>

namespace artesian::detail {

[[noreturn]] inline void throw_directory_in_use(const std::filesystem::path& directory) {
  fail(directory.string(),
       " is in use by another calibration; wait for it, or use another directory");
}

#ifdef _WIN32

/// Excludes other calibrations from a checkpoint directory, by not sharing its file `lock`.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory) {
    const std::filesystem::path path = directory / "lock";
    stream_.reset(::_wfsopen(path.c_str(), L"abN", _SH_DENYRW));
    if (stream_) return;
    const int cause = errno;
    if (cause == EACCES && exists(path)) throw_directory_in_use(directory);
    fail("cannot write ", path.string(), ": ", std::generic_category().message(cause));
  }

 private:
  Stream stream_;
};

#else

/// Excludes other calibrations from a checkpoint directory, through its file `lock`.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory)
      : file_{directory / "lock", OutputFile::Mode::append} {
    if (::flock(file_.get_descriptor(), LOCK_EX | LOCK_NB) == 0) return;
    const bool is_unsupported = errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP;
    file_.check(is_unsupported || errno == EWOULDBLOCK);
    if (!is_unsupported || has_live_owner(directory / "lock")) throw_directory_in_use(directory);
    clear_owner();
    file_.write(concat(::getpid(), ' ', get_host_name(), '\n'));
  }

  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;

  // Closing would leave the lock with any worker process that was forked meanwhile.
  ~DirectoryLock() {
    if (::flock(file_.get_descriptor(), LOCK_UN) != 0) clear_owner();
  }

 private:
  static std::string get_host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
  }

  // Without `flock`, as on Lustre mounted `noflock`, the file names its owner. An owner on another
  // host cannot be tested, and a killed job usually resumes on another host, so it counts as dead.
  static bool has_live_owner(const std::filesystem::path& path) {
    std::ifstream file{path};
    file.imbue(std::locale::classic());
    pid_t owner = 0;
    std::string host;
    return file >> owner >> host && host == get_host_name() && owner > 0 && owner != ::getpid() &&
           ::kill(owner, 0) == 0;
  }

  bool clear_owner() const { return ::ftruncate(file_.get_descriptor(), 0) == 0; }

  OutputFile file_;
};

#endif

}  // namespace artesian::detail
