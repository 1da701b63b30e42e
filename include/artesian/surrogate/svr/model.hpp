#pragma once

#include <cmath>
#include <vector>

#include <artesian/numerics/regression/rbf_kernel.hpp>
#include <artesian/numerics/statistics/standardizer.hpp>
#include <artesian/surrogate/svr/options.hpp>

namespace artesian::detail {

/// The result of training, and the stored form of an SVR emulator.
struct SvrModel {
  Standardizer inputs = {};
  Standardizer outputs = {};
  Eigen::ArrayXXf design = {};   ///< The runs' standardized inputs, padded to whole chunks.
  Eigen::ArrayXXf weights = {};  ///< Rows of the design x outputs.
  Vector bias = {};
  Matrix importance = {};
  std::vector<SvrSettings> settings = {};

  void serialize(BinaryArchive& archive) {
    archive(inputs, outputs, design, weights, bias, importance, settings);
    archive.require(is_consistent(), "the parts of the SVR emulator do not match");
  }

 private:
  bool is_consistent() const {
    bool is_valid = design.rows() % svr_chunk_size == 0 && design.cols() == inputs.size() &&
                    weights.rows() == design.rows() && weights.cols() == outputs.size() &&
                    bias.size() == outputs.size() && importance.rows() == outputs.size() &&
                    importance.cols() == inputs.size() && std::ssize(settings) == outputs.size();
    for (const SvrSettings& setting : settings) {
      is_valid = is_valid && std::isfinite(setting.gamma);
      for (const Index j : setting.inputs) is_valid = is_valid && j >= 0 && j < inputs.size();
    }
    return is_valid;
  }
};

}  // namespace artesian::detail
