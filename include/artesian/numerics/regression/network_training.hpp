#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/product.hpp>
#include <artesian/numerics/regression/adam.hpp>
#include <artesian/numerics/regression/network.hpp>
#include <artesian/numerics/regression/ridge.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// Fits a network by weighted least squares. A linear regression comes first, and Adam (Kingma and
/// Ba 2015) then fits its residuals.
class NetworkTraining {
 public:
  static constexpr Index batch_size = 144;  ///< A whole number of tiles with every instruction set.

  /// Samples are rows, and the inputs are standardized.
  NetworkTraining(const Matrix& inputs, Matrix targets, Vector weights)
      : intercepts_{centre_columns(targets)},
        linear_coefficients_{fit_ridge_regression(inputs, targets, ridge_penalty)},
        residual_scale_{std::sqrt(squared_norm(targets) / static_cast<double>(targets.size()))},
        inputs_{transposed(inputs)},
        targets_{transposed(targets)},
        sample_weights_{std::move(weights)} {
    if (residual_scale_ > 0) scale(targets_, 1 / residual_scale_);
    Index unit_count = inputs.cols() + 1;
    for (const bool hidden : {true, true, false}) {
      Layer& layer = layers_.emplace_back(
          unit_count, hidden ? Network::get_hidden_width(inputs.cols()) : targets.cols());
      optimizers_.emplace_back(layer.size());
      const double sd = hidden ? initial_gain / std::sqrt(unit_count) : 0;
      for (float& w : as_span(layer)) w = static_cast<float>(sd * random_.normal());
      unit_count += layer.cols();
    }
    for (Layer* batch : {&values_, &derivatives_, &errors_}) batch->resize(batch_size, unit_count);
  }

  /// The learning rate has a linear warm-up, and decays linearly to zero.
  Network run(Index step_count) && {
    for (Index step = 1; step <= step_count; ++step) {
      const auto time = static_cast<double>(step);
      const double learning_rate = max_learning_rate * std::min(time / warm_up_steps, 1.0) *
                                   (1 - time / static_cast<double>(step_count));
      run_forward_pass();
      for (std::size_t k = layers_.size(); k-- > 0;) {
        compute_gradient(layers_[k]);
        update_weights(k, static_cast<float>(learning_rate * std::sqrt(1 - std::pow(0.99, time))));
      }
    }
    add_regression(layers_.back());
    return Network{std::move(layers_)};
  }

 private:
  using Layer = Network::Layer;

  static constexpr double ridge_penalty = 0.01;
  static constexpr double initial_gain = 0.7;  // The sd of a hidden weight, times √(fan-in).
  static constexpr double max_learning_rate = 0.01;
  static constexpr double warm_up_steps = 100;
  static constexpr float weight_decay = 0.02F;
  // Makes the hidden weights sparse, since few parameters interact in most models.
  static constexpr float l1_penalty = 0.03F;
  // Keeps the moments of inactive units from decaying to subnormal numbers, which are slow.
  static constexpr float gradient_offset = 1e-15F;

  bool is_hidden(const Layer& layer) const { return &layer != &layers_.back(); }

  // The columns of `batch` that belong to the units of `layer`.
  static Network::Floats view_units(Layer& batch, const Layer& layer) {
    return {&batch(0, layer.rows()), batch_size * layer.cols()};
  }

  // Draws a batch, and computes the weighted errors of its outputs.
  void run_forward_pass() {
    values_.setZero();
    errors_.setZero();
    std::vector<Index> samples(batch_size);
    for (Index b = 0; Index & sample : samples) {
      sample = random_.index(inputs_.cols());
      for (Index j = 0; j < inputs_.rows(); ++j)
        values_(b, j) = static_cast<float>(inputs_(j, sample));
      values_(b++, inputs_.rows()) = 1;
    }
    for (const Layer& layer : layers_) {
      add_product(make_view(values_).middle_columns(layer.rows(), layer.cols()),
                  make_view(values_).middle_columns(0, layer.rows()), make_view(layer));
      if (is_hidden(layer))
        Network::activate(view_units(values_, layer), view_units(derivatives_, layer));
    }
    for (Index b = 0; const Index sample : samples) {
      for (Index j = 0, unit = layers_.back().rows(); j < targets_.rows(); ++j, ++unit) {
        errors_(b, unit) =
            static_cast<float>(sample_weights_[sample] * (values_(b, unit) - targets_(j, sample)));
      }
      ++b;
    }
  }

  // Also backpropagates the layer's errors to the preceding hidden units.
  void compute_gradient(const Layer& layer) {
    if (is_hidden(layer)) view_units(errors_, layer) *= view_units(derivatives_, layer);
    const StridedView<float> layer_errors =
        make_view(errors_).middle_columns(layer.rows(), layer.cols());
    const Index first = layers_.front().rows();
    add_product(make_view(errors_).middle_columns(first, layer.rows() - first), layer_errors,
                make_view(layer).transposed().middle_columns(first, layer.rows() - first));
    gradient_.setConstant(layer.rows(), layer.cols(), gradient_offset);
    add_product(make_view(gradient_),
                make_view(values_).middle_columns(0, layer.rows()).transposed(), layer_errors);
  }

  void update_weights(std::size_t k, float learning_rate) {
    Layer& layer = layers_[k];
    optimizers_[k].precondition(gradient_.data(), 0.1F, 0.01F);
    layer -= learning_rate * (gradient_ + weight_decay * layer);
    if (is_hidden(layer))
      layer -= layer.max(-l1_penalty * learning_rate).min(l1_penalty * learning_rate);
  }

  void add_regression(Layer& last) const {
    for (Index j = 0; j < last.cols(); ++j) {
      for (Index i = 0; i < last.rows(); ++i) {
        const double slope = i < linear_coefficients_.rows() ? linear_coefficients_(i, j) : 0;
        last(i, j) =
            static_cast<float>(residual_scale_ * last(i, j) +
                               (i == linear_coefficients_.rows() ? intercepts_[j] : slope));
      }
    }
  }

  Vector intercepts_;
  Matrix linear_coefficients_;
  double residual_scale_;  // The root mean square of the regression residuals.
  Matrix inputs_;          // A column for each sample, as in `targets_`.
  Matrix targets_;
  Vector sample_weights_;
  Random random_{0, "network"};

  std::vector<Layer> layers_;
  std::vector<Adam<float>> optimizers_;  // One for each layer.
  Layer gradient_;
  // A row for each sample of the batch, and a column for each unit.
  Layer values_;
  Layer derivatives_;
  Layer errors_;
};

}  // namespace artesian::detail
