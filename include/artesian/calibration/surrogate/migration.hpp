#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <artesian/calibration/run_list.hpp>
#include <artesian/checkpoint/checkpoint.hpp>

// Under manifest versions 1 and 2 a calibration had fixed stages: a design; a pilot and a batch of
// runs for each refinement; the sampling, with the file `surrogate-N` of the last training; and a
// check. Such a checkpoint completes the batches that it has begun and its sampling, and then
// continues as any other.

namespace artesian::detail {

class FixedStageMigration {
 public:
  /// `checkpoint` may be null.
  FixedStageMigration(Checkpoint* checkpoint, Index refinement_count)
      : checkpoint_{checkpoint},
        refinement_count_{refinement_count},
        is_needed_{checkpoint != nullptr && checkpoint->manifest_version() < 3} {}

  bool is_needed() const { return is_needed_; }

  /// The points of the next stored batch of training runs, if there is one.
  std::optional<std::vector<Vector>> take_training_points() {
    if (!is_needed_ || batch_count_ > refinement_count_) return std::nullopt;
    if (batch_count_ > 0) checkpoint_->skip_stage();  // A pilot holds no model run.
    auto points = read_batch_points(batch_count_ == 0 ? "design" : "refinement");
    batch_count_ += points ? 1 : 0;
    return points;
  }

  /// The surrogate of the stored sampling, which is the next stage; empty if there is none.
  std::filesystem::path find_surrogate() {
    if (!is_needed_ || batch_count_ <= refinement_count_) return {};
    std::filesystem::path path = checkpoint_->directory() / concat("surrogate-", batch_count_);
    if (exists(path)) return path;
    checkpoint_->skip_stage();  // Its emulator was not saved, so its draws cannot be verified.
    checkpoint_->skip_stage();
    return {};
  }

  /// The points of the stored check, if the next stage is one.
  std::optional<std::vector<Vector>> take_check_points() const {
    return is_needed_ ? read_batch_points("checking the surrogate") : std::nullopt;
  }

  /// Skips a stored check for inert parameters, where other stages now precede it.
  void skip_parameter_check() const {
    if (is_needed_ && read_batch_points("checking the parameters")) checkpoint_->skip_stage();
  }

 private:
  struct StoredBatch {
    std::string expected_phase;
    std::optional<RunList> runs = {};

    void serialize(StateArchive& archive) {
      std::string text;
      archive("the sampler", text);
      if (text != expected_phase) return;
      archive("the number of runs", text);
      archive("the sum of the runs' coordinates", text);
      runs.emplace().serialize(archive);
    }
  };

  std::optional<std::vector<Vector>> read_batch_points(const char* phase) const {
    std::optional<StateNode> state = checkpoint_->load_next_state();
    StoredBatch batch{phase};
    if (state) StateArchive{*state}("sampler", batch);
    if (!batch.runs) return std::nullopt;
    return get_points(batch.runs->evaluations);
  }

  Checkpoint* checkpoint_;
  Index refinement_count_;
  bool is_needed_;
  Index batch_count_ = 0;
};

}  // namespace artesian::detail
