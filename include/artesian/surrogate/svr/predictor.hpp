#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <artesian/numerics/regression/rbf_kernel.hpp>
#include <artesian/surrogate/emulator_base.hpp>
#include <artesian/surrogate/svr/model.hpp>

namespace artesian::detail {

/// All outputs share one design, so the squared differences are computed once, and outputs with
/// equal inputs and γ share their kernel values.
class SvrPredictor final : public Predictor {
 public:
  explicit SvrPredictor(SvrModel model)
      : model_{std::move(model)}, weights_(svr_chunk_size, model_.weights.size() / svr_chunk_size) {
    std::map<std::vector<double>, std::size_t> group_indices;
    for (Index output = 0; const SvrSettings& settings : model_.settings) {
      std::vector<double> key{settings.gamma};
      for (const Index j : settings.inputs) key.push_back(static_cast<double>(j));
      const auto [entry, is_new] = group_indices.try_emplace(std::move(key), groups_.size());
      if (is_new) groups_.emplace_back();
      groups_[entry->second].push_back(output++);
    }
    float* next = weights_.data();
    for (Index start = 0; start < model_.design.rows(); start += svr_chunk_size) {
      for (const std::vector<Index>& group : groups_) {
        for (const Index output : group)
          next = std::copy_n(&model_.weights(start, output), svr_chunk_size, next);
      }
    }
  }

  const SvrModel& model() const { return model_; }
  Index input_count() const override { return model_.inputs.size(); }
  Index output_count() const override { return model_.outputs.size(); }

  void write_model(BinaryWriter& writer) const override { BinaryArchive::write(writer, model_); }

 private:
  void evaluate(std::span<const double> point, std::span<double> outputs) const override {
    std::vector<float> standardized(point.size());
    bool is_finite = true;
    for (Index j = 0; j < input_count(); ++j) {
      const double z = model_.inputs.apply(j, at(point, j));
      is_finite = is_finite && std::isfinite(z);
      at(standardized, j) = static_cast<float>(z);
    }
    Vector sums = model_.bias;
    add_kernel_sums(standardized, sums);
    for (Index j = 0; j < output_count(); ++j) {
      at(outputs, j) =
          is_finite ? model_.outputs.mean[j] + model_.outputs.sd[j] * sums[j] : not_a_number;
    }
  }

  void add_kernel_sums(const std::vector<float>& point, Vector& sums) const {
    const Eigen::ArrayXXf& design = model_.design;
    Eigen::ArrayXXf squares(svr_chunk_size, design.cols());
    const float* weights = weights_.data();
    for (Index start = 0; start < design.rows(); start += svr_chunk_size) {
      for (Index j = 0; j < design.cols(); ++j) {
        SvrChunkView{&squares(0, j)} = (view_chunk(&design(start, j)) - at(point, j)).square();
      }
      for (const std::vector<Index>& group : groups_) {
        const SvrSettings& settings = at(model_.settings, group.front());
        SvrChunk squared_distances = SvrChunk::Zero();
        for (const Index j : settings.inputs) squared_distances += view_chunk(&squares(0, j));
        const SvrChunk kernel = compute_rbf(settings.gamma, squared_distances);
        for (const Index output : group) {
          sums[output] += (kernel * view_chunk(weights)).sum();
          weights += svr_chunk_size;
        }
      }
    }
  }

  SvrModel model_;
  std::vector<std::vector<Index>> groups_;  // Outputs that share a kernel.
  Eigen::ArrayXXf weights_;                 // A column for each chunk, in the order of use.
};

}  // namespace artesian::detail
