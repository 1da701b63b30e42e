#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <artesian/support/arrays.hpp>

#include "test_support.hpp"

/// Runs `work` in a child process, and returns its exit status, or -1 if a signal ended it.
inline int run_in_child(const std::function<void()>& work, double kill_after = art::infinity) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      work();
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  if (kill_after < art::infinity) {
    std::this_thread::sleep_for(std::chrono::duration<double>{kill_after});
    kill(child, SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
