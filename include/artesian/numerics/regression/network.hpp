#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// A neural network in single precision. Each of its two hidden layers, like its outputs, reads all
/// preceding units: the inputs, a constant, and the earlier layers.
class Network {
 public:
  using Layer = Eigen::ArrayXXf;  ///< A column of weights for each unit.
  using Floats = Eigen::Map<Eigen::ArrayXf>;

  /// The activations and their derivatives, which a prediction stores for backpropagation.
  struct Pass {
    Eigen::ArrayXf values;
    Eigen::ArrayXf derivatives;
  };

  Network() = default;
  explicit Network(std::vector<Layer> layers) : layers_{std::move(layers)} {}

  /// The number of units in each hidden layer.
  static Index get_hidden_width(Index input_count) {
    return std::clamp<Index>(input_count / 4 * 8, 48, 192);
  }

  /// √(1 + x²) − 1 is quadratic near zero, but extrapolates linearly.
  static void activate(Floats values, Floats derivatives) {
    derivatives = values;
    values = (values * values + 1).sqrt();
    derivatives /= values;
    values -= 1;
  }

  /// The multiplications in a prediction.
  static Index count_weights(Index input_count, Index output_count) {
    const Index width = get_hidden_width(input_count);
    return width * (2 * input_count + width) + output_count * (input_count + 2 * width);
  }
  Index weight_count() const {
    return count_weights(layers_.front().rows() - 1, layers_.back().cols());
  }

  Vector predict(const Vector& input, Pass& pass) const {
    pass.values.resize(unit_count());
    pass.derivatives.resize(unit_count());
    float* values = pass.values.data();
    for (const double x : as_span(input)) *values++ = static_cast<float>(x);
    *values = 1;
    for (const Layer& layer : layers_) {
      const Floats inputs{pass.values.data(), layer.rows()};
      values = pass.values.data() + layer.rows();
      for (Index j = 0; j < layer.cols(); ++j) values[j] = (inputs * view_column(layer, j)).sum();
      if (is_hidden(layer))
        activate({values, layer.cols()}, {&pass.derivatives[layer.rows()], layer.cols()});
    }
    return to_double(values, layers_.back().cols());
  }

  /// The gradient of weights · prediction with respect to the input. Overwrites `pass.values`.
  Vector compute_gradient(const Vector& weights, Pass& pass) const {
    Eigen::ArrayXf& errors = pass.values;
    errors.setZero();
    for (std::size_t k = layers_.size(); k-- > 0;) {
      const Layer& layer = layers_[k];
      Floats inputs{errors.data(), layer.rows()};
      for (Index j = 0, unit = layer.rows(); j < layer.cols(); ++j, ++unit) {
        const float error = is_hidden(layer) ? errors[unit] * pass.derivatives[unit]
                                             : static_cast<float>(weights[j]);
        inputs += error * view_column(layer, j);
      }
    }
    return to_double(errors.data(), layers_.front().rows() - 1);
  }

  void serialize(StateArchive& archive) { archive("layers", layers_); }

 private:
  Index unit_count() const { return layers_.back().rows() + layers_.back().cols(); }
  bool is_hidden(const Layer& layer) const { return &layer != &layers_.back(); }

  static Eigen::Map<const Eigen::ArrayXf> view_column(const Layer& layer, Index j) {
    return {&layer(0, j), layer.rows()};
  }

  static Vector to_double(const float* values, Index count) {
    Vector result(count);
    std::copy_n(values, count, result.data());
    return result;
  }

  std::vector<Layer> layers_;
};

}  // namespace artesian::detail
