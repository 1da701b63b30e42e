#pragma once

#include <string_view>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/error.hpp>
#include <artesian/surrogate/emulator_base.hpp>

namespace artesian::detail {

void Predictor::predict(std::span<const double> point, std::span<double> outputs) const {
  const auto check_length = [](std::string_view name, Index length, Index expected) {
    if (length != expected) fail("the emulator needs ", expected, name, ", but was given ", length);
  };
  check_length(" inputs", std::ssize(point), input_count());
  check_length(" outputs", std::ssize(outputs), output_count());
  evaluate(point, outputs);
}

Matrix Predictor::predict_rows(const Matrix& points) const {
  Matrix predictions(points.rows(), output_count());
  Vector outputs(output_count());
  for (Index i = 0; i < points.rows(); ++i) {
    const Vector point = get_row(points, i);
    predict(as_span(point), as_span(outputs));
    set_row(predictions, i, outputs);
  }
  return predictions;
}

}  // namespace artesian::detail
