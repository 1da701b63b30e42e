#pragma once

#include <cstddef>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/numerics/statistics/resampling.hpp>

namespace artesian::detail {

/// The indices of `count` equally weighted draws, with the chains concatenated.
inline std::vector<std::size_t> resample_draw_indices(const Posterior& posterior,
                                                      std::size_t count) {
  return resample_indices({posterior.weights().data(), posterior.weights().size()},
                          static_cast<Index>(count));
}

/// All draws or, since other tools ignore weights, a resample of the same size.
inline std::vector<std::size_t> select_exported_draws(const Posterior& posterior) {
  return resample_draw_indices(posterior, posterior.weights().size());
}

inline double get_draw_value(const Posterior& posterior, std::size_t draw_index,
                             Index parameter_index) {
  return posterior.draws().data()[draw_index * posterior.names().size() + to_size(parameter_index)];
}

}  // namespace artesian::detail
