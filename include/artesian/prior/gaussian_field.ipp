#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/principal_axes.hpp>
#include <artesian/prior/field_marginals.hpp>
#include <artesian/prior/field_moments.hpp>
#include <artesian/prior/gaussian_field.hpp>

namespace artesian {
namespace detail {

inline FieldOptions complete_field_options(FieldOptions options) {
  check_field_options(options, options.points.rows());
  const Index dimension = options.points.cols();
  if (options.coordinates.empty() && dimension <= 3) {
    options.coordinates = {"x", "y", "z"};
    options.coordinates.resize(to_size(dimension));
  }
  if (dimension == 0 || std::ssize(options.coordinates) != dimension) {
    fail(describe_field(options), " has points with ", dimension,
         " coordinates, but .coordinates names ", options.coordinates.size());
  }
  return options;
}

/// The field's mean at each of `points`. The trend is that of the nearest point of the field.
inline Vector interpolate_field_mean(const FieldOptions& options, const Matrix& points) {
  Vector means = Vector::Constant(points.rows(), options.mean);
  if (options.trend.size() == 0) return means;
  const KdTree tree{transposed(options.points)};
  for (Index i = 0; i < means.size(); ++i) {
    const auto nearest = tree.find_nearest(get_row(points, i).data(), 1, options.points.rows());
    means[i] += options.trend[nearest.front().second];
  }
  return means;
}

inline KrigingData make_kriging_data(const FieldOptions& options,
                                     const FieldCovariance& covariance) {
  const Index count = std::ssize(options.conditions);
  Matrix points(count, options.points.cols());
  KrigingData data{{}, Vector(count), Vector(count)};
  for (Index i = 0; i < count; ++i) {
    const auto& [point, value, sd] = at(options.conditions, i);
    const std::string subject = concat("condition ", i + 1, " of ", describe_field(options));
    if (std::ssize(point) != points.cols() || !as_vector(point).allFinite())
      fail(subject, " needs a point with ", points.cols(), " finite coordinates");
    data.deviations[i] = options.logarithmic ? std::log(value) : value;
    check_option(std::isfinite(data.deviations[i]) && value >= options.bounds.lower &&
                     value <= options.bounds.upper,
                 "the value of " + subject, value,
                 options.logarithmic ? "positive, and within the bounds" : "within the bounds");
    check_option(sd >= 0 && sd < infinity, "the sd of " + subject, sd, "at least 0");
    data.error_variances[i] = sd * sd;
    set_row(points, i, as_vector(point));
  }
  add_scaled(data.deviations, -1, interpolate_field_mean(options, points));
  data.points = covariance.to_kernel_frame(points);
  return data;
}

}  // namespace detail

struct GaussianField::State {
  FixedKernel kernel;
  FieldOptions options;
  detail::FieldCovariance covariance;
  detail::KrigingData data;
  detail::FieldMoments moments;

  State(FixedKernel field_kernel, FieldOptions field_options)
      : kernel{std::move(field_kernel)},
        options{detail::complete_field_options(std::move(field_options))},
        covariance{kernel, options.coordinates, options.anisotropy,
                   detail::describe_field(options)},
        data{detail::make_kriging_data(options, covariance)},
        moments{detail::compute_field_moments(covariance,
                                              covariance.to_kernel_frame(options.points), data)} {}

  Parameters make_marginals() const {
    Parameters marginals;
    detail::add_field_marginals(options, moments.mean_shifts, moments.sds, marginals);
    return marginals;
  }

  // Of the points that are not fixed by a condition.
  Vector get_positive_sds() const {
    std::vector<double> sds{moments.sds.begin(), moments.sds.end()};
    std::erase(sds, 0.0);
    return detail::as_vector(sds);
  }
};

GaussianField::GaussianField(const FixedKernel& kernel, FieldOptions options) {
  const detail::FloatingPointGuard guard;
  state_ = std::make_shared<const State>(kernel, std::move(options));
}

Index GaussianField::size() const { return state_->options.points.rows(); }

void GaussianField::add_parameters(Parameters& parameters) const {
  const Index first_axis = parameters.dimension();
  const auto& [mean_shifts, sds, factor] = state_->moments;
  detail::add_field_marginals(state_->options, mean_shifts, sds, parameters);
  if (parameters.dimension() > first_axis)
    parameters.add_block({detail::make_index_range(first_axis, parameters.dimension()), factor});
}

void GaussianField::add_to(Parameters& parameters) const {
  const Index first = parameters.size();
  add_parameters(parameters);
  parameters.add_group({state_->options.name, detail::make_index_range(first, parameters.size()),
                        state_->options.points, state_->options.logarithmic});
}

ReducedField GaussianField::truncate(Index count) const {
  constexpr Index max_count = 2000;
  constexpr int pass_count = 4;
  const detail::FloatingPointGuard guard;
  const Vector sds = state_->get_positive_sds();
  detail::check_option(count >= 1 && count <= std::min(sds.size(), max_count),
                       "the number of terms of " + detail::describe_field(state_->options), count,
                       detail::concat("from 1 to ", std::min(sds.size(), max_count)));
  // Subspace iteration for the leading right singular vectors of diag(sds) L.
  const detail::CovarianceFactor& factor = *state_->moments.factor;
  Matrix basis(sds.size(), std::min(sds.size(), count + count / 2 + 10));
  Random random{0, "field expansion"};
  for (double& entry : detail::as_span(basis)) entry = random.normal();
  for (int pass = 0; pass < pass_count; ++pass) {
    basis = detail::scale_rows(detail::scale_rows(std::move(basis), sds), sds);
    factor.multiply_transposed(basis);
    basis = detail::LeastSquares{std::move(basis)}.q();
    factor.multiply(basis);
  }
  const auto [axes, variances] =
      detail::compute_exact_principal_axes(detail::scale_rows(basis, sds), count);
  ReducedField::State reduced = ReducedField::make_expansion(
      state_->options, state_->make_marginals(), detail::multiply_nn(basis, axes));
  const double retained =
      variances.sum() * static_cast<double>(sds.size()) / detail::squared_norm(sds);
  reduced.dropped_variance = count == sds.size() ? 0 : std::max(1 - retained, 0.0);
  return ReducedField{std::move(reduced)};
}

ReducedField GaussianField::make_pilot_points(const Matrix& points) const {
  const detail::FloatingPointGuard guard;
  const auto& [kernel, options, covariance, data, moments] = *state_;
  if (points.cols() != options.points.cols()) {
    detail::fail("the pilot points of ", detail::describe_field(options), " have ", points.cols(),
                 " coordinates, but need ", options.points.cols());
  }
  FieldOptions pilot_options = options;
  pilot_options.name += ".pilot";
  pilot_options.points = points;
  pilot_options.trend = detail::interpolate_field_mean(options, points);
  pilot_options.mean = 0;
  const GaussianField pilots{kernel, std::move(pilot_options)};
  const Parameters pilot_marginals = pilots.state_->make_marginals();
  const Vector& pilot_sds = pilots.state_->moments.sds;

  // The residual from the conditional mean is zero at the conditions.
  const Index data_count = data.points.cols();
  detail::LocalKriging kriging{
      covariance, detail::join_columns(data.points, covariance.to_kernel_frame(points)),
      data.error_variances};
  const Matrix targets = covariance.to_kernel_frame(options.points);
  detail::SparseRows weights;
  double dropped_variance = 0;
  Index row_count = 0;
  for (Index i = 0; i < targets.cols(); ++i) {
    if (moments.sds[i] == 0) continue;
    const auto [indices, coefficients, variance] =
        kriging.compute_weights(targets.col(i), kriging.points().cols());
    for (Index k = 0; k < coefficients.size(); ++k) {
      const Index pilot = detail::at(indices, k) - data_count;
      if (pilot < 0 || pilot_sds[pilot] == 0) continue;
      weights.add_term(pilot_marginals.get_axis(pilot),
                       coefficients[k] * pilot_sds[pilot] / moments.sds[i]);
    }
    weights.finish_row();
    ++row_count;
    dropped_variance += variance;
  }
  return ReducedField{ReducedField::State{
      .name = options.name,
      .points = options.points,
      .logarithmic = options.logarithmic,
      .marginals = state_->make_marginals(),
      .size = points.rows(),
      .add_parameters = [pilots](Parameters& parameters) { pilots.add_parameters(parameters); },
      .compute_normal_scores =
          [pilot_marginals, weights = std::move(weights),
           row_count](std::span<const double> values) {
            const Vector pilot_scores =
                pilot_marginals.to_standard_normal(pilot_marginals.point(values));
            Vector scores = Vector::Zero(row_count);
            for (Index i = 0; i < row_count; ++i)
              weights.for_each_term(i,
                                    [&](Index j, double w) { scores[i] += w * pilot_scores[j]; });
            return scores;
          },
      .dropped_variance = dropped_variance / detail::squared_norm(moments.sds)}};
}

}  // namespace artesian
