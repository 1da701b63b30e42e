#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include <artesian/core/conditional_axis.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/numerics/linalg/covariance_factor.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian {

namespace detail {

/// Replaces the block's entries of `x` by the result of one of its factor's operations.
inline void apply_factor(const CorrelatedBlock& block,
                         void (CovarianceFactor::*operation)(Eigen::Ref<Matrix>) const, Vector& x) {
  Vector segment(std::ssize(block.axes));
  for (Index i = 0; i < segment.size(); ++i) segment[i] = x[at(block.axes, i)];
  (*block.factor.*operation)(segment);
  for (Index i = 0; i < segment.size(); ++i) x[at(block.axes, i)] = segment[i];
}

}  // namespace detail

Parameters::Parameters(std::initializer_list<Parameter> parameters) {
  for (const auto& [name, prior] : parameters) add(name, prior);
}

Index Parameters::add(const std::string& name, Prior prior) {
  const detail::FloatingPointGuard guard;
  if (name.empty()) detail::fail("parameter ", size() + 1, " has no name");
  if (index_by_name_.contains(name)) detail::fail("two parameters are named '", name, "'");
  try {
    prior.check();
  } catch (const Error& error) {
    detail::fail("the prior of '", name, "': ", error.what());
  }
  if (!prior.fixed()) add_axis(prior);
  index_by_name_.emplace(name, size());
  names_.push_back(name);
  priors_.push_back(std::move(prior));
  return size() - 1;
}

void Parameters::add(const GaussianBlock& block) {
  const detail::FloatingPointGuard guard;
  const Index count = std::ssize(block.names);
  const Matrix& covariance = block.covariance;
  const std::string subject = "the Gaussian block of " + detail::format_quoted_list(block.names);
  if (count == 0 || block.mean.size() != count || covariance.rows() != count ||
      covariance.cols() != count) {
    detail::fail(subject, " has ", count, " names, ", block.mean.size(), " means and a ",
                 covariance.rows(), " x ", covariance.cols(), " covariance");
  }
  detail::CorrelatedBlock correlated_block{
      {}, detail::factor_correlations(covariance, block.names, subject, false)};
  Parameters extended = *this;  // An invalid name must leave this object unchanged.
  for (Index i = 0; i < count; ++i) {
    const double sd = std::sqrt(covariance(i, i));
    correlated_block.axes.push_back(extended.dimension());
    extended.add(detail::at(block.names, i), block.logarithmic ? Prior{LogNormal{block.mean[i], sd}}
                                                               : Prior{Normal{block.mean[i], sd}});
  }
  extended.add_block(std::move(correlated_block));
  *this = std::move(extended);
}

void Parameters::add_group(ParameterGroup group) {
  const std::string subject = "the parameter group '" + group.name + "'";
  if (group.indices.empty()) detail::fail(subject, " has no indices");
  for (const Index index : group.indices) {
    if (index < 0 || index >= size())
      detail::fail(subject, " has the index ", index, ", but there are ", size(), " parameters");
  }
  if (!group.expand && group.points.size() > 0 && group.points.rows() != std::ssize(group.indices))
    detail::fail(subject, " has ", group.indices.size(), " indices, but ", group.points.rows(),
                 " points");
  if (!group.points.allFinite()) detail::fail(subject, " has a coordinate that is not finite");
  groups_.push_back(std::move(group));
}

void Parameters::add_block(detail::CorrelatedBlock block) {
  // The density is Π f(x) × N(u; 0, L Lᵀ) / Π φ(u) for the normal scores u. For a normal coordinate
  // f(x) / φ(u) is a constant.
  log_normalization_ -= block.factor->log_determinant() / 2;
  bool has_normal_axis = false;
  for (const Index index : block.axes) {
    Axis& axis = detail::at(axes_, index);
    if (std::exchange(axis.is_correlated, true))
      detail::fail("parameter '", detail::at(names_, axis.parameter_index),
                   "' has two joint priors");
    if (!get_axis_prior(index).gaussian()) continue;
    has_normal_axis = true;
    log_normalization_ -= std::log(axis.sd()) + detail::log_two_pi / 2;
  }
  if (has_normal_axis) {
    std::erase_if(nonuniform_axes_, [this](Index axis) {
      return detail::at(axes_, axis).is_correlated && get_axis_prior(axis).gaussian();
    });
  }
  blocks_.push_back(std::make_shared<const detail::CorrelatedBlock>(std::move(block)));
}

void Parameters::add_members(detail::PriorMembers members) {
  members_.push_back(std::make_shared<const detail::PriorMembers>(std::move(members)));
}

bool Parameters::correlated(Index index) const {
  return !prior(index).fixed() && detail::at(axes_, get_axis(index)).is_correlated;
}

Index Parameters::get_axis(Index index) const {
  if (prior(index).fixed()) detail::fail("parameter '", detail::at(names_, index), "' is fixed");
  return std::ranges::lower_bound(axes_, index, {}, &Axis::parameter_index) - axes_.begin();
}

Index Parameters::position(const std::string& name) const {
  const auto found = index_by_name_.find(name);
  if (found == index_by_name_.end()) {
    detail::fail("no parameter is named '", name, "'; there are ",
                 detail::format_quoted_list(names_));
  }
  return found->second;
}

double Parameters::log_prior(const Vector& point) const {
  check_size(point);
  for (Index axis = 0; axis < dimension(); ++axis) {
    const auto [lower, upper] = bounds(axis);
    if (!(point[axis] > lower && point[axis] < upper)) return -infinity;
  }
  double sum = log_normalization_;
  for (const Index axis : nonuniform_axes_)
    sum += get_axis_prior(axis).log_density_of_coordinate(point[axis]);
  for (const auto& block : blocks_) {
    Vector scores(std::ssize(block->axes));
    for (Index i = 0; const Index axis : block->axes) {
      const double score = scores[i++] = to_normal_score(axis, point[axis]);
      if (!get_axis_prior(axis).gaussian()) sum += score * score / 2;
    }
    block->factor->solve(scores);
    sum -= detail::squared_norm(scores) / 2;
  }
  for (const auto& conditional : conditionals_) {
    const std::optional<Prior> current = make_conditional_prior(*conditional, point);
    // The density's argument is clamped to the support, which here varies.
    const double coordinate = point[conditional->axis];
    if (!current || !(coordinate > current->coordinate(current->support().lower) &&
                      coordinate < current->coordinate(current->support().upper)))
      return -infinity;
    sum += current->log_density_of_coordinate(coordinate);
  }
  const Vector theta = constraints_.empty() ? Vector{} : values(point);
  for (const Constraint& constraint : constraints_) {
    if (!constraint.is_satisfied(detail::as_span(theta))) return -infinity;
  }
  return std::isfinite(sum) ? sum : -infinity;
}

void Parameters::to_values(const Vector& point, Vector& values) const {
  check_size(point);
  values.resize(size());
  for (Index index = 0, axis = 0; index < size(); ++index) {
    const Prior& marginal = prior(index);
    values[index] = marginal.fixed() ? marginal.support().lower : marginal.value(point[axis++]);
  }
}

Vector Parameters::values(const Vector& point) const {
  Vector result;
  to_values(point, result);
  return result;
}

Vector Parameters::point(std::span<const double> values) const {
  if (std::ssize(values) != size())
    detail::fail("there are ", values.size(), " values for ", size(), " parameters");
  Vector result(dimension());
  for (Index axis = 0; axis < dimension(); ++axis) {
    result[axis] = get_axis_prior(axis).coordinate(detail::at(values, parameter_index(axis)));
  }
  return result;
}

Vector Parameters::from_normal_scores(Vector scores) const {
  for (Index j = 0; const Axis& axis : axes_) {
    const Prior& marginal = prior(axis.parameter_index);
    double& x = scores[j++];
    if (axis.conditional_index >= 0) {
      x = from_conditional_score(*detail::at(conditionals_, axis.conditional_index), scores, x);
    } else if (marginal.gaussian()) {
      x = axis.median + axis.sd() * x;
    } else if (marginal.flat()) {
      x = std::lerp(axis.bounds.lower, axis.bounds.upper, detail::normal_cdf(x));
    } else {
      x = detail::from_normal_score(marginal, x);
    }
  }
  return scores;
}

double Parameters::to_normal_score(Index axis, double coordinate) const {
  const Axis& properties = detail::at(axes_, axis);
  const Prior& marginal = prior(properties.parameter_index);
  if (marginal.gaussian()) return (coordinate - properties.median) / properties.sd();
  const auto [lower, upper] = properties.bounds;
  return detail::normal_quantile(marginal.flat() ? (coordinate - lower) / (upper - lower)
                                                 : marginal.cdf(marginal.value(coordinate)));
}

Vector Parameters::from_standard_normal(const Vector& z) const {
  check_size(z);
  Vector scores = z;
  for (const auto& block : blocks_)
    detail::apply_factor(*block, &detail::CovarianceFactor::multiply, scores);
  return from_normal_scores(std::move(scores));
}

Vector Parameters::to_standard_normal(const Vector& point) const {
  check_size(point);
  Vector z(dimension());
  for (Index axis = 0; axis < dimension(); ++axis) {
    if (detail::at(axes_, axis).conditional_index < 0) z[axis] = to_normal_score(axis, point[axis]);
  }
  for (const auto& conditional : conditionals_) {
    const std::optional<Prior> current = make_conditional_prior(*conditional, point);
    z[conditional->axis] =
        current ? detail::normal_quantile(current->cdf(current->value(point[conditional->axis])))
                : not_a_number;
  }
  for (const auto& block : blocks_)
    detail::apply_factor(*block, &detail::CovarianceFactor::solve, z);
  return z;
}

bool Parameters::is_invertible_at(const Vector& z) const {
  // Here 1 − Φ(z) is 1e-9, of which Φ(z) retains seven digits.
  constexpr double max_abs_z = 6;
  Vector scores = z;
  for (const auto& block : blocks_)
    detail::apply_factor(*block, &detail::CovarianceFactor::multiply, scores);
  for (Index axis = 0; axis < dimension(); ++axis) {
    if (!(std::abs(scores[axis]) < (get_axis_prior(axis).gaussian() ? infinity : max_abs_z)))
      return false;
  }
  return true;
}

void Parameters::to_standard_normal_gradient(const Vector& z, const Vector& point,
                                             Vector& gradient) const {
  if (has_conditionals()) apply_conditional_gradients(z, point, gradient);
  for (Index axis = 0; axis < dimension(); ++axis) {
    const Axis& properties = detail::at(axes_, axis);
    if (properties.conditional_index >= 0) continue;
    const Prior& marginal = get_axis_prior(axis);
    if (properties.is_correlated && marginal.gaussian()) {
      gradient[axis] *= properties.sd();
      continue;
    }
    const double score = properties.is_correlated ? to_normal_score(axis, point[axis]) : z[axis];
    gradient[axis] *=
        std::exp(Normal{}.log_density(score) - marginal.log_density_of_coordinate(point[axis]));
  }
  for (const auto& block : blocks_)
    detail::apply_factor(*block, &detail::CovarianceFactor::multiply_transposed, gradient);
}

Vector Parameters::from_unit(const Vector& unit) const {
  Vector z = unit;
  for (double& entry : detail::as_span(z)) entry = detail::normal_quantile(entry);
  return from_standard_normal(z);
}

Vector Parameters::to_unit(const Vector& point) const {
  Vector unit = to_standard_normal(point);
  for (double& entry : detail::as_span(unit)) entry = detail::normal_cdf(entry);
  return unit;
}

Vector Parameters::draw(Random& random) const {
  // A quantile can round onto a bound, or underflow: half of Gamma{0.001, 1} lies below 1e-300.
  const int max_attempt_count = constraints_.empty() ? 1000 : 100'000;
  Vector z(dimension());
  for (int attempt = 0; attempt < max_attempt_count; ++attempt) {
    for (double& entry : detail::as_span(z)) entry = random.normal();
    Vector point = from_standard_normal(z);
    if (log_prior(point) > -infinity) return point;
  }
  std::vector<std::string> constraint_names;
  constraint_names.reserve(constraints_.size());
  for (const Constraint& constraint : constraints_) constraint_names.push_back(constraint.name);
  if (!constraints_.empty()) {
    detail::fail("none of ", max_attempt_count, " draws from the prior satisfies the constraints ",
                 detail::format_quoted_list(constraint_names));
  }
  detail::fail("the priors are too narrow or too extreme to draw from in double precision");
}

void Parameters::throw_size_mismatch(Index coordinate_count) const {
  detail::fail("a point has ", coordinate_count, " coordinates, but ", dimension(),
               " parameters and hyperparameters are inferred");
}

void Parameters::add_axis(const Prior& prior) {
  const auto compute_quantile = [&](double p) {
    constexpr double min_log_value = -700;  // Its exponential does not underflow.
    const double coordinate = prior.coordinate(prior.quantile(p));
    return prior.logarithmic() ? std::max(coordinate, min_log_value) : coordinate;
  };
  if (prior.flat()) {
    log_normalization_ += prior.log_density_of_coordinate(compute_quantile(0.5));
  } else {
    nonuniform_axes_.push_back(dimension());
  }
  const auto [lower, upper] = prior.support();
  axes_.push_back({size(),
                   {prior.coordinate(lower), prior.coordinate(upper)},
                   compute_quantile(0.75) - compute_quantile(0.25),
                   compute_quantile(0.5)});
}

}  // namespace artesian
