#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/error_model/kernels/stationary.hpp>
#include <artesian/prior/gaussian_field.hpp>

#include "flow_model.hpp"

// A synthetic inverse problem: a log-conductivity field from 40 noisy heads.
namespace example::field {

inline constexpr Index fitted_well_count = 40;
inline constexpr Index other_well_count = 200;
inline constexpr double head_sd = 0.02;
inline constexpr double mean_recharge = 10;

inline artesian::Parameters make_prior(Index cells_per_side) {
  const artesian::Matern12 kernel{{.sd = artesian::Fixed{1}, .length = artesian::Fixed{0.25}}};
  artesian::Parameters parameters;
  parameters.add(artesian::GaussianField{
      kernel, {.name = "log_k", .points = make_cell_centres(cells_per_side)}});
  return parameters;
}

struct Problem {
  FlowModel model;
  artesian::Vector true_field;
  /// The fitted heads have noise. The held-out values are the true heads at other wells.
  artesian::Observations observations;
};

/// A field from `prior`, and wells at random. The model's recharge is uniform. The true one adds a
/// wave of random direction and phase, whose amplitude is `pattern_amplitude` times the mean.
inline Problem make_problem(const artesian::Parameters& prior, std::uint64_t seed,
                            double pattern_amplitude = 0) {
  artesian::Random random{seed, "field wells"};
  std::vector<Location> wells(fitted_well_count + other_well_count);
  for (Location& well : wells) well = {random.uniform(), random.uniform()};
  const artesian::Vector recharge = artesian::Vector::Constant(prior.size(), mean_recharge);
  artesian::Vector true_recharge = recharge;
  const double angle = random.uniform(0, 2 * std::numbers::pi);
  const double phase = random.uniform(0, 2 * std::numbers::pi);
  const artesian::Matrix& centres = prior.groups().front().points;
  for (Index cell = 0; cell < recharge.size(); ++cell) {
    const double distance = centres(cell, 0) * std::cos(angle) + centres(cell, 1) * std::sin(angle);
    true_recharge[cell] *=
        1 + pattern_amplitude * std::sin(2 * std::numbers::pi * distance + phase);
  }

  artesian::Random field_random{seed, "true field"};
  Problem problem{FlowModel{recharge, wells}, prior.values(prior.draw(field_random)), {}};
  std::vector<double> heads(wells.size());
  FlowModel{true_recharge, wells}({problem.true_field.data(), prior.names().size()}, heads);
  for (std::size_t i = 0; i < wells.size(); ++i) {
    const bool is_fitted = i < std::size_t{fitted_well_count};
    problem.observations.add({.name = "head_" + std::to_string(i + 1),
                              .value = heads[i] + (is_fitted ? head_sd * random.normal() : 0),
                              .sd = head_sd,
                              .group = "head",
                              .held_out = !is_fitted,
                              .covariates = {{"x", wells[i].x}, {"y", wells[i].y}}});
  }
  return problem;
}

}  // namespace example::field
