#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/likelihood/gaussian.hpp>

namespace artesian {
namespace detail {

/// A type-erased noise, with all of the optional members.
class AnyNoise {
 public:
  virtual ~AnyNoise() = default;
  virtual bool informal() const = 0;
  virtual bool gaussian(Index group) const = 0;
  virtual std::string time_column(Index group) const = 0;
  virtual std::optional<Transform> transform(const Vector& values, Index group) const = 0;
  virtual NoiseVariance variance(const Vector& values, const Reading& row, double output) const = 0;
  virtual double log_density(const Vector& values, std::span<const Reading> rows,
                             std::span<const double> outputs) const = 0;
  virtual double violation(const Vector& values, std::span<const Reading> rows,
                           std::span<const double> outputs) const = 0;
  virtual void score_rows(const Vector& values, std::span<const Reading> rows,
                          std::span<const double> outputs, std::span<RowScore> scores) const = 0;
  virtual void add_noise(const Vector& values, std::span<const Reading> rows,
                         std::span<double> outputs, Random& random) const = 0;
};

template <Noise N>
class NoiseAdapter final : public AnyNoise {
 public:
  explicit NoiseAdapter(N noise) : noise_{std::move(noise)} {}

  bool informal() const override { return is_informal(noise_); }
  bool gaussian(Index group) const override { return is_gaussian(noise_, group); }
  std::string time_column(Index group) const override { return get_time_column(noise_, group); }
  std::optional<Transform> transform(const Vector& values, Index group) const override {
    return get_transform(noise_, values, group);
  }
  NoiseVariance variance(const Vector& values, const Reading& row, double output) const override {
    return compute_variance(noise_, values, row, output);
  }
  double log_density(const Vector& values, std::span<const Reading> rows,
                     std::span<const double> outputs) const override {
    return compute_log_density(noise_, values, rows, outputs);
  }
  double violation(const Vector& values, std::span<const Reading> rows,
                   std::span<const double> outputs) const override {
    return compute_violation(noise_, values, rows, outputs);
  }
  void score_rows(const Vector& values, std::span<const Reading> rows,
                  std::span<const double> outputs, std::span<RowScore> scores) const override {
    score_rows_with(noise_, values, rows, outputs, scores);
  }
  void add_noise(const Vector& values, std::span<const Reading> rows, std::span<double> outputs,
                 Random& random) const override {
    add_noise_to(noise_, values, rows, outputs, random);
  }

 private:
  N noise_;
};

/// Passes each group's rows to that group's noise.
struct GroupedNoise {
  std::vector<std::shared_ptr<const AnyNoise>> groups;

  bool informal() const { return std::ranges::any_of(groups, &AnyNoise::informal); }
  bool gaussian(Index group) const { return at(groups, group)->gaussian(group); }
  std::string time_column(Index group) const { return at(groups, group)->time_column(group); }

  std::optional<Transform> transform(const Vector& values, Index group) const {
    return at(groups, group)->transform(values, group);
  }

  NoiseVariance variance(const Vector& values, const Reading& row, double output) const {
    return at(groups, row.group)->variance(values, row, output);
  }

  ARTESIAN_DECL double log_density(const Vector& values, std::span<const Reading> rows,
                                   std::span<const double> outputs) const;
  ARTESIAN_DECL double violation(const Vector& values, std::span<const Reading> rows,
                                 std::span<const double> outputs) const;
  ARTESIAN_DECL void score_rows(const Vector& values, std::span<const Reading> rows,
                                std::span<const double> outputs, std::span<RowScore> scores) const;
  ARTESIAN_DECL void add_noise(const Vector& values, std::span<const Reading> rows,
                               std::span<double> outputs, Random& random) const;
};

}  // namespace detail

/// A group's name with its likelihood.
class GroupLikelihood {
 public:
  /// Takes any `Likelihood`, for the group named `group`.
  template <Likelihood L>
  GroupLikelihood(std::string group, L likelihood)
      : group_{std::move(group)}, bind_{[policy = std::move(likelihood)](Binding& binding) {
          return std::make_shared<detail::NoiseAdapter<detail::NoiseOf<L>>>(policy.bind(binding));
        }} {}

  /// The name of the group.
  const std::string& group() const { return group_; }

  /// For `GroupLikelihoods`: binds the likelihood, and erases the type of its noise.
  std::shared_ptr<const detail::AnyNoise> bind_to(Binding binding) const { return bind_(binding); }

 private:
  std::string group_;
  std::function<std::shared_ptr<const detail::AnyNoise>(Binding&)> bind_;
};

/// Different likelihoods for different groups:
/// `GroupLikelihoods{{"head", StudentT{}}, {"flow", BoxCox{}}}`. Groups that it does not name have
/// `GaussianLikelihood{}`.
class GroupLikelihoods {
 public:
  /// Takes at most one likelihood for each group.
  GroupLikelihoods(std::initializer_list<GroupLikelihood> likelihoods)
      : likelihoods_{likelihoods} {}

  /// Adds the likelihood of a further group.
  void add(GroupLikelihood likelihood) { likelihoods_.push_back(std::move(likelihood)); }

  /// Binds each likelihood to its group, and returns their combined noise.
  ARTESIAN_DECL detail::GroupedNoise bind(Binding& binding) const;

 private:
  std::vector<GroupLikelihood> likelihoods_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/groups.ipp>
#endif
