#pragma once

#include <memory>
#include <string>

#include <artesian/core/run_statistics.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian {

/// Finished runs of a model. With a surrogate it substitutes for the model in a calibrator, so that
/// no simulator is needed. Copies share their data.
class Ensemble {
 public:
  /// A row for each run: all the parameters' values, and all the outputs. A run with an output that
  /// is not finite has failed; it is counted and excluded.
  ARTESIAN_DECL Ensemble(Matrix values, Matrix outputs, std::string first_failure = {});

  /// The number of runs that succeeded.
  Index size() const { return values_->rows(); }

  /// The parameters' values, a row for each run that succeeded.
  const Matrix& values() const { return *values_; }

  /// The outputs, a row for each run that succeeded.
  const Matrix& outputs() const { return *outputs_; }

  /// The counts of all runs, failed ones included.
  const RunStatistics& run_statistics() const { return run_statistics_; }

  /// The parameters' values in the failed runs, from which a surrogate learns where the model
  /// fails.
  const Matrix& failed_values() const { return *failed_values_; }

  /// Adds runs, given as to the constructor. Copies of this ensemble do not change.
  ARTESIAN_DECL void add_runs(Matrix values, Matrix outputs);

 private:
  std::shared_ptr<const Matrix> values_;
  std::shared_ptr<const Matrix> outputs_;
  std::shared_ptr<const Matrix> failed_values_;
  RunStatistics run_statistics_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/ensemble.ipp>
#endif
