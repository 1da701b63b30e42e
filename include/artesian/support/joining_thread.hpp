#pragma once

#include <thread>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// Joins in its destructor, like std::jthread, which libc++ lacks before version 20.
class JoiningThread : public std::thread {
 public:
  using std::thread::thread;

  JoiningThread(JoiningThread&&) noexcept = default;

  ~JoiningThread() {
    if (joinable()) join();
  }
};

}  // namespace artesian::detail
