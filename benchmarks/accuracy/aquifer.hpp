#pragma once

#include <cstdint>

#include <artesian/error_model/gp_error.hpp>
#include <artesian/error_model/kernels/stationary.hpp>
#include <artesian/likelihood/gaussian.hpp>

#include "aquifer/valley_truth.hpp"

namespace accuracy {

/// The model of valley_aquifer with more zones, and its error model.
struct AquiferStudy {
  static constexpr double side = example::Valley::length;

  example::ValleyOptions grid;
  artesian::Observations table;
  example::Valley model{grid, table};
  artesian::GaussianLikelihood likelihood{{"head", artesian::NoiseLevel::inferred}};
  decltype(artesian::GpError{artesian::SquaredExponential{}}) error_model{
      artesian::SquaredExponential{},
      {.group = "head", .inputs = {{"x", side}, {"y", side}, artesian::simulated}}};

  AquiferStudy(artesian::Index parameter_count, std::uint64_t truth_seed)
      : grid{make_grid(parameter_count - 4)},
        table{example::make_valley_truth(grid, truth_seed).observations} {}

  static example::ValleyOptions make_grid(artesian::Index zone_count) {
    const artesian::Index across = zone_count < 36 ? 2 : zone_count < 96 ? 3 : 4;
    return {.zones_along = zone_count / across, .zones_across = across};
  }
};

}  // namespace accuracy
