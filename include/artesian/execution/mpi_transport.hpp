#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <mpi.h>

#include <artesian/support/error.hpp>
#include <artesian/support/joining_thread.hpp>

namespace artesian::detail {

struct Message {
  int rank = 0;  ///< The source of a received message, otherwise the destination.
  int tag = 0;
  std::string bytes = {};
};

/// Carries messages between ranks, on a private copy of the host's communicator. Only the host's
/// thread calls MPI. It polls, since a blocking receive would keep a core busy.
class MpiTransport {
 public:
  explicit MpiTransport(MPI_Comm host) {
    int is_initialized = 0;
    MPI_Initialized(&is_initialized);
    if (is_initialized == 0)
      fail("MPI has not been started; call MPI_Init_thread before making an Mpi");
    require_thread_support(host);
    MPI_Comm_dup(host, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  void close() { MPI_Comm_free(&comm_); }

  void send(const Message& message) const {
    constexpr std::size_t max_size = std::numeric_limits<int>::max();
    check_option(message.bytes.size() <= max_size, "the size of a message", message.bytes.size(),
                 "below 2 GiB");
    MPI_Send(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, message.rank,
             message.tag, comm_);
  }

  Message receive(int source_rank) const {
    for (const auto start = Clock::now();;
         std::this_thread::sleep_for(compute_poll_interval(start))) {
      if (auto message = try_receive(source_rank)) return std::move(*message);
    }
  }

  /// Sends `message` and waits for the reply. Within `relay_during`, any thread may call it, with
  /// one message at a time for each rank.
  std::string exchange(Message message) {
    std::unique_lock lock{mutex_};
    if (!is_relaying_) {
      send(message);
      return receive(message.rank).bytes;
    }
    std::future<std::string> reply = outbox_.emplace_back(std::move(message)).reply.get_future();
    lock.unlock();
    outbox_changed_.notify_one();
    return reply.get();
  }

  /// Runs `work` on another thread, while this one relays its messages and calls `poll`, if it is
  /// set.
  template <std::invocable Work>
  void relay_during(const Work& work, const std::function<void()>& poll) {
    std::packaged_task<void()> task{work};
    {
      std::unique_lock lock{mutex_};
      const JoiningThread thread{[&] {
        { const std::scoped_lock start_barrier{mutex_}; }
        task();
        const std::scoped_lock end{mutex_};
        is_relaying_ = false;
        outbox_changed_.notify_one();
      }};
      is_relaying_ = true;
      relay_messages(std::move(lock), poll);
    }
    task.get_future().get();
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct PendingRequest {
    explicit PendingRequest(Message outgoing) : message{std::move(outgoing)} {}
    Message message;
    std::promise<std::string> reply;
  };

  // With over two ranks, rank 0 starts threads, which make no MPI calls.
  static void require_thread_support(MPI_Comm host) {
    int rank_count = 0;
    int level = MPI_THREAD_SINGLE;
    int is_main_thread = 0;
    MPI_Comm_size(host, &rank_count);
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main_thread);
    if (is_main_thread == 0 && level < MPI_THREAD_SERIALIZED)
      fail("an Mpi outside the main thread needs MPI_Init_thread with MPI_THREAD_SERIALIZED");
    if (rank_count > 2 && level < MPI_THREAD_FUNNELED) {
      fail("MPI provides only MPI_THREAD_SINGLE, but rank 0 needs threads for ", rank_count,
           " ranks; start it by MPI_Init_thread with MPI_THREAD_FUNNELED, not by MPI_Init");
    }
  }

  // A small fraction of the elapsed time, so that long and short runs have the same relative delay.
  static Clock::duration compute_poll_interval(Clock::time_point start) {
    return std::clamp<Clock::duration>((Clock::now() - start) / 64, std::chrono::microseconds{1},
                                       std::chrono::milliseconds{2});
  }

  std::optional<Message> try_receive(int source_rank) const {
    int found = 0;
    MPI_Status status;
    // A probe may make progress on a message without reporting it, which would add one interval.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      MPI_Iprobe(source_rank, MPI_ANY_TAG, comm_, &found, &status);
    }
    if (found == 0) return std::nullopt;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Message message{status.MPI_SOURCE, status.MPI_TAG,
                    std::string(static_cast<std::size_t>(count), '\0')};
    MPI_Recv(message.bytes.data(), count, MPI_BYTE, message.rank, message.tag, comm_,
             MPI_STATUS_IGNORE);
    return message;
  }

  // The work's threads wait for replies, so nothing could be unwound after an error here.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  void relay_messages(std::unique_lock<std::mutex> lock,
                      const std::function<void()>& poll) noexcept {
    std::map<int, std::promise<std::string>> pending_replies;
    const auto has_update = [this] { return !outbox_.empty() || !is_relaying_; };
    for (auto last_sent = Clock::now(); is_relaying_; lock.lock()) {
      if (pending_replies.empty()) {
        outbox_changed_.wait(lock, has_update);
      } else {
        outbox_changed_.wait_for(lock, compute_poll_interval(last_sent), has_update);
      }
      std::vector<PendingRequest> requests = std::exchange(outbox_, {});
      lock.unlock();
      for (PendingRequest& request : requests) {
        send(request.message);
        pending_replies.emplace(request.message.rank, std::move(request.reply));
        last_sent = Clock::now();
      }
      while (auto message = try_receive(MPI_ANY_SOURCE)) {
        pending_replies.extract(message->rank).mapped().set_value(std::move(message->bytes));
      }
      if (poll) poll();
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;
  std::condition_variable outbox_changed_;
  bool is_relaying_ = false;
  std::vector<PendingRequest> outbox_;
};

}  // namespace artesian::detail
