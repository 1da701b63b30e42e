#pragma once

#include <vector>

#include <artesian/numerics/statistics/standardizer.hpp>
#include <artesian/support/serialization/binary_archive.hpp>
#include <artesian/surrogate/gp/kernel.hpp>

namespace artesian::detail {

/// Outputs that share a kernel and a few principal components.
struct GpCluster {
  std::vector<Index> outputs = {};
  GpKernel kernel = {};
  Matrix weights = {};  ///< Runs x components.
  Matrix basis = {};    ///< Outputs x components, in the outputs' units.

  void serialize(BinaryArchive& archive) { archive(outputs, kernel, weights, basis); }
};

/// The result of training, and the stored form of a GP emulator.
struct GpModel {
  Standardizer standardizer = {};  ///< Of the inputs.
  Matrix centres = {};             ///< The runs' standardized inputs.
  Vector mean = {};
  Matrix slopes = {};  ///< Outputs x standardized inputs.
  std::vector<GpCluster> clusters = {};

  void serialize(BinaryArchive& archive) {
    archive(standardizer, centres, mean, slopes, clusters);
    bool is_valid = centres.cols() == standardizer.size() && slopes.cols() == standardizer.size() &&
                    slopes.rows() == mean.size();
    for (const GpCluster& cluster : clusters) is_valid = is_valid && is_consistent_with(cluster);
    archive.require(is_valid, "the parts of the GP emulator do not match");
  }

 private:
  bool is_consistent_with(const GpCluster& cluster) const {
    bool is_valid = cluster.kernel.input_count() == standardizer.size() &&
                    cluster.weights.rows() == centres.rows() && cluster.weights.size() > 0 &&
                    cluster.basis.cols() == cluster.weights.cols() &&
                    cluster.basis.rows() == std::ssize(cluster.outputs) &&
                    cluster.basis.rows() <= mean.size();
    for (const Index j : cluster.outputs) is_valid = is_valid && j >= 0 && j < mean.size();
    return is_valid;
  }
};

}  // namespace artesian::detail
