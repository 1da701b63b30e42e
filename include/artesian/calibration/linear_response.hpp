#pragma once

#include <span>

#include <artesian/calibration/row_transforms.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/numerics/linalg/least_squares.hpp>

namespace artesian::detail {

/// The regression of the transformed outputs of some posterior draws on the standard normal
/// variates of the model's parameters: a linearization of the model that needs no run.
struct LinearResponse {
  Matrix variates;  ///< A row for each draw, minus the mean.
  Matrix outputs;   ///< Transformed; a column for each draw.
  Vector mean_outputs;
  Matrix slopes;  ///< Outputs by variates.

  /// The regression needs this many distinct draws.
  static Index get_min_draw_count(const Parameters& model_parameters) {
    return 3 * model_parameters.dimension() + 10;
  }

  LinearResponse(const Parameters& model_parameters, const RowTransforms& transforms,
                 std::span<const Draw* const> draws)
      : variates(std::ssize(draws), model_parameters.dimension()),
        outputs(draws.front()->outputs.size(), std::ssize(draws)) {
    for (Index d = 0; const Draw* draw : draws) {
      set_row(variates, d, model_parameters.to_standard_normal(draw->point.head(variates.cols())));
      assign(outputs.col(d++), transforms.apply_to_table(draw->outputs));
    }
    centre_columns(variates);
    Matrix anomalies = transposed(outputs);
    mean_outputs = centre_columns(anomalies);
    slopes = transposed(LeastSquares{variates}.fit_in_place(anomalies));
  }
};

}  // namespace artesian::detail
