#pragma once

#include <algorithm>
#include <iomanip>
#include <memory>
#include <span>
#include <string_view>

#include <artesian/calibration/run_list.hpp>

namespace artesian::detail {

/// A `SamplerRun` that runs the model at given points. Its draws are the runs, in order.
class BatchEvaluation {
 public:
  BatchEvaluation(std::span<const Vector> points, std::string_view phase) : phase_{phase} {
    for (const Vector& point : points) runs_->add_run(point);
  }

  std::shared_ptr<const RunList> runs() const { return runs_; }

  Index task_count() const { return std::min(max_task_count, runs_->pending_count()); }
  SamplerTask make_task(Index task_index) { return runs_->make_task(task_index); }
  void synchronize(const ExecutorRef& /*executor*/) { runs_->done_count += task_count(); }
  bool finished() const { return task_count() == 0; }
  Draws draws() const { return runs_->to_draws(); }

  Status status() const {
    return {
        .phase = phase_,
        .share_done = static_cast<double>(runs_->done_count) / static_cast<double>(runs_->size())};
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", phase_);
    archive.require_unchanged("the number of runs", runs_->size());
    double sum = 0;
    for (const Evaluation& evaluation : runs_->evaluations)
      sum += evaluation.point.cwiseAbs().sum();
    archive.require_unchanged("the sum of the runs' coordinates",
                              concat(std::setprecision(8), sum));
    runs_->serialize(archive);
  }

 private:
  static constexpr Index max_task_count = 256;  // Between progress reports and saved states.

  std::string_view phase_;
  std::shared_ptr<RunList> runs_ = std::make_shared<RunList>();
};

}  // namespace artesian::detail
