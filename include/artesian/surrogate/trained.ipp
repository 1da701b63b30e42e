#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>

#include <artesian/numerics/statistics/standardizer.hpp>
#include <artesian/surrogate/preprocessing.hpp>
#include <artesian/surrogate/trained.hpp>
#include <artesian/surrogate/trust_region.hpp>
#include <artesian/surrogate/validation.hpp>

namespace artesian::detail {

struct SurrogateMetadata::Data {
  std::vector<std::string> input_descriptions;
  Matrix inputs;
  OutputError error;
  SurrogateAccuracy accuracy;
  TrustRegion trust_region{inputs};
};

inline std::vector<std::string> describe_inputs(const Parameters& parameters) {
  std::vector<std::string> lines;
  for (Index p = 0; const std::string& name : parameters.names()) {
    const Prior& prior = parameters.prior(p++);
    lines.push_back(prior.fixed() ? concat(name, " = ", std::setprecision(9), prior.support().lower)
                    : prior.logarithmic() ? "log " + name
                                          : name);
  }
  return lines;
}

SurrogateEvaluator measure_error(const Matrix& predictions, const Matrix& outputs,
                                 SurrogateError error_kind) {
  ValidationOptions options;
  if (error_kind == SurrogateError::diagonal) options.max_rank = 0;
  Validation validation = validate(predictions, outputs, options);
  return {.error = {std::move(validation.factor), std::move(validation.variance)},
          .accuracy = {std::move(validation.rmse), std::move(validation.r_squared),
                       Standardizer::fit(outputs).sd}};
}

SurrogateMetadata::SurrogateMetadata(const PredictFunction& predict, const Parameters& parameters,
                                     const Matrix& inputs, const TrainingSet& held_out,
                                     SurrogateError error_kind, const ExecutorRef& executor) {
  Matrix predictions(held_out.outputs.rows(), held_out.outputs.cols());
  executor.for_each(predictions.rows(), [&](Index i, Index /*worker*/) {
    const Vector point = get_row(held_out.inputs, i);
    Vector outputs(predictions.cols());
    predict(as_span(point), as_span(outputs));
    set_row(predictions, i, outputs);
  });
  SurrogateEvaluator measured = measure_error(predictions, held_out.outputs, error_kind);
  data_ = std::make_shared<Data>(Data{describe_inputs(parameters), inputs,
                                      std::move(measured.error), std::move(measured.accuracy)});
}

const std::vector<std::string>& SurrogateMetadata::input_descriptions() const {
  return data_->input_descriptions;
}

const SurrogateAccuracy& SurrogateMetadata::accuracy() const { return data_->accuracy; }

const OutputError& SurrogateMetadata::error() const { return data_->error; }

SurrogateMetadata SurrogateMetadata::drop_correlations() const {
  Data data = *data_;
  data.error = {Matrix(accuracy().rmse.size(), 0), accuracy().rmse};
  multiply(data.error.variance, accuracy().rmse);
  return SurrogateMetadata{std::make_shared<Data>(std::move(data))};
}

void SurrogateMetadata::check_compatibility(const Parameters& parameters,
                                            Index output_count) const {
  const std::vector<std::string>& trained = input_descriptions();
  const std::vector<std::string> given = describe_inputs(parameters);
  const auto [expected, actual] =
      std::mismatch(trained.begin(), trained.end(), given.begin(), given.end());
  if (expected != trained.end() || actual != given.end()) {
    fail("the surrogate was trained with '", expected == trained.end() ? "nothing" : *expected,
         "' where the parameters have '", actual == given.end() ? "nothing" : *actual, "'");
  }
  if (output_count != accuracy().rmse.size()) {
    fail("the surrogate has ", accuracy().rmse.size(), " outputs, but the observations have ",
         output_count, " rows");
  }
}

SurrogateEvaluator SurrogateMetadata::make_evaluator(PredictFunction predict) const {
  SurrogateEvaluator result{.error = error(), .accuracy = accuracy()};
  result.cost = estimate_emulator_seconds(data_->inputs.size(), accuracy().rmse.size());
  result.predict = [data = data_, predict = std::move(predict)](std::span<const double> point,
                                                                Vector& outputs) {
    outputs.resize(data->accuracy.rmse.size());
    predict(point, as_span(outputs));
    return true;
  };
  result.well_supported = [data = data_](std::span<const double> point) {
    return data->trust_region.contains(point);
  };
  for (Index i = 0; i < data_->inputs.rows(); ++i) result.runs.push_back(get_row(data_->inputs, i));
  return result;
}

void SurrogateMetadata::write(BinaryWriter& writer) const {
  for (const Matrix* matrix : {&data_->inputs, &error().factor}) writer.write(*matrix);
  for (const Vector* vector :
       {&error().variance, &accuracy().rmse, &accuracy().r_squared, &accuracy().sd}) {
    writer.write(*vector);
  }
}

SurrogateMetadata SurrogateMetadata::read(BinaryReader& reader,
                                          std::vector<std::string> input_descriptions,
                                          Index input_count, Index output_count) {
  auto inputs = reader.read<Matrix>();
  OutputError error{reader.read<Matrix>(), reader.read<Vector>()};
  SurrogateAccuracy accuracy{reader.read<Vector>(), reader.read<Vector>(), reader.read<Vector>()};
  for (const Index size : {error.factor.rows(), error.variance.size(), accuracy.rmse.size(),
                           accuracy.r_squared.size(), accuracy.sd.size()}) {
    reader.require(size == output_count, "its error does not match its emulator");
  }
  reader.require(inputs.cols() == input_count && inputs.rows() > 1,
                 "its runs do not match its emulator");
  return SurrogateMetadata{std::make_shared<Data>(Data{
      std::move(input_descriptions), std::move(inputs), std::move(error), std::move(accuracy)})};
}

TrainingSet select_runs(const TrainingSet& runs, std::span<const Index> rows) {
  return {take_rows(runs.inputs, rows), take_rows(runs.outputs, rows)};
}

/// Groups the runs with equal inputs, and throws if there are too few groups.
inline std::vector<std::vector<Index>> group_runs(const Matrix& inputs) {
  std::vector<std::vector<Index>> groups =
      group_equal_rows(inputs, make_index_range(0, inputs.rows()));
  if (std::ssize(groups) < get_min_training_run_count(inputs.cols())) {
    fail("a surrogate of ", inputs.cols(), " parameters needs at least ",
         get_min_training_run_count(inputs.cols()), " distinct runs that succeeded, but there are ",
         std::ssize(groups));
  }
  return groups;
}

inline void require_varying_inputs(const Parameters& parameters, const Matrix& inputs) {
  for (Index axis = 0; axis < parameters.dimension(); ++axis) {
    if (!is_constant(inputs.col(axis))) continue;
    fail("parameter '", at(parameters.names(), parameters.parameter_index(axis)),
         "' is the same in all training runs, so its effect cannot be estimated; make it Fixed");
  }
}

void check_run_coverage(const Parameters& parameters, const Matrix& inputs) {
  group_runs(inputs);
  require_varying_inputs(parameters, inputs);
}

std::vector<Index> choose_held_out_runs(const Matrix& inputs, double fraction, Random random) {
  constexpr Index min_group_count = 5;
  std::vector<std::vector<Index>> groups = group_runs(inputs);
  std::vector<Index> group_indices(to_size(inputs.rows()));
  for (Index g = 0; g < std::ssize(groups); ++g) {
    for (const Index run : at(groups, g)) at(group_indices, run) = g;
  }
  const auto distinct_count = static_cast<double>(groups.size());
  Index remaining = std::max<Index>(min_group_count, std::lround(fraction * distinct_count));
  std::vector<Index> held_out;
  for (const Index row : draw_permutation(inputs.rows(), random)) {
    std::vector<Index>& group = at(groups, at(group_indices, row));
    if (group.empty()) continue;
    if (remaining-- == 0) break;
    for (const Index run : std::exchange(group, {})) held_out.push_back(run);
  }
  return held_out;
}

TrainingSet select_training_runs(const Parameters& parameters, const TrainingSet& runs,
                                 const std::vector<Index>& held_out) {
  std::vector<bool> is_held_out(to_size(runs.inputs.rows()));
  for (const Index run : held_out) at(is_held_out, run) = true;
  std::vector<Index> rows;
  for (Index run = 0; run < runs.inputs.rows(); ++run) {
    if (!at(is_held_out, run)) rows.push_back(run);
  }
  TrainingSet training = select_runs(runs, rows);
  require_varying_inputs(parameters, training.inputs);
  return training;
}

}  // namespace artesian::detail
