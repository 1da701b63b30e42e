#pragma once

#include <iomanip>
#include <utility>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/prior/field_marginals.hpp>
#include <artesian/prior/reduced_field.hpp>

namespace artesian {

ReducedField::ReducedField(const Matrix& factor, const FieldOptions& options) {
  const detail::FloatingPointGuard guard;
  const std::string subject = detail::describe_field(options);
  detail::check_field_options(options, factor.rows());
  if (factor.cols() == 0 || !factor.allFinite())
    detail::fail("the factor of ", subject, " needs at least one column, and finite entries");
  if (options.points.size() > 0 && options.points.rows() != factor.rows())
    detail::fail(subject, " has ", options.points.rows(), " points, but its factor has ",
                 factor.rows(), " rows");
  if (!options.conditions.empty() || options.anisotropy.ratio != 1)
    detail::fail(subject, " is given by a factor, so it can have no conditions or anisotropy");
  Vector sds = detail::compute_row_squared_norms(factor);
  std::vector<Index> free_rows;
  for (Index i = 0; i < sds.size(); ++i) {
    sds[i] = std::sqrt(sds[i]);
    if (sds[i] > 0) free_rows.push_back(i);
  }
  Parameters marginals;
  detail::add_field_marginals(options, Vector::Zero(sds.size()), sds, marginals);
  state_ = std::make_shared<const State>(make_expansion(
      options, std::move(marginals),
      detail::take_rows(detail::scale_rows(factor, detail::compute_reciprocals(sds)), free_rows)));
}

ReducedField::State ReducedField::make_expansion(const FieldOptions& options, Parameters marginals,
                                                 Matrix basis) {
  const Index count = basis.cols();
  return {.name = options.name,
          .points = options.points,
          .logarithmic = options.logarithmic,
          .marginals = std::move(marginals),
          .size = count,
          .add_parameters =
              [name = options.name, count](Parameters& parameters) {
                for (Index k = 1; k <= count; ++k)
                  parameters.add(detail::concat(name, ".mode_", k), Normal{0, 1});
              },
          .compute_normal_scores =
              [basis = std::move(basis)](std::span<const double> coefficients) -> Vector {
            return detail::multiply_nn(basis, Vector{detail::as_vector(coefficients)});
          }};
}

Index ReducedField::size() const { return state_->size; }

double ReducedField::dropped_variance() const { return state_->dropped_variance; }

Vector ReducedField::values(std::span<const double> parameter_values) const {
  if (std::ssize(parameter_values) < size()) {
    detail::fail("the field '", state_->name, "' needs ", size(), " parameter values, but got ",
                 parameter_values.size());
  }
  const Parameters& marginals = state_->marginals;
  return marginals.values(marginals.from_normal_scores(
      state_->compute_normal_scores(parameter_values.first(detail::to_size(size())))));
}

void ReducedField::add_to(Parameters& parameters) const {
  const Index first = parameters.size();
  state_->add_parameters(parameters);
  ParameterGroup group{state_->name, detail::make_index_range(first, parameters.size()),
                       state_->points, state_->logarithmic,
                       [field = *this](std::span<const double> x) { return field.values(x); }};
  if (dropped_variance() > 0) {
    group.note = detail::concat("The ", size(), " parameters of the field '", state_->name,
                                "' omit ", std::setprecision(2), 100 * dropped_variance(),
                                " % of its prior variance, which no interval includes.");
  }
  parameters.add_group(std::move(group));
}

}  // namespace artesian
