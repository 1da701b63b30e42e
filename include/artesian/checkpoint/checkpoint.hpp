#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <artesian/checkpoint/manifest.hpp>
#include <artesian/checkpoint/options.hpp>
#include <artesian/checkpoint/run_store.hpp>
#include <artesian/checkpoint/state_file.hpp>
#include <artesian/support/clock.hpp>
#include <artesian/support/os/directory_lock.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// A directory with a manifest, the last two states of each stage, and the runs since then.
class Checkpoint {
 public:
  /// Null if `options.folder` is empty. `describe` adds the computation's inputs to a manifest.
  template <std::invocable<Manifest&> Describe>
  static std::shared_ptr<Checkpoint> open(const CheckpointOptions& options,
                                          std::string_view computation, std::uint64_t seed,
                                          Describe describe) {
    if (options.folder.empty()) return nullptr;
    Manifest manifest;
    manifest.add_entry("the work", computation);
    manifest.add_entry("the seed", seed);
    manifest.add_entry("the model", "'", options.model, "'");
    describe(manifest);
    return std::make_shared<Checkpoint>(options, manifest);
  }

  Checkpoint(const CheckpointOptions& options, const Manifest& manifest)
      : directory_{create_checkpoint_directory(options)},
        save_interval_seconds_{options.seconds},
        lock_{directory_} {
    const std::filesystem::path path = directory_ / "manifest";
    if (exists(path)) {
      const auto stored = load_value<Manifest>(path, Manifest::format);
      manifest_version_ = stored.version();
      const std::string difference = manifest.find_difference(stored);
      if (!difference.empty()) throw_resume_error(directory_.string(), difference);
    } else if (exists(directory_ / "runs")) {
      fail("cannot resume from ", directory_.string(), ": its manifest is missing");
    } else {
      save_value(manifest, path, Manifest::format);
    }
    run_store_ = std::make_unique<RunStore>(directory_, options.slow_run);
  }

  const std::filesystem::path& directory() const { return directory_; }
  std::uint32_t manifest_version() const { return manifest_version_; }
  RunStore& run_store() { return *run_store_; }

  /// Advances to the next stage, and returns its saved state if it has one. A stage that is not
  /// serializable is replayed from the stored runs, so from then on all of those are kept.
  std::optional<StateNode> begin_stage(bool is_serializable) {
    std::optional<StateNode> state = load_next_state();
    skip_stage();
    keeps_all_runs_ |= !is_serializable;
    return state;
  }

  void skip_stage() { ++stage_; }

  /// The saved state of the stage after the current one, if it has one.
  std::optional<StateNode> load_next_state() const {
    for (const char* suffix : {"", ".previous"}) {
      if (!exists(get_state_path(stage_ + 1, suffix))) continue;
      try {
        return load_state(get_state_path(stage_ + 1, suffix));
      } catch (const Error& error) {
        fail(error.what(), ". Remove it to resume from the state before it");
      }
    }
    return std::nullopt;
  }

  /// Must precede each round. Returns whether a state is due.
  bool begin_round(Index round) {
    run_store_->set_stage_and_round(stage_, round);
    return save_interval_seconds_ == 0 ||
           seconds_since(last_save_time_) >=
               std::max(save_interval_seconds_, min_interval_to_save_ratio * last_save_seconds_);
  }

  /// `write` fills the state. The directory holds a complete state at all times.
  template <std::invocable<StateNode&> Write>
  void save_state(Write write, bool keeps_stored_runs) {
    const Clock::time_point start = Clock::now();
    StateNode state;
    write(state);
    state.save(get_state_path(stage_, ".next"), state_format);
    if (exists(get_state_path(stage_)))
      rename(get_state_path(stage_), get_state_path(stage_, ".previous"));
    rename(get_state_path(stage_, ".next"), get_state_path(stage_));
    if (!keeps_all_runs_ && !keeps_stored_runs) run_store_->rotate_log();
    last_save_seconds_ = seconds_since(start);
    last_save_time_ = Clock::now();
  }

  /// For a finished stage that is extended, which invalidates the stages after it.
  void remove_later_stages() const {
    for (Index stage = stage_ + 1;; ++stage) {
      const bool had_previous = remove(get_state_path(stage, ".previous"));
      if (!remove(get_state_path(stage)) && !had_previous) return;
    }
  }

 private:
  static constexpr double min_interval_to_save_ratio = 20;  // Saving takes at most 5 % of the time.

  static std::filesystem::path create_checkpoint_directory(const CheckpointOptions& options) {
    check_option(options.seconds >= 0, "checkpoint.seconds", options.seconds, "zero or more");
    check_option(options.slow_run >= 0, "checkpoint.slow_run", options.slow_run, "zero or more");
    std::error_code error;
    create_directories(options.folder, error);
    if (error) fail("cannot create ", options.folder.string(), ": ", error.message());
    return absolute(options.folder);  // A model may change the working directory.
  }

  std::filesystem::path get_state_path(Index stage, const char* suffix = "") const {
    return directory_ / concat("stage-", stage, suffix);
  }

  std::filesystem::path directory_;
  double save_interval_seconds_;
  DirectoryLock lock_;
  std::unique_ptr<RunStore> run_store_;
  std::uint32_t manifest_version_ = Manifest::format.version;
  Index stage_ = 0;
  bool keeps_all_runs_ = false;
  Clock::time_point last_save_time_ = Clock::now();
  double last_save_seconds_ = 0;
};

}  // namespace artesian::detail
