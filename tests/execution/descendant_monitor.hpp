#pragma once

#include <tuple>

#include <fcntl.h>
#include <sys/wait.h>

#include <artesian/support/os/linux/socket_channel.hpp>

/// A connection that every process started in its lifetime inherits, so that it shows whether any
/// of them is still alive, even if it was reparented.
class DescendantMonitor {
 public:
  DescendantMonitor() {
    std::tie(observer_end_, inherited_end_) = artesian::detail::SocketChannel::create_pair();
    ::fcntl(inherited_end_.descriptor(), F_SETFD, 0);
  }

  /// Returns false after a timeout of 10 s.
  bool wait_until_all_exited() {
    inherited_end_.close();
    return observer_end_.wait_readable(10);
  }

 private:
  artesian::detail::SocketChannel observer_end_;
  artesian::detail::SocketChannel inherited_end_;
};

/// Whether this process has no child, not even one that waits to be reaped.
inline bool has_no_child_processes() {
  return ::waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD;
}
