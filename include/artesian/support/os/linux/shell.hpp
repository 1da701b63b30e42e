#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <string>

#include <fcntl.h>
#include <spawn.h>

#include <artesian/support/os/linux/child_process.hpp>
#include <artesian/support/os/linux/spawn_lock.hpp>

namespace artesian::detail {

// The shell leads a process group and has a channel to the host as descriptor 3. It reports the
// command's status there, so the host can wait with a time limit. Once the host replies or dies,
// it kills the process group, including anything that the command left running.
inline constexpr const char* supervisor_script =
    R"({ (cd "$1" && eval "set --; $2") 3>&-; printf %03d $? >&3; } &
read -r answer <&3 && wait
kill -s KILL 0)";

inline pid_t spawn_shell(const std::string& command, const std::filesystem::path& directory,
                         const std::filesystem::path& log, const SocketChannel& channel) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel.descriptor(), 3);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0666);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const std::array<const char*, 7> arguments{
      "sh", "-c", supervisor_script, "sh", directory.c_str(), command.c_str(), nullptr};
  const std::scoped_lock lock{spawn_lock};
  pid_t shell = 0;
  const int error = posix_spawn(&shell, "/bin/sh", &files, &attributes,
                                const_cast<char* const*>(arguments.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw_system_error("start /bin/sh", error);
  return shell;
}

/// Runs a shell command in `directory`, and appends its output to `log`. Returns the failure
/// reason, or an empty string on success. Thread-safe.
inline std::string run_shell(const std::string& command, const std::filesystem::path& directory,
                             const std::filesystem::path& log, double time_limit) {
  auto [host_end, shell_end] = SocketChannel::create_pair();
  const pid_t shell = spawn_shell(command, directory, log, shell_end);
  shell_end.close();
  std::string digits(3, '0');
  const bool is_within_limit = host_end.wait_readable(time_limit);
  const bool has_status = is_within_limit && host_end.read(digits);
  if (!has_status || !host_end.write("\n")) ::kill(-shell, SIGKILL);
  reap_child(shell);
  if (!is_within_limit) return concat("the program exceeded its time limit of ", time_limit, " s");
  if (!has_status) return "the program's shell was killed";
  const int status = std::stoi(digits);
  if (status == 0) return {};
  const bool is_signal = status > 128 && status < 128 + NSIG;
  return concat("the program ended with status ", status,
                is_signal ? concat(" (signal ", status - 128, ')') : "");
}

}  // namespace artesian::detail
