#pragma once

#include <concepts>

#include <artesian/support/arrays.hpp>
#include <artesian/surrogate/training_set.hpp>

namespace artesian {

/// The options of `validate`.
struct ValidationOptions {
  /// The maximum number of columns in the error's factor. 0 gives the diagonal of Xu et al. (2017).
  Index max_rank = 40;
};

/// An emulator's error on runs that it was not trained on.
///
/// The error's second moment about zero is modelled as `factor` × `factor`ᵀ + diag(`variance`),
/// whose diagonal is the square of `rmse`.
struct Validation {
  Matrix residuals = {};  ///< Runs x outputs: the model minus the emulator.
  Vector rmse = {};       ///< The root mean square error of each output.
  Vector r_squared = {};  ///< For a constant output, 1 if it is reproduced and otherwise 0.
  Matrix factor = {};     ///< Outputs x rank.
  Vector variance = {};   ///< The independent part of each output's squared error.
};

namespace detail {

ARTESIAN_DECL void check_held_out_runs(const TrainingSet& held_out);

}  // namespace detail

/// Compares `predictions` with the `outputs` of held-out runs. Both are runs x outputs.
ARTESIAN_DECL Validation validate(const Matrix& predictions, const Matrix& outputs,
                                  const ValidationOptions& options = {});

/// Measures the error of an emulator on runs that it was not trained on.
template <class Emulator>
  requires requires(const Emulator& emulator, const Matrix& points) {
    { emulator.predict(points) } -> std::convertible_to<Matrix>;
  }
Validation validate(const Emulator& emulator, const TrainingSet& held_out,
                    const ValidationOptions& options = {}) {
  detail::check_held_out_runs(held_out);
  return validate(emulator.predict(held_out.inputs), held_out.outputs, options);
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/validation.ipp>
#endif
