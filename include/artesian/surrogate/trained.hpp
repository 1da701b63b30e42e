#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/surrogate.hpp>
#include <artesian/core/concepts/surrogate_evaluator.hpp>
#include <artesian/numerics/cost_model.hpp>
#include <artesian/support/serialization/binary.hpp>
#include <artesian/surrogate/options.hpp>
#include <artesian/surrogate/training_set.hpp>

namespace artesian {
namespace detail {

using PredictFunction =
    std::function<void(std::span<const double> point, std::span<double> outputs)>;

/// The assumed time of one prediction, given the entries of the training inputs.
inline double estimate_emulator_seconds(Index input_entry_count, Index output_count) {
  constexpr Index terms_per_output = 10;
  return estimate_seconds(Operation::emulator_term,
                          static_cast<double>(input_entry_count + terms_per_output * output_count));
}

/// An evaluator with only its `error` and `accuracy`, from the outputs of runs and their
/// out-of-sample predictions.
ARTESIAN_DECL SurrogateEvaluator measure_error(const Matrix& predictions, const Matrix& outputs,
                                               SurrogateError error_kind);

/// The part of a `TrainedSurrogate` that does not depend on the type of its emulator.
class SurrogateMetadata {
 public:
  ARTESIAN_DECL SurrogateMetadata(const PredictFunction& predict, const Parameters& parameters,
                                  const Matrix& inputs, const TrainingSet& held_out,
                                  SurrogateError error_kind, const ExecutorRef& executor);

  /// One line for each parameter. The surrogate is valid for any priors with the same lines.
  ARTESIAN_DECL const std::vector<std::string>& input_descriptions() const;
  ARTESIAN_DECL const SurrogateAccuracy& accuracy() const;
  ARTESIAN_DECL const OutputError& error() const;

  ARTESIAN_DECL SurrogateMetadata drop_correlations() const;
  ARTESIAN_DECL void check_compatibility(const Parameters& parameters, Index output_count) const;
  ARTESIAN_DECL SurrogateEvaluator make_evaluator(PredictFunction predict) const;

  /// Omits the input descriptions, which the file stores before the emulator.
  ARTESIAN_DECL void write(BinaryWriter& writer) const;
  ARTESIAN_DECL static SurrogateMetadata read(BinaryReader& reader,
                                              std::vector<std::string> input_descriptions,
                                              Index input_count, Index output_count);

 private:
  struct Data;

  explicit SurrogateMetadata(std::shared_ptr<const Data> data) : data_{std::move(data)} {}

  std::shared_ptr<const Data> data_;
};

}  // namespace detail

/// An emulator with its measured error and its trust region. It is a surrogate policy too, so that
/// one training serves many calibrations. Copies share their data.
template <Emulator E>
class TrainedSurrogate {
 public:
  /// Measures the error on `held_out`. `inputs` are those of the training runs.
  TrainedSurrogate(E emulator, const Parameters& parameters, const Matrix& inputs,
                   const TrainingSet& held_out, SurrogateError error_kind,
                   const ExecutorRef& executor)
      : emulator_{std::make_shared<E>(std::move(emulator))},
        metadata_{make_predict_function(), parameters, inputs, held_out, error_kind, executor} {}

  /// The emulator that makes the predictions.
  const E& emulator() const { return *emulator_; }

  /// Its error for each output, on the held-out runs.
  const SurrogateAccuracy& accuracy() const { return metadata_.accuracy(); }

  /// The covariance of that error, as a likelihood receives it.
  const OutputError& error() const { return metadata_.error(); }

  /// The same surrogate with independent errors, as with `SurrogateError::diagonal`.
  TrainedSurrogate diagonal() const { return {emulator_, metadata_.drop_correlations()}; }

  /// Throws unless the surrogate was trained for these parameters and this many outputs.
  void check(const Parameters& parameters, Index output_count) const {
    metadata_.check_compatibility(parameters, output_count);
  }

  /// The form in which a calibration uses it; see `ReadySurrogate`.
  SurrogateEvaluator make_evaluator() const {
    return metadata_.make_evaluator(make_predict_function());
  }

  /// Writes it to a file, atomically.
  void save(const std::filesystem::path& path) const { detail::save_value(*this, path, format); }

  /// Reads a file from `save`. Throws if the file is damaged or holds another kind of emulator.
  static TrainedSurrogate load(const std::filesystem::path& path) {
    return detail::load_value<TrainedSurrogate>(path, format);
  }

  /// Appends it to `writer`, as part of a larger file.
  void write(BinaryWriter& writer) const {
    writer.write(metadata_.input_descriptions());
    writer.write(emulator());
    metadata_.write(writer);
  }

  /// Reads what `write` appended.
  static TrainedSurrogate read(BinaryReader& reader) {
    auto descriptions = reader.read<std::vector<std::string>>();
    const std::shared_ptr<const E> emulator = std::make_shared<E>(reader.read<E>());
    return {emulator,
            detail::SurrogateMetadata::read(reader, std::move(descriptions),
                                            emulator->input_count(), emulator->output_count())};
  }

 private:
  static constexpr BinaryFormat format{.name = "trained surrogate", .version = 1};

  TrainedSurrogate(std::shared_ptr<const E> emulator, detail::SurrogateMetadata metadata)
      : emulator_{std::move(emulator)}, metadata_{std::move(metadata)} {}

  detail::PredictFunction make_predict_function() const {
    return [emulator = emulator_](std::span<const double> point, std::span<double> outputs) {
      emulator->predict(point, outputs);
    };
  }

  std::shared_ptr<const E> emulator_;
  detail::SurrogateMetadata metadata_;
};

namespace detail {

ARTESIAN_DECL TrainingSet select_runs(const TrainingSet& runs, std::span<const Index> rows);

/// Throws unless there are enough distinct runs, and every parameter varies in them.
ARTESIAN_DECL void check_run_coverage(const Parameters& parameters, const Matrix& inputs);

/// The indices of a random `fraction` of the runs. Runs with equal inputs are held
/// out together, or the error would be measured on training points.
ARTESIAN_DECL std::vector<Index> choose_held_out_runs(const Matrix& inputs, double fraction,
                                                      Random random);

/// All but the `held_out` runs. Throws if a parameter is constant in them.
ARTESIAN_DECL TrainingSet select_training_runs(const Parameters& parameters,
                                               const TrainingSet& runs,
                                               const std::vector<Index>& held_out);

/// Trains on all but the `held_out` runs, and measures the error on those.
template <TrainableSurrogate S>
auto train_surrogate(const S& surrogate, const Parameters& parameters, const TrainingSet& runs,
                     const std::vector<Index>& held_out, std::uint64_t seed,
                     const ExecutorRef& executor) {
  const TrainingSet training = select_training_runs(parameters, runs, held_out);
  return TrainedSurrogate{surrogate.emulate(training, seed, executor),
                          parameters,
                          training.inputs,
                          select_runs(runs, held_out),
                          surrogate.options().error,
                          executor};
}

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/trained.ipp>
#endif
