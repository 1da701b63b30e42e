#pragma once

#include <cmath>
#include <span>
#include <string>

#include <artesian/core/parameters.hpp>

namespace example {

/// A standard test density: coordinate j has variance j, from 1, and all correlations are 0.5.
class CorrelatedGaussian {
 public:
  explicit CorrelatedGaussian(artesian::Index dimension)
      : sd_{artesian::Vector::LinSpaced(dimension, 1, static_cast<double>(dimension)).cwiseSqrt()},
        precision_{artesian::Matrix::Constant(dimension, dimension,
                                              -2 / static_cast<double>(dimension + 1))} {
    precision_.diagonal().array() += 2;
    precision_ = sd_.cwiseInverse().asDiagonal() * precision_ * sd_.cwiseInverse().asDiagonal();
  }

  /// Uniform priors, ten standard deviations to each side.
  artesian::Parameters make_priors() const {
    artesian::Parameters priors;
    for (const double sd : sd_)
      priors.add("x" + std::to_string(priors.size()), artesian::Uniform{-10 * sd, 10 * sd});
    return priors;
  }

  /// By a full matrix product, as for any covariance.
  double operator()(std::span<const double> theta) const {
    const Eigen::Map<const artesian::Vector> x{theta.data(), sd_.size()};
    return -x.dot(precision_ * x) / 2;
  }

 private:
  artesian::Vector sd_;
  artesian::Matrix precision_;
};

}  // namespace example
