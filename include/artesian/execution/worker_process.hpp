#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include <artesian/execution/remote_run.hpp>
#include <artesian/support/clock.hpp>
#include <artesian/support/os/linux/child_process.hpp>

// A worker is two processes. Its supervisor is forked from the host before any run, never runs the
// model and has one thread, so it can safely fork a fresh model process at any time, whatever the
// host's threads are doing. It also kills that process when the host dies.
namespace artesian::detail {

/// Forwards requests to a model process, which it replaces after a crash or a timeout.
class Supervisor {
 public:
  Supervisor(SocketChannel& host, std::function<Runner()> make, double time_limit,
             bool reuses_process)
      : host_{&host},
        make_runner_{std::move(make)},
        time_limit_{time_limit},
        reuses_process_{reuses_process} {
    become_supervisor();
  }

  /// Handles requests until the host disconnects or dies.
  void serve() {
    while (const auto request = host_->receive()) {
      if (request->empty()) continue;  // An interruption, which has had its effect.
      host_->send(invoke_and_encode_reply([&](Vector& outputs) { return run(*request, outputs); }));
      if (!reuses_process_) shut_down_model();
    }
    shut_down_model();
  }

 private:
  static constexpr double shutdown_timeout_seconds = 10;

  void shut_down_model() {
    if (model_pid_ == 0) return;
    channel_.shutdown_write();
    channel_.wait_readable(shutdown_timeout_seconds);
    terminate_model();
  }

  std::string run(const std::string& request, Vector& outputs) {
    constexpr const char* interrupted = "the run was interrupted";
    if (model_pid_ == 0 && !start_model()) return interrupted;
    const Clock::time_point start = Clock::now();
    if (channel_.send(request) && !channel_.wait_readable(time_limit_, host_)) {
      terminate_model();
      if (seconds_since(start) < time_limit_) return interrupted;
      return concat("the run exceeded its time limit of ", time_limit_, " s");
    }
    auto reply = channel_.receive();
    return reply ? decode_reply(std::move(*reply), outputs) : terminate_model();
  }

  // `time_limit_` applies to runs, not to initialization. Returns false if the host interrupts it.
  bool start_model() {
    std::tie(model_pid_, channel_) =
        fork_child([this](SocketChannel& supervisor) { run_model_process(supervisor); });
    if (!channel_.wait_readable(infinity, host_)) {
      terminate_model();
      return false;
    }
    auto ready = channel_.receive();
    if (!ready) fail("a worker could not initialize its model: ", terminate_model());
    Vector unused_outputs;
    decode_reply(std::move(*ready), unused_outputs);
    return true;
  }

  void run_model_process(const SocketChannel& supervisor) {
    host_->close();
    detach_from_host();
    Runner runner;
    supervisor.send(invoke_and_encode_reply([&](Vector&) {
      runner = make_runner_();
      return std::string{};
    }));
    while (auto request = supervisor.receive())
      supervisor.send(handle_request(runner, std::move(*request)));
  }

  // Kills the model's process group, and returns a description of the model's exit status.
  std::string terminate_model() {
    const std::string ending = kill_process_group(std::exchange(model_pid_, 0));
    channel_.close();
    return "the model " + ending;
  }

  SocketChannel* host_;
  std::function<Runner()> make_runner_;
  double time_limit_;
  bool reuses_process_;
  pid_t model_pid_ = 0;
  SocketChannel channel_;
};

/// The host's handle on a supervisor. Its destructor waits for the worker's processes to exit.
class WorkerProcess {
 public:
  WorkerProcess(const std::function<Runner()>& make, double time_limit, bool reuses_process) {
    std::tie(supervisor_pid_, channel_) = fork_child([&](SocketChannel& host) {
      Supervisor{host, make, time_limit, reuses_process}.serve();
    });
  }

  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  ~WorkerProcess() {
    channel_.shutdown_write();
    reap_child(supervisor_pid_);
  }

  std::string run(std::span<const double> theta, Vector& outputs) const {
    auto reply = send(encode_request(theta)) ? channel_.receive() : std::nullopt;
    if (!reply)
      fail("the supervisor process ", supervisor_pid_, " of a worker was terminated externally");
    return decode_reply(std::move(*reply), outputs);
  }

  /// Ends the run in progress, if there is one. Another thread may be waiting in `run`.
  void interrupt() const { send({}); }

 private:
  bool send(const std::string& message) const {
    const std::scoped_lock lock{send_mutex_};
    return channel_.send(message);
  }

  mutable std::mutex send_mutex_;
  pid_t supervisor_pid_ = 0;
  SocketChannel channel_;
};

}  // namespace artesian::detail
