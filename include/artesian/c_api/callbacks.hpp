#pragma once

#include <span>
#include <stdexcept>

#include <artesian/c_api.h>
#include <artesian/core/progress.hpp>
#include <artesian/model/model_ref.hpp>

// The adapters of a host's model and observer.
namespace artesian::detail {

/// One level of a host's model. Without a `callback` the host runs it, between ask and tell.
inline ModelRef make_host_model(ArtesianModel callback, void* user_data, int level,
                                bool is_stochastic) {
  return {.traits = {.stochastic = is_stochastic},
          .make_instance = [=](Index worker) -> ModelInstance {
            return {.fill = [=](std::span<const double> theta, std::span<double> outputs) {
              const int status =
                  callback(theta.data(), std::ssize(theta), outputs.data(), std::ssize(outputs),
                           level, static_cast<int>(worker), user_data);
              if (status != 0) throw std::runtime_error{concat("the model returned ", status)};
              return true;
            }};
          }};
}

inline ArtesianProgress to_c_progress(const Progress& progress) {
  ArtesianProgress result{progress.share_done,
                          progress.max_rhat,
                          progress.min_ess,
                          progress.seconds,
                          progress.evaluations,
                          progress.failures,
                          {}};
  progress.phase.copy(result.phase, sizeof result.phase - 1);
  return result;
}

}  // namespace artesian::detail
