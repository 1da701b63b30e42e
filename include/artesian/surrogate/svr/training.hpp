#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/numerics/regression/forest.hpp>
#include <artesian/numerics/regression/svr_solver.hpp>
#include <artesian/support/error.hpp>
#include <artesian/surrogate/preprocessing.hpp>
#include <artesian/surrogate/svr/model.hpp>

namespace artesian::detail {

/// The varying inputs with at least `min_importance`, or all of them if no input has that much.
inline std::vector<Index> select_important_inputs(const Vector& importance, const Vector& sd,
                                                  double min_importance) {
  if (*std::max_element(importance.data(), importance.data() + importance.size()) < min_importance)
    min_importance = 0;
  std::vector<Index> inputs;
  for (Index j = 0; j < importance.size(); ++j) {
    if (sd[j] > 0 && importance[j] >= min_importance) inputs.push_back(j);
  }
  return inputs;
}

/// The ε and γ that minimize the cross-validated error. The runs are in random order, so the folds
/// are contiguous blocks.
inline SvrSettings cross_validate_svr(const Eigen::ArrayXXf& design,
                                      const std::vector<Index>& inputs, const Vector& targets,
                                      const SvrOptions& options, RbfKernelCache& kernel) {
  const auto input_count = static_cast<double>(inputs.size());
  // Each ε starts from the solution for the next larger one, which has fewer support vectors.
  std::vector<double> epsilons = options.epsilons;
  std::sort(epsilons.begin(), epsilons.end());
  std::reverse(epsilons.begin(), epsilons.end());
  SvrSettings best{
      .inputs = inputs, .epsilon = epsilons[0], .gamma = options.gammas[0] / input_count};
  if (epsilons.size() == 1 && options.gammas.size() == 1) return best;

  double min_error = infinity;
  for (const double gamma : options.gammas) {
    kernel.reset(design, inputs, gamma / input_count);
    std::vector<double> errors(epsilons.size());
    for (Index fold = 0; fold < options.folds; ++fold) {
      SvrSolver solver{targets, options.cost, fold * targets.size() / options.folds,
                       (fold + 1) * targets.size() / options.folds};
      for (std::size_t k = 0; k < epsilons.size(); ++k) {
        solver.solve(kernel, epsilons[k], 10 * options.tolerance);
        errors[k] += solver.compute_held_out_squared_error();
      }
    }
    for (std::size_t k = 0; k < epsilons.size(); ++k) {
      if (errors[k] >= min_error) continue;
      min_error = errors[k];
      best.epsilon = epsilons[k];
      best.gamma = gamma / input_count;
    }
  }
  return best;
}

inline SvrModel train_svr(const TrainingSet& all_runs, const SvrOptions& options,
                          std::uint64_t seed, const ExecutorRef& executor) {
  check_svr_options(options);
  check_training_set(all_runs);
  TrainingSet runs = sample_distinct_runs(all_runs, options.max_runs, {seed, "svr runs"});
  if (runs.inputs.rows() < options.folds) {
    fail("an SVR emulator with ", options.folds, " folds needs at least ", options.folds,
         " distinct runs, but has ", runs.inputs.rows());
  }
  SvrModel model{.inputs = Standardizer::fit(runs.inputs),
                 .outputs = Standardizer::fit(runs.outputs)};
  const Index output_count = model.outputs.size();
  runs = {model.inputs.apply(std::move(runs.inputs)), model.outputs.apply(std::move(runs.outputs))};
  const QuantileBins bins{runs.inputs};
  model.design = pad_to_chunks(runs.inputs);
  model.weights.setZero(model.design.rows(), output_count);
  model.bias = Vector::Zero(output_count);
  model.importance = Matrix::Zero(output_count, model.inputs.size());
  model.settings.resize(to_size(output_count));

  std::vector<RbfKernelCache> kernels(to_size(executor.workers()));
  executor.for_each(output_count, [&](Index output, Index worker) {
    if (model.outputs.sd[output] == 0) return;
    const Vector targets = runs.outputs.col(output);
    const Vector importance = compute_forest_importance(bins, targets, options.forest, seed);
    set_row(model.importance, output, importance);
    const std::vector<Index> inputs =
        select_important_inputs(importance, model.inputs.sd, options.min_importance);
    if (inputs.empty()) return;

    RbfKernelCache& kernel = at(kernels, worker);
    const SvrSettings& settings = at(model.settings, output) =
        cross_validate_svr(model.design, inputs, targets, options, kernel);
    kernel.reset(model.design, inputs, settings.gamma);
    SvrSolver solver{targets, options.cost};
    solver.solve(kernel, settings.epsilon, options.tolerance);
    for (Index i = 0; i < targets.size(); ++i)
      model.weights(i, output) = static_cast<float>(solver.weights()[i]);
    model.bias[output] = solver.compute_bias();
  });
  return model;
}

}  // namespace artesian::detail
