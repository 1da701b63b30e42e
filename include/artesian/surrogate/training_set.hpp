#pragma once

#include <artesian/support/arrays.hpp>

namespace artesian {

/// Finished runs of a model, one in each row.
struct TrainingSet {
  Matrix inputs = {};   ///< In the sampler's coordinates, not standardized.
  Matrix outputs = {};  ///< All finite.
};

}  // namespace artesian
