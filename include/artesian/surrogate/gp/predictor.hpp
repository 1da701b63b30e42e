#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/surrogate/emulator_base.hpp>
#include <artesian/surrogate/gp/kernel_sums.hpp>
#include <artesian/surrogate/gp/model.hpp>

namespace artesian::detail {

class GpPredictor final : public Predictor {
 public:
  explicit GpPredictor(GpModel model) : model_{std::move(model)}, sums_{model_} {}

  Index input_count() const override { return model_.standardizer.size(); }
  Index output_count() const override { return model_.mean.size(); }
  Index cluster_count() const { return sums_.cluster_count(); }
  Index component_count() const { return sums_.component_count(); }

  void write_model(BinaryWriter& writer) const override { BinaryArchive::write(writer, model_); }

 private:
  // Accumulates in aligned memory, so that the alignment of `outputs` cannot change the rounding.
  void evaluate(std::span<const double> point, std::span<double> outputs) const override {
    Vector features(2 * input_count());
    Vector sum = Vector::Zero(output_count());
    for (Index j = 0; j < input_count(); ++j) {
      features[j] = model_.standardizer.apply(j, at(point, j));
      features[input_count() + j] = compute_smooth_abs(features[j]);
      add_scaled(sum, features[j], model_.slopes.col(j));
    }
    const Vector components = compute_kernel_sums(features);
    Vector buffer(output_count());
    for (Index component = 0; const GpCluster& cluster : model_.clusters) {
      const double amplitude = cluster.kernel.compute_amplitude(features);
      Eigen::Map<Eigen::ArrayXd> cluster_sum{buffer.data(), cluster.basis.rows()};
      std::fill_n(cluster_sum.data(), cluster_sum.size(), 0.0);
      for (Index k = 0; k < cluster.basis.cols(); ++k) {
        add_scaled(cluster_sum, components[component++] * amplitude, cluster.basis.col(k));
      }
      for (Index row = 0; const Index output : cluster.outputs) sum[output] += buffer[row++];
    }
    add_scaled(sum, 1, model_.mean);
    std::copy_n(sum.data(), sum.size(), outputs.data());
  }

  // One for each principal component, without the amplitude at the point.
  Vector compute_kernel_sums(const Vector& features) const {
    Vector offsets(cluster_count());
    Vector factors(sums_.term_count());
    Vector u(input_count());
    for (Index c = 0, k = 0; c < cluster_count(); ++c) {
      std::fill_n(u.data(), u.size(), 0.0);
      for (const auto& term : sums_.terms(c))
        u[term.input] += term.coefficient * features[term.feature];
      for (const auto& term : sums_.terms(c)) factors[k++] = -2 * term.coefficient * u[term.input];
      offsets[c] = squared_norm(u) + 1;
    }
    return sums_.evaluate(offsets, factors);
  }

  GpModel model_;
  GpKernelSums sums_;
};

}  // namespace artesian::detail
