#pragma once

#include <cmath>
#include <string_view>
#include <type_traits>

#include <artesian/support/error.hpp>

namespace artesian::detail {

inline void check_finite(std::string_view name, double value) {
  check_option(std::isfinite(value), name, value, "finite");
}

inline void check_positive(std::string_view name, double value) {
  check_option(value > 0 && std::isfinite(value), name, value, "positive and finite");
}

template <class Number>
void check_option_range(std::string_view option, Number value, std::type_identity_t<Number> min,
                        std::type_identity_t<Number> max) {
  check_option(value >= min && value <= max, option, value, concat("from ", min, " to ", max));
}

}  // namespace artesian::detail
