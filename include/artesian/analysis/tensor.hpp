#pragma once

#include <cstddef>

#include <artesian/support/config.hpp>

// xtensor moved its headers in 0.26.
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif

namespace artesian {

/// A row-major xtensor array of doubles with `Rank` dimensions.
template <std::size_t Rank>
using Tensor = xt::xtensor<double, Rank>;

}  // namespace artesian
