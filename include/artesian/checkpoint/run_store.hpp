#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/checkpoint/run_log.hpp>
#include <artesian/core/concepts/executor.hpp>
#include <artesian/support/atomic_file.hpp>
#include <artesian/support/os/output_file.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// Stores a model's slow runs as they arrive, and returns them after a resume. Workers share it.
class RunStore {
 public:
  /// A run is slow if it takes at least `slow_run_seconds`.
  RunStore(std::filesystem::path directory, double slow_run_seconds)
      : directory_{std::move(directory)}, slow_run_seconds_{slow_run_seconds} {
    load_log(directory_ / "runs.previous");
    if (!exists(log_path())) create_log({});
    resize_file(log_path(), load_log(log_path()));
    log_.emplace(log_path(), OutputFile::Mode::append);
    cached_run_count_ = cached_runs_.size();
  }

  const std::filesystem::path& directory() const { return directory_; }

  /// Between rounds: the runs that follow belong to this stage and round.
  void set_stage_and_round(Index stage, Index round) {
    const std::scoped_lock lock{mutex_};
    stage_and_round_ = {stage, round};
  }

  /// Returns a run from before the resume, at most once.
  bool take_cached_run(Index level, std::span<const double> theta, Vector& outputs,
                       std::string& failure) {
    if (cached_run_count_ == 0) return false;
    const std::scoped_lock lock{mutex_};
    const auto [first, last] = cached_runs_.equal_range(make_key(level, theta));
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.stage_and_round >= stage_and_round_;
    });
    if (found == last) return false;
    if (found->second.failure.empty()) outputs = std::move(found->second.outputs);
    failure = std::move(found->second.failure);
    cached_runs_.erase(found);
    --cached_run_count_;
    return true;
  }

  /// Takes a run that lasted `seconds`.
  void add_run(Index level, std::span<const double> theta, const Vector& outputs,
               const std::string& failure, double seconds) {
    const bool is_slow = seconds >= slow_run_seconds_;
    const std::uint64_t level_bit = std::uint64_t{1} << std::min<Index>(level, 63);
    if (!is_slow && (!failure.empty() || (fast_run_levels_ & level_bit) != 0)) return;
    const std::scoped_lock lock{mutex_};
    const FinishedRun run{stage_and_round_, level, as_vector(theta),
                          failure.empty() ? outputs : Vector{}, failure};
    if (is_slow) return append_run(run, seconds >= min_fsync_run_seconds);
    if ((fast_run_levels_.fetch_or(level_bit) & level_bit) == 0 &&
        !exists(get_fast_run_path(level))) {
      save_value(run, get_fast_run_path(level), fast_run_format);
    }
  }

  /// Successful runs of a level from before the resume: the last slow one and the first fast one.
  std::vector<FinishedRun> get_reference_runs(Index level) const {
    std::vector<FinishedRun> runs;
    if (last_loaded_runs_.contains(level)) runs.push_back(last_loaded_runs_.at(level));
    if (exists(get_fast_run_path(level)))
      runs.push_back(load_value<FinishedRun>(get_fast_run_path(level), fast_run_format));
    return runs;
  }

  /// Discards the runs before the current round, which a saved state now includes. One previous
  /// log is kept, to match the previous state.
  void rotate_log() {
    const std::scoped_lock lock{mutex_};
    std::erase_if(cached_runs_, [&](const auto& entry) {
      return entry.second.stage_and_round < stage_and_round_;
    });
    cached_run_count_ = cached_runs_.size();
    if (file_size(log_path()) == encode_run_log_header().size()) return;
    log_.reset();  // Windows cannot rename an open file.
    rename(log_path(), directory_ / "runs.previous");
    create_log(cached_runs_);  // Those that have not been requested again.
    log_.emplace(log_path(), OutputFile::Mode::append);
  }

 private:
  static constexpr double min_fsync_run_seconds = 1;  // Shorter runs are not worth a disk flush.
  static constexpr BinaryFormat fast_run_format{.name = "model run", .version = 1};

  static std::string make_key(Index level, std::span<const double> theta) {
    BinaryWriter writer;
    writer.write(level);
    for (const double value : theta) writer.write(value);
    return writer.bytes();
  }

  std::filesystem::path log_path() const { return directory_ / "runs"; }
  std::filesystem::path get_fast_run_path(Index level) const {
    return directory_ / concat("level-", level);
  }

  std::size_t load_log(const std::filesystem::path& path) {
    if (!exists(path)) return 0;
    std::vector<FinishedRun> runs;
    std::size_t end = 0;
    try {
      end = parse_run_log(read_bytes(path), path.string(), runs);
    } catch (const Error& error) {
      fail(error.what(), ". Remove it to make its runs again");
    }
    for (FinishedRun& run : runs) {
      if (run.failure.empty()) last_loaded_runs_[run.level] = run;
      std::string key = make_key(run.level, as_span(run.theta));
      cached_runs_.emplace(std::move(key), std::move(run));
    }
    return end;
  }

  void create_log(const std::multimap<std::string, FinishedRun>& runs) const {
    AtomicFile file{log_path()};
    file.write(encode_run_log_header());
    for (const auto& entry : runs) file.write(encode_run_log_record(entry.second));
    file.commit();
  }

  // After a failed write nothing may follow, or the truncated record would look like corruption.
  void append_run(const FinishedRun& run, bool needs_fsync) {
    if (!write_error_.empty()) fail(write_error_);
    try {
      const OutputFile& log = log_.value();
      log.write(encode_run_log_record(run));
      if (needs_fsync) log.sync();
    } catch (const Error& error) {
      write_error_ = error.what();
      throw;
    }
  }

  std::filesystem::path directory_;
  double slow_run_seconds_;
  std::pair<Index, Index> stage_and_round_;
  std::mutex mutex_;
  std::optional<OutputFile> log_;
  std::string write_error_;
  std::multimap<std::string, FinishedRun> cached_runs_;
  std::map<Index, FinishedRun> last_loaded_runs_;  // By level.
  std::atomic<std::size_t> cached_run_count_ = 0;
  // A bit for each level that has a stored fast run.
  std::atomic<std::uint64_t> fast_run_levels_ = 0;
};

}  // namespace artesian::detail
