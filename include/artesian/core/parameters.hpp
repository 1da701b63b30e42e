#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <artesian/core/conditional.hpp>
#include <artesian/support/random.hpp>

namespace artesian {
namespace detail {
class CovarianceFactor;
struct ConditionalAxis;

/// Coordinates whose normal scores are correlated: a Gaussian copula. The normal score of a
/// coordinate is the standard normal variate with the same cumulative probability.
struct CorrelatedBlock {
  std::vector<Index> axes;
  std::shared_ptr<const CovarianceFactor> factor;  ///< Of the correlation matrix.
};

/// Given draws from the prior of some coordinates, with which an ensemble method starts.
struct PriorMembers {
  std::vector<Index> axes;
  Matrix normal_scores;  ///< A column for each member.
};

}  // namespace detail

class Parameters;

/// A prior of several parameters, such as a `GaussianField`. `add_to` adds them all.
template <class P>
concept JointPrior = requires(const P& prior, Parameters& parameters) { prior.add_to(parameters); };

/// Parameters of one kind, such as the cells of a field. A long summary has a line for each group,
/// the report maps a group that has points, and `EnsembleSmoother` estimates each group's
/// sensitivity.
struct ParameterGroup {
  std::string name = {};            ///< Labels the group in summaries and reports.
  std::vector<Index> indices = {};  ///< In the values.
  Matrix points = {};               ///< A row of coordinates for each value of a field, or empty.
  bool logarithmic = false;         ///< Maps show the logarithm.
  /// Maps the group's values to those at `points`. Empty if they are the same.
  std::function<Vector(std::span<const double> values)> expand = {};
  std::string note = {};  ///< A sentence for the summary, or empty.
};

/// A name with its prior, such as `{"recharge", Uniform{0, 1}}`.
struct Parameter {
  std::string name;  ///< Must be unique.
  Prior prior;       ///< Any distribution, or `Fixed`.
};

/// Parameters with a joint Gaussian prior, such as the pilot points of a field.
struct GaussianBlock {
  std::vector<std::string> names = {};  ///< One for each parameter.
  Vector mean = {};                     ///< One entry for each name.
  Matrix covariance = {};               ///< Symmetric and positive definite.
  bool logarithmic = false;  ///< The mean and covariance are those of the natural logarithms.
};

/// Named parameters with their priors, in the order in which the model receives them.
///
/// A model receives *values*, one for each parameter. A sampler proposes a *point*, which has one
/// coordinate for each parameter that is not fixed.
class Parameters {
 public:
  /// An empty list.
  Parameters() = default;

  /// Calls `add` for each of `parameters`.
  ARTESIAN_DECL Parameters(std::initializer_list<Parameter> parameters);

  /// Appends a parameter, and returns its index in the values. Throws if `name` is taken or `prior`
  /// is invalid.
  ARTESIAN_DECL Index add(const std::string& name, Prior prior);

  /// Appends a parameter whose prior depends on earlier ones, and returns its index in the values.
  ARTESIAN_DECL Index add(const std::string& name, Conditional conditional);

  /// Appends correlated parameters, in the order of `block.names`.
  ARTESIAN_DECL void add(const GaussianBlock& block);

  /// Truncates the joint prior. The model never runs where a constraint is violated.
  ARTESIAN_DECL void add_constraint(Constraint constraint);

  /// Adds the constraint that the values of these parameters are in strictly ascending order.
  ARTESIAN_DECL void require_ascending(const std::vector<std::string>& names);

  /// The constraints, in the order in which they were added.
  const std::vector<Constraint>& constraints() const { return constraints_; }

  /// Whether any parameter has a `Conditional` prior.
  bool has_conditionals() const { return !conditionals_.empty(); }

  /// Whether a parameter has a `Conditional` prior, or is a parent of one.
  ARTESIAN_DECL bool is_hierarchical(Index index) const;

  /// A prior on the same coordinates, without the constraints, and with an independent normal
  /// prior in place of each `Conditional`. Its standard normal variates are the centred
  /// parameterization of a hierarchical model, and this prior's are the non-centred one.
  ARTESIAN_DECL Parameters make_centred_reference() const;

  /// Appends the parameters of a joint prior, and returns the index of the first. They are
  /// consecutive.
  template <JointPrior P>
  Index add(const P& prior) {
    Parameters extended = *this;  // An error must leave this object unchanged.
    prior.add_to(extended);
    return std::exchange(*this, std::move(extended)).size();
  }

  /// Declares a group of existing parameters. Throws if an index is invalid.
  ARTESIAN_DECL void add_group(ParameterGroup group);

  /// The groups, including those that joint priors added.
  const std::vector<ParameterGroup>& groups() const { return groups_; }

  /// The number of parameters, fixed ones included.
  Index size() const { return std::ssize(names_); }

  /// The names, in the order of the values.
  const std::vector<std::string>& names() const { return names_; }

  /// The prior of the parameter at `index`. For a correlated parameter, its marginal prior; for a
  /// conditional one, an estimate of that.
  const Prior& prior(Index index) const { return detail::at(priors_, index); }

  /// Whether a parameter belongs to a Gaussian block, a field or an ensemble prior.
  ARTESIAN_DECL bool correlated(Index index) const;

  /// The parameter's index in the values. Throws if `name` is unknown.
  ARTESIAN_DECL Index position(const std::string& name) const;

  /// The number of coordinates of a point.
  Index dimension() const { return std::ssize(axes_); }

  /// The index of the parameter to which a coordinate belongs.
  Index parameter_index(Index axis) const { return detail::at(axes_, axis).parameter_index; }

  /// The range of a coordinate.
  Interval bounds(Index axis) const { return detail::at(axes_, axis).bounds; }

  /// The prior's interquartile range along a coordinate.
  double interquartile_range(Index axis) const {
    return detail::at(axes_, axis).interquartile_range;
  }

  /// The log density of a point; minus infinity outside the bounds. Constraints truncate it
  /// without normalizing it again.
  ARTESIAN_DECL double log_prior(const Vector& point) const;

  /// Like `values`, but writes to an existing vector, which it resizes.
  ARTESIAN_DECL void to_values(const Vector& point, Vector& values) const;

  /// The values of all parameters at `point`. Throws unless it has `dimension()` coordinates.
  ARTESIAN_DECL Vector values(const Vector& point) const;

  /// The point that has these values: the inverse of `values`. Throws unless there are `size()`.
  ARTESIAN_DECL Vector point(std::span<const double> values) const;

  /// Maps independent standard normal variates to a point that is distributed as the prior, apart
  /// from its constraints.
  ARTESIAN_DECL Vector from_standard_normal(const Vector& z) const;

  /// The inverse of `from_standard_normal`.
  ARTESIAN_DECL Vector to_standard_normal(const Vector& point) const;

  /// Whether `to_standard_normal` numerically inverts `from_standard_normal` at `z`.
  ARTESIAN_DECL bool is_invertible_at(const Vector& z) const;

  /// Converts a gradient with respect to `point` into one with respect to its variates `z`.
  ARTESIAN_DECL void to_standard_normal_gradient(const Vector& z, const Vector& point,
                                                 Vector& gradient) const;

  /// Maps uniform variates in the open unit cube to a point that is distributed as the prior.
  ARTESIAN_DECL Vector from_unit(const Vector& unit) const;

  /// The inverse of `from_unit`.
  ARTESIAN_DECL Vector to_unit(const Vector& point) const;

  /// Draws a point from the prior.
  ARTESIAN_DECL Vector draw(Random& random) const;

  /// For the library: the point whose coordinates have these normal scores. A coordinate's normal
  /// score is the standard normal variate with the same cumulative probability.
  ARTESIAN_DECL Vector from_normal_scores(Vector scores) const;

  /// The coordinate of a parameter. Throws if the parameter is fixed.
  ARTESIAN_DECL Index get_axis(Index index) const;

  /// For the library's joint priors: correlates coordinates. None may be in two blocks.
  ARTESIAN_DECL void add_block(detail::CorrelatedBlock block);

  /// For the library's joint priors: stores prior draws, from which an ensemble method starts.
  ARTESIAN_DECL void add_members(detail::PriorMembers members);

  /// For the library: the arguments of `add_block`.
  const auto& blocks() const { return blocks_; }

  /// For the library: the arguments of `add_members`.
  const auto& members() const { return members_; }

 private:
  struct Axis {
    Index parameter_index;
    Interval bounds;
    double interquartile_range;
    double median;
    bool is_correlated = false;
    int conditional_index = -1;

    // For a normal prior. The divisor is the interquartile range of the standard normal.
    double sd() const { return interquartile_range / 1.3489795003921634; }
  };

  const Prior& get_axis_prior(Index axis) const { return prior(parameter_index(axis)); }

  void check_size(const Vector& point) const {
    if (point.size() != dimension()) throw_size_mismatch(point.size());
  }

  [[noreturn]] ARTESIAN_DECL void throw_size_mismatch(Index coordinate_count) const;
  ARTESIAN_DECL void add_axis(const Prior& prior);
  ARTESIAN_DECL double to_normal_score(Index axis, double coordinate) const;

  // Reads only the coordinates of the parents. Empty if their values are invalid arguments.
  ARTESIAN_DECL std::optional<Prior> make_conditional_prior(
      const detail::ConditionalAxis& conditional, const Vector& point) const;
  ARTESIAN_DECL double from_conditional_score(const detail::ConditionalAxis& conditional,
                                              const Vector& point, double score) const;
  ARTESIAN_DECL void apply_conditional_gradients(const Vector& z, Vector point,
                                                 Vector& gradient) const;

  std::vector<std::string> names_;
  std::vector<Prior> priors_;
  std::unordered_map<std::string, Index> index_by_name_;
  std::vector<Axis> axes_;
  std::vector<Index> nonuniform_axes_;  // Excludes conditional axes, and the normal axes of blocks.
  std::vector<std::shared_ptr<const detail::CorrelatedBlock>> blocks_;
  std::vector<std::shared_ptr<const detail::PriorMembers>> members_;
  std::vector<std::shared_ptr<const detail::ConditionalAxis>> conditionals_;
  std::vector<Constraint> constraints_;
  std::vector<ParameterGroup> groups_;
  double log_normalization_ = 0;  // Of the uniform axes and the blocks.
};

namespace detail {

inline void require_free_parameters(const Parameters& parameters) {
  if (parameters.dimension() == 0)
    fail("there is nothing to infer: no parameter has a distribution");
}

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/dependent_priors.ipp>
#include <artesian/core/parameters.ipp>
#endif
