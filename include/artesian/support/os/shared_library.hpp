#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#ifdef _WIN32
// Unlike windows.h, these define no macros such as min and ERROR.
#include <boost/winapi/dll.hpp>
#include <boost/winapi/get_last_error.hpp>
#else
#include <dlfcn.h>
#endif

#include <artesian/support/error.hpp>

namespace artesian::detail {

/// The address of the function `name` in a shared library. The library is never unloaded, since its
/// threads and exit handlers may outlive any caller.
inline void* load_symbol(const std::filesystem::path& library, const std::string& name) {
  // A bare file name is searched for by the system, unless it is in the working directory.
  const std::filesystem::path path = exists(library) ? absolute(library) : library;
#ifdef _WIN32
  const auto handle = boost::winapi::load_library(path.c_str());
  if (handle == nullptr) {
    fail("cannot load ", library.string(), ": ",
         std::system_category().message(static_cast<int>(boost::winapi::GetLastError())));
  }
  void* address = reinterpret_cast<void*>(boost::winapi::get_proc_address(handle, name.c_str()));
#else
  void* handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc, musl and macOS keep the message for each thread.
  if (handle == nullptr) fail("cannot load ", library.string(), ": ", ::dlerror());
  void* address = ::dlsym(handle, name.c_str());
#endif
  if (address == nullptr) fail(library.string(), " has no function '", name, "'");
  return address;
}

}  // namespace artesian::detail
