#include <csignal>
#include <filesystem>
#include <string>

#include <sys/resource.h>

#include <artesian/support/atomic_file.hpp>
#include <artesian/support/serialization/binary.hpp>

#include "test_support.hpp"

namespace atomic_file_test {

namespace fs = std::filesystem;
using art::detail::AtomicFile;
using art::detail::read_bytes;

void write_file(const fs::path& path, const std::string& text) {
  AtomicFile file{path};
  file.write(text);
  file.commit();
}

TEST_CASE("a file changes only at its commit") {
  const TemporaryDirectory directory{"atomic"};
  write_file(directory / "a", "old");
  {
    AtomicFile abandoned{directory / "a"};
    abandoned.write(std::string(100'000, 'x'));
    CHECK(read_bytes(directory / "a") == "old");
  }
  CHECK(read_bytes(directory / "a") == "old");
  CHECK(!fs::exists(directory / "a.partial"));

  AtomicFile file{directory / "a"};
  file.write("new");
  file.commit();
  CHECK(read_bytes(directory / "a") == "new");
  check_error([&] { file.write("more"); }, "closed");
}

TEST_CASE("a replaced file keeps its links and permissions") {
  const TemporaryDirectory directory{"atomic_link"};
  constexpr auto permissions = fs::perms::owner_read | fs::perms::owner_write;
  write_file(directory / "a", "old");
  fs::permissions(directory / "a", permissions);
  fs::create_symlink("a", directory / "link");
  write_file(directory / "link", "new");
  CHECK(fs::is_symlink(directory / "link"));
  CHECK(read_bytes(directory / "a") == "new");
  CHECK(fs::status(directory / "a").permissions() == permissions);
}

TEST_CASE("a write that fails names its cause and leaves the old file") {
  const TemporaryDirectory directory{"atomic_full"};
  check_error([&] { write_file(directory / "absent" / "a", ""); }, "absent/a", "No such file");
  check_error([&] { write_file(directory / "", ""); }, "not a regular file");

  write_file(directory / "a", "old");
  rlimit original_limit{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &original_limit) == 0);
  const rlimit small{10, original_limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const std::size_t size : {100U, 100'000U}) {  // Fails at the flush, and at the write.
    setrlimit(RLIMIT_FSIZE, &small);
    check_error([&] { write_file(directory / "a", std::string(size, 'x')); }, "too large");
    setrlimit(RLIMIT_FSIZE, &original_limit);
    CHECK(read_bytes(directory / "a") == "old");
    CHECK(!fs::exists(directory / "a.partial"));
  }
  std::signal(SIGXFSZ, handler);
}

}  // namespace atomic_file_test
