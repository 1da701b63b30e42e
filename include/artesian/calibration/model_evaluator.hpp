#pragma once

#include <span>
#include <string>
#include <vector>

#include <artesian/calibration/checks/undeclared_cost.hpp>
#include <artesian/checkpoint/run_store.hpp>
#include <artesian/model/name_matching.hpp>
#include <artesian/model/runner.hpp>
#include <artesian/support/clock.hpp>

namespace artesian::detail {

/// Every run of a model passes through here. It reorders the parameters, consults the run store and
/// calls the worker's `Runner`.
class ModelEvaluator {
 public:
  /// The model, the table and the executor must outlive the evaluator. The model runs in the `host`
  /// environment.
  ModelEvaluator(const ModelRef& model, std::span<const std::string> parameter_names,
                 const Observations& table, const ExecutorRef& executor,
                 const HostEnvironment& host)
      : parameter_indices_{match_parameters(model.traits.parameter_names, parameter_names)},
        runners_{executor.make_runners(make_recipe(model, table, host))},
        is_shared_{!model.is_factory && executor.runs_models_on_threads()},
        is_stochastic_{model.traits.stochastic} {}

  /// Whether several threads call one model object.
  bool is_shared() const { return is_shared_; }
  bool is_stochastic() const { return is_stochastic_; }

  /// Later runs are looked up in `store` and added to it. It must outlive those calls.
  void attach_store(RunStore& store, Index level) {
    store_ = &store;
    level_ = level;
  }

  /// `check` receives the times that it needs, of runs on worker 0. It must outlive those runs.
  void attach_cost_check(UndeclaredCostCheck& check) { cost_check_ = &check; }

  /// Returns the failure message, which is empty on success.
  std::string run(Index worker, std::span<const double> theta, Vector& outputs) {
    const bool is_timed = worker == 0 && cost_check_ != nullptr && cost_check_->needs_times();
    if (store_ == nullptr && !is_timed) return run_uncached(worker, theta, outputs);
    std::string failure;
    if (store_ != nullptr && store_->take_cached_run(level_, theta, outputs, failure))
      return failure;
    const Clock::time_point start = Clock::now();
    failure = run_uncached(worker, theta, outputs);
    const double seconds = seconds_since(start);
    if (is_timed && failure.empty()) cost_check_->add_time(seconds);
    if (store_ != nullptr) store_->add_run(level_, theta, outputs, failure, seconds);
    return failure;
  }

  /// Bypasses the store, for a run that is repeated on purpose.
  std::string run_uncached(Index worker, std::span<const double> theta, Vector& outputs) {
    if (parameter_indices_.empty()) return at(runners_, worker)(theta, outputs);
    std::vector<double> reordered;
    reordered.reserve(parameter_indices_.size());
    for (const Index index : parameter_indices_) reordered.push_back(at(theta, index));
    return at(runners_, worker)(reordered, outputs);
  }

 private:
  std::vector<Index> parameter_indices_;  // Empty for the identity.
  std::vector<Runner> runners_;
  bool is_shared_;
  bool is_stochastic_;
  RunStore* store_ = nullptr;
  Index level_ = 0;
  UndeclaredCostCheck* cost_check_ = nullptr;
};

}  // namespace artesian::detail
