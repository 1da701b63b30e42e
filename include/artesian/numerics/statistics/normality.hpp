#pragma once

#include <cmath>

#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

/// The statistic of Jarque and Bera (1987). For many normal values it is χ² with 2 degrees of
/// freedom. It is NaN if the values are equal.
inline double compute_jarque_bera(Vector values) {
  const auto count = static_cast<double>(values.size());
  shift(values, -compute_mean(values));
  scale(values, 1 / std::sqrt(squared_norm(values) / count));
  Vector squares = values;
  multiply(squares, values);
  return count / 6 *
         (std::pow(dot(squares, values) / count, 2) +
          std::pow(squared_norm(squares) / count - 3, 2) / 4);
}

}  // namespace artesian::detail
