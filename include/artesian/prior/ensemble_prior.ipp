#pragma once

#include <cmath>
#include <utility>

#include <artesian/numerics/linalg/low_rank_factor.hpp>
#include <artesian/prior/ensemble_prior.hpp>
#include <artesian/prior/field_marginals.hpp>

namespace artesian {

std::shared_ptr<const detail::CovarianceFactor> detail::factor_ensemble_correlations(
    Matrix normal_scores) {
  constexpr double nugget = 1e-4;
  scale(normal_scores, std::sqrt((1 - nugget) / static_cast<double>(normal_scores.cols() - 1)));
  return std::make_shared<LowRankFactor>(normal_scores, nugget);
}

void EnsemblePrior::add_to(Parameters& parameters) const {
  const detail::FloatingPointGuard guard;
  const std::string subject = "the ensemble prior '" + name + "'";
  detail::check_option(members.rows() >= detail::min_prior_member_count,
                       "the number of members of " + subject, members.rows(),
                       detail::concat("at least ", detail::min_prior_member_count));
  if (!names.empty() && std::ssize(names) != members.cols())
    detail::fail(subject, " has ", names.size(), " names, but ", members.cols(), " columns");
  const Index first = parameters.size();
  const Index first_axis = parameters.dimension();
  Matrix scores(members.cols(), members.rows());
  for (Index j = 0; j < members.cols(); ++j) {
    const std::string parameter_name =
        names.empty() ? name + '_' + std::to_string(j + 1) : detail::at(names, j);
    Vector column = members.col(j);
    for (Index i = 0; i < column.size(); ++i) {
      if (logarithmic) column[i] = std::log(column[i]);
      if (std::isfinite(column[i])) continue;
      detail::fail("member ", i + 1, " of ", subject, " has the value ", members(i, j), " for '",
                   parameter_name, "'");
    }
    if (detail::is_constant(column)) {
      parameters.add(parameter_name, Fixed{members(0, j)});
      continue;
    }
    const auto [mean, sd] = detail::standardize(column);
    detail::set_row(scores, parameters.dimension() - first_axis, column);
    parameters.add(parameter_name,
                   detail::make_field_marginal({.logarithmic = logarithmic}, mean, sd));
  }
  parameters.add_group(
      {name, detail::make_index_range(first, parameters.size()), points, logarithmic});
  if (parameters.dimension() == first_axis) return;
  const std::vector<Index> axes = detail::make_index_range(first_axis, parameters.dimension());
  scores.conservativeResize(std::ssize(axes), Eigen::NoChange);
  parameters.add_block({axes, detail::factor_ensemble_correlations(scores)});
  parameters.add_members({axes, std::move(scores)});
}

}  // namespace artesian
