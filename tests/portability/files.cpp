// The calls in support/os that differ between platforms. It compiles in seconds. See `run`.

#include <cfenv>
#include <iostream>
#include <stdexcept>

#include <artesian/support/atomic_file.hpp>
#include <artesian/support/floating_point.hpp>
#include <artesian/support/os/directory_lock.hpp>
#include <artesian/support/os/parse_double.hpp>
#include <artesian/support/os/shared_library.hpp>
#include <artesian/support/read_bytes.hpp>

namespace detail = artesian::detail;

namespace {

void require(bool condition, const std::string& subject) {
  if (!condition) throw std::runtime_error{"failed: " + subject};
}

template <std::invocable Action>
void require_error(const Action& action, const std::string& words) {
  try {
    action();
  } catch (const artesian::Error& error) {
    return require(std::string{error.what()}.find(words) != std::string::npos, error.what());
  }
  require(false, "an error with '" + words + "'");
}

}  // namespace

int main() try {
  const std::filesystem::path directory = u8"fichiers_é水";
  create_directory(directory);
  for (const char* text : {"old", "new\n"}) {
    detail::AtomicFile file{directory / "a"};
    file.write(text);
    file.commit();
  }
  detail::OutputFile{directory / "a", detail::OutputFile::Mode::append}.write("more");
  require(detail::read_bytes(directory / "a") == "new\nmore", "a replaced and appended file");

  for (int i = 0; i < 2; ++i) {
    const detail::DirectoryLock lock{directory};
    require_error([&] { detail::DirectoryLock{directory}; }, "in use");
  }
  require_error([] { detail::load_symbol("absent_library", "f"); }, "cannot load absent_library");

  require(detail::parse_double("-1.1e-3") == -1.1e-3 && detail::parse_double("1e-999") == 0,
          "numbers");
  for (const char* text : {"", " 1", "+1", "0x10", "1,5", "1e"})
    require(!detail::parse_double(text), std::string{"rejecting "} + text);

  const volatile double tiny = 1e-30;
  std::fesetround(FE_UPWARD);
  {
    const detail::FloatingPointGuard guard;
    require(1 + tiny == 1, "the default rounding");
  }
  require(1 + tiny > 1, "the host's rounding");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
