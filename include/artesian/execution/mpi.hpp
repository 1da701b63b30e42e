#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/execution/mpi_transport.hpp>
#include <artesian/execution/remote_run.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/model/levels.hpp>
#include <artesian/model/runner.hpp>

namespace artesian {

/// Runs models on the ranks of a communicator. Link `artesian::mpi`.
///
/// Rank 0 is the root: it passes this executor to `calibrate`, `run_design` or `predict`, and sends
/// each run to an idle rank. The other ranks call `serve`. Every rank constructs its `Mpi` at the
/// same point, between the host's MPI initialization and finalization, and uses it on that thread
/// only.
class Mpi {
 public:
  /// Collective: every rank of `communicator` must call it.
  explicit Mpi(MPI_Comm communicator) : transport_{communicator} {
    // MPI_Finalize begins by deleting these attributes, so it may come before the destructor.
    MPI_Comm_create_keyval(
        MPI_COMM_NULL_COPY_FN,
        [](MPI_Comm, int, void* self, void*) {
          static_cast<Mpi*>(self)->close();
          return MPI_SUCCESS;
        },
        &attribute_key_, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, attribute_key_, this);
  }

  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;

  /// On rank 0 it shuts the other ranks down; on those it waits for the shutdown message.
  ~Mpi() {
    if (is_closed_) return;
    MPI_Comm_delete_attr(MPI_COMM_SELF, attribute_key_);
    MPI_Comm_free_keyval(&attribute_key_);
  }

  /// Whether this is rank 0, which calibrates while the others call `serve`.
  bool leads() const { return transport_.rank() == 0; }

  /// The number of ranks other than rank 0, which runs models only if it is alone.
  Index workers() const { return std::max(1, transport_.size() - 1); }

  /// Runs a model for one call on rank 0 that needs it. Returns true when that call has ended, and
  /// false if rank 0 has finished with this executor instead.
  template <Simulator M>
  bool serve(M simulator, const Observations& observations) const {
    if (leads()) detail::fail("rank 0 cannot serve; call serve only where leads() is false");
    const detail::FloatingPointGuard guard;
    std::deque<Observations> subsets;
    std::vector<std::function<Recipe()>> levels;
    detail::for_each_level(simulator, [&](auto& model, const LevelOptions& options) {
      // Put off until rank 0 has checked the rows.
      levels.emplace_back([&model, &subsets, &observations, &guard, rows = options.rows] {
        return detail::make_recipe(
            detail::make_model_ref(model),
            rows.empty() ? observations : subsets.emplace_back(observations.subset(rows)),
            guard.host());
      });
    });
    return serve_levels(levels);
  }

  /// Jobs run on rank 0, with a thread for each worker. This thread meanwhile relays their
  /// messages, and calls `poll`.
  void for_each(Index count, const Job& job, const std::function<void()>& poll = {}) const {
    require_root_rank();
    if (workers() == 1 || count <= 1) return Serial::for_each(count, job);
    const Threads& pool = pool_ ? *pool_ : pool_.emplace(workers());
    transport_.relay_during([&] { pool.for_each(count, job); }, poll);
  }

  /// Returns a runner for each worker rank; see `IsolatingExecutor`. Throws except on rank 0.
  std::vector<Runner> isolate(const Recipe& recipe) const {
    require_root_rank();
    if (transport_.size() == 1) return {recipe.make(0)};
    std::shared_ptr<Session> session = session_.lock();
    if (!session) session_ = session = std::make_shared<Session>(*this);
    const int level = session->level_count++;
    initialize_workers(recipe);
    std::vector<Runner> runners;
    for (int rank = 1; rank < transport_.size(); ++rank) {
      runners.emplace_back([this, session, rank, level](auto theta, Vector& outputs) {
        return detail::decode_reply(
            transport_.exchange({rank, first_run_tag + level, detail::encode_request(theta)}),
            outputs);
      });
    }
    return runners;
  }

 private:
  // A run's tag also encodes its level.
  enum Tag : int { initialize_tag, release_tag, shutdown_tag, reply_tag, first_run_tag };

  // The evaluators of one call on rank 0. The ranks leave `serve` when the last is destroyed.
  struct Session {
    explicit Session(const Mpi& owner) : mpi{&owner} {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): an empty message is never too long.
    ~Session() { mpi->send_to_workers(release_tag); }

    const Mpi* mpi;
    int level_count = 0;
  };

  static std::string hash_output_names(const Recipe& recipe) {
    std::string names;
    for (const std::string& name : recipe.output_names) (names += name) += '\n';
    return std::to_string(detail::compute_checksum(names));
  }

  void require_root_rank() const {
    if (!leads())
      detail::fail("rank ", transport_.rank(), " must call serve; only rank 0 calibrates");
  }

  void send_to_workers(Tag tag, const std::string& bytes = {}) const {
    for (int rank = 1; rank < transport_.size(); ++rank) transport_.send({rank, tag, bytes});
  }

  void initialize_workers(const Recipe& recipe) const {
    send_to_workers(initialize_tag, hash_output_names(recipe));
    std::vector<std::string> replies;  // All are received before any can throw.
    for (int rank = 1; rank < transport_.size(); ++rank)
      replies.push_back(transport_.receive(rank).bytes);
    Vector unused_outputs;
    for (std::string& reply : replies) detail::decode_reply(std::move(reply), unused_outputs);
  }

  bool serve_levels(const std::vector<std::function<Recipe()>>& levels) const {
    std::vector<Runner> runners;
    while (!is_shut_down_) {
      detail::Message message = transport_.receive(0);
      if (message.tag == release_tag) return true;
      is_shut_down_ = message.tag == shutdown_tag;
      if (!is_shut_down_)
        transport_.send({0, reply_tag, handle_message(std::move(message), levels, runners)});
    }
    return false;
  }

  std::string handle_message(detail::Message message,
                             const std::vector<std::function<Recipe()>>& levels,
                             std::vector<Runner>& runners) const {
    const bool is_run = message.tag >= first_run_tag;
    if (is_run && runners.size() == levels.size()) {
      return detail::handle_request(detail::at(runners, message.tag - first_run_tag),
                                    std::move(message.bytes));
    }
    return detail::invoke_and_encode_reply([&](Vector&) {
      const std::string rank = detail::concat("rank ", transport_.rank());
      if (levels.empty()) detail::fail(rank, " has ended, but rank 0 needs it to call serve");
      if (is_run || runners.size() == levels.size()) {
        detail::fail(rank, " serves a model with another number of levels than rank 0 uses");
      }
      const Recipe recipe = levels[runners.size()]();
      if (hash_output_names(recipe) != message.bytes) {
        detail::fail(rank, " serves other observations than rank 0 uses");
      }
      runners.push_back(recipe.make(transport_.rank() - 1));
      return std::string{};
    });
  }

  void close() {
    if (leads()) send_to_workers(shutdown_tag);
    while (!leads() && serve_levels({})) {
    }
    transport_.close();
    is_closed_ = true;
  }

  mutable detail::MpiTransport transport_;
  mutable std::optional<Threads> pool_;
  mutable std::weak_ptr<Session> session_;
  mutable bool is_shut_down_ = false;
  bool is_closed_ = false;
  int attribute_key_ = MPI_KEYVAL_INVALID;
};

}  // namespace artesian
