#pragma once

#include <concepts>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <artesian/support/os/linux/socket_channel.hpp>

namespace artesian::detail {

/// Waits for `child` to exit, and returns its `waitpid` status.
inline int reap_child(pid_t child) {
  int status = 0;
  retry_on_eintr([&] { return ::waitpid(child, &status, 0); });
  return status;
}

inline void check_time_limit(double timeout) {
  check_option(timeout > 0, "time_limit", timeout, "a positive number of seconds");
}

/// Runs `body` in a child that leads a new process group, and that never returns to the caller's
/// code. Returns the child's process ID and the channel to it.
template <std::invocable<SocketChannel&> Body>
std::pair<pid_t, SocketChannel> fork_child(Body body) {
  auto [parent_end, child_end] = SocketChannel::create_pair();
  std::fflush(nullptr);  // Otherwise both processes would write the buffered output.
  const pid_t child = ::fork();
  if (child < 0) throw_system_error("start a worker process");
  ::setpgid(child, child);  // On both sides, since either may run first.
  if (child > 0) return {child, std::move(parent_end)};
  parent_end.close();
  try {
    body(child_end);
  } catch (...) {
    ::_exit(EXIT_FAILURE);
  }
  std::fflush(nullptr);
  ::_exit(EXIT_SUCCESS);
}

/// Prepares a forked process to supervise others: it adopts their orphans, and drops the signal
/// handlers that would act on the host's behalf.
inline void become_supervisor() {
  for (int number = 1; number < NSIG; ++number) {
    if (std::signal(number, SIG_DFL) == SIG_IGN && number != SIGCHLD) std::signal(number, SIG_IGN);
  }
  // In a background group, reading from the terminal would suspend a process indefinitely.
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/// Makes a forked process die with its parent, and skip the host's exit handlers.
inline void detach_from_host() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The last handler runs first.
  ::on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        ::_exit(status);
      },
      nullptr);
}

/// Kills the process group of `child`. Returns how `child` ended, such as "exited with status 1".
inline std::string kill_process_group(pid_t child) {
  ::kill(-child, SIGKILL);
  ::kill(child, SIGKILL);  // In case it has left its group.
  const int status = reap_child(child);
  while (::waitpid(-child, nullptr, 0) > 0) {
  }
  return WIFSIGNALED(status) ? concat("crashed with signal ", WTERMSIG(status))
                             : concat("exited with status ", WEXITSTATUS(status));
}

}  // namespace artesian::detail
