#pragma once

#include <type_traits>

#include <artesian/support/config.hpp>

// Samplers weigh their own work against model runs. They never read the clock, so that a seed fixes
// the draws: components count operations, and this table converts the counts to seconds. The rates
// are rough figures for one core with vector instructions; an error in them costs only efficiency.

namespace artesian::detail {

enum class Operation {
  model_call,           ///< Of a model with no declared cost.
  model_output,         ///< Likewise.
  emulator_term,        ///< One coordinate of a kernel, or one basis weight, in a prediction.
  gp_row,               ///< The set-up of one row of a dense GP.
  gp_matrix_entry,      ///< One of the n² entries of its covariance.
  gp_factor_term,       ///< One of the n³ terms of its Cholesky factorization.
  gp_solve_term,        ///< One of the n² terms of a solve.
  low_rank_row,         ///< One row of an approximate GP with a state-space base.
  vecchia_row,          ///< One row of one with a Vecchia base.
  filter_step,          ///< One row of a Kalman filter.
  filter_entry,         ///< One entry of its state covariance, in one step.
  leapfrog_coordinate,  ///< The prior transform and the preconditioner, in one leapfrog step.
  quadratic_term,       ///< One coefficient of a quadratic approximation, with its gradient.
  quadratic_fit_term,   ///< One multiply-add in fitting it.
  map_term,             ///< One coefficient of a transport map, forward and back.
  map_fit_term,         ///< One multiply-add in fitting it.
  network_weight,       ///< One weight of a neural network, with its gradient.
  network_fit_weight,   ///< One weight and one sample of a training step.
};

constexpr double get_seconds_per_operation(Operation operation) {
  switch (operation) {  // clang-format off
    case Operation::model_call:          return 1e-6;
    case Operation::model_output:
    case Operation::gp_row:              return 2e-7;
    case Operation::emulator_term:       return 2e-9;
    case Operation::gp_matrix_entry:
    case Operation::filter_entry:        return 1e-9;
    case Operation::gp_factor_term:      return 3e-12;
    case Operation::gp_solve_term:       return 2e-10;
    case Operation::low_rank_row:        return 5e-7;
    case Operation::vecchia_row:         return 8e-6;
    case Operation::filter_step:         return 1e-8;
    case Operation::leapfrog_coordinate: return 1.5e-7;
    case Operation::map_term:
    case Operation::quadratic_term:      return 3e-10;
    case Operation::map_fit_term:        return 1e-10;
    case Operation::quadratic_fit_term:  return 4e-10;
    case Operation::network_weight:      return 1.2e-10;
    case Operation::network_fit_weight:  return 6e-11;
  }  // clang-format on
  return 0;
}

template <class Count>
  requires std::is_arithmetic_v<Count>
constexpr double estimate_seconds(Operation operation, Count count) {
  return get_seconds_per_operation(operation) * static_cast<double>(count);
}

}  // namespace artesian::detail
