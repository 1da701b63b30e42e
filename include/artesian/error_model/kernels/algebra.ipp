#pragma once

#include <utility>

#include <artesian/error_model/kernels/algebra.hpp>

namespace artesian::detail {

Covariance combine_covariances(Combination operation, Covariance first, Covariance second) {
  return [operation, first = std::move(first), second = std::move(second)](
             const Vector& values, const Panel& a, const Points& b, PanelView out) {
    Panel operand(panel_rows, out.cols());
    first(values, a, b, out);
    second(values, a, b, PanelView{operand.data(), panel_rows, operand.cols()});
    if (operation == Combination::sum) {
      out += operand;
    } else {
      out *= operand;
    }
  };
}

}  // namespace artesian::detail
