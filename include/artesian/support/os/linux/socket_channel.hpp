#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <poll.h>
#include <sys/socket.h>

#include <artesian/support/os/linux/descriptor.hpp>
#include <artesian/support/os/linux/system_call.hpp>

// Communication with child processes, without signal handlers.
namespace artesian::detail {

/// One end of a connection between two processes. A closed peer raises no SIGPIPE.
class SocketChannel {
 public:
  static std::pair<SocketChannel, SocketChannel> create_pair() {
    std::array<int, 2> sockets{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
      throw_system_error("open a channel to a child process");
    }
    return {SocketChannel{sockets[0]}, SocketChannel{sockets[1]}};
  }

  SocketChannel() = default;

  int descriptor() const { return socket_.get(); }
  void close() { socket_ = Descriptor{}; }

  /// Signals end of file to the peer, even if a forked process shares this end.
  void shutdown_write() const { ::shutdown(descriptor(), SHUT_WR); }

  /// `write`, `read`, `send` and `receive` return false or `nullopt` if the peer has disconnected.
  bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = retry_on_eintr(
          [&] { return ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL); });
      if (count <= 0) return false;
      bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
  }

  bool read(std::span<char> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          retry_on_eintr([&] { return ::recv(descriptor(), bytes.data(), bytes.size(), 0); });
      if (count <= 0) return false;
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return true;
  }

  bool send(std::string_view message) const {
    const std::uint64_t size = message.size();
    return write(std::string{reinterpret_cast<const char*>(&size), sizeof size}.append(message));
  }

  std::optional<std::string> receive() const {
    std::uint64_t size = 0;
    if (!read({reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
    std::string message(size, '\0');
    return read(message) ? std::optional{std::move(message)} : std::nullopt;
  }

  /// Waits until this socket is readable or disconnected. Returns false if `timeout` seconds pass
  /// first, or if `other` becomes readable or disconnected first.
  bool wait_readable(double timeout, const SocketChannel* other = nullptr) const {
    const auto start = std::chrono::steady_clock::now();
    std::array<pollfd, 2> descriptors{
        {{descriptor(), POLLIN, 0}, {other ? other->descriptor() : -1, POLLIN, 0}}};
    for (double remaining = timeout; remaining > 0;) {
      const auto milliseconds = static_cast<int>(std::ceil(1000 * std::min(remaining, 1e6)));
      if (::poll(descriptors.data(), descriptors.size(), milliseconds) > 0)
        return descriptors[0].revents != 0;
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      remaining = timeout - elapsed.count();
    }
    return false;
  }

 private:
  explicit SocketChannel(int descriptor) : socket_{descriptor} {}

  Descriptor socket_;
};

}  // namespace artesian::detail
