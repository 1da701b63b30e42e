#pragma once

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// Sums over base points, for each output (a row). An effect is the change in the outputs when one
/// factor (a column) takes other values.
struct EffectSums {
  double count = 0;
  /// Of the outputs minus a fixed origin, and in a second column their squares.
  Matrix outputs = {};
  Matrix effects = {};
  Matrix squared_effects = {};
  /// For Sobol indices, of each effect times the outputs at the point that gave the other values.
  /// For Morris screening, of its absolute value.
  Matrix products = {};

  EffectSums() = default;
  EffectSums(Index output_count, Index factor_count)
      : outputs{Matrix::Zero(output_count, 2)},
        effects{Matrix::Zero(output_count, factor_count)},
        squared_effects{effects},
        products{effects} {}

  void add(double multiple, const EffectSums& other) {
    count += multiple * other.count;
    for (const auto member : {&EffectSums::outputs, &EffectSums::effects,
                              &EffectSums::squared_effects, &EffectSums::products})
      add_scaled(this->*member, multiple, other.*member);
  }

  void serialize(StateArchive& archive) {
    archive("count", count);
    archive("outputs", outputs);
    archive("effects", effects);
    archive("squared_effects", squared_effects);
    archive("products", products);
  }
};

}  // namespace artesian::detail
