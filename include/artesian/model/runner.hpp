#pragma once

#include <concepts>
#include <exception>
#include <new>
#include <span>
#include <string>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/model/model_ref.hpp>

// The code that calls a model, in the model's process. It distinguishes failed runs, which are
// rejections, from programming errors, which throw.

namespace artesian::detail {

/// Calls a user's code and returns its failure message, which is empty on success. `Error` means a
/// programming error, so it propagates, as does `std::bad_alloc`.
template <std::invocable Action>
std::string invoke_and_capture_failure(Action action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return *error.what() == 0 ? "an exception with no message" : error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

/// Copies `simulated` to `outputs`. Returns a failure message if a value is not finite, and throws
/// unless there is one for each row of `table`.
ARTESIAN_DECL std::string validate_outputs(std::span<const double> simulated,
                                           const Observations& table, Vector& outputs);

/// The model runs in the `host` environment. It and `table` must outlive the recipe's runners.
ARTESIAN_DECL Recipe make_recipe(const ModelRef& model, const Observations& table,
                                 const HostEnvironment& host);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/runner.ipp>
#endif
