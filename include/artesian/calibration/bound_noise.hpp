#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/error_model.hpp>
#include <artesian/core/concepts/likelihood.hpp>

namespace artesian::detail {

/// A forecast can sample this noise. Noise with a density but no variance is an informal measure,
/// which adds nothing to a forecast.
template <class N>
concept ForecastNoise =
    !(GeneralNoise<N> && NoiseWithVariance<N>) ||
    requires(const N& noise, const Vector& values, std::span<const Reading> readings,
             std::span<double> outputs,
             Random& random) { noise.add_noise(values, readings, outputs, random); } ||
    requires(const N& noise, const Vector& values, const Reading& reading, double& output,
             Random& random) { noise.draw(values, reading, output, random); };

/// The noise that any likelihood's `bind` returns. Each virtual function covers a group or all
/// rows, so the loops over rows are instantiated with the noise type and inline its members.
class BoundNoise {
 public:
  template <class N>
    requires(!std::same_as<N, BoundNoise>) && Noise<N>
  BoundNoise(N noise)
      : noise_{std::make_unique<Holder<N>>(std::move(noise))},
        has_density_{GeneralNoise<N>},
        has_transform_{TransformedNoise<N>},
        has_time_{NoiseInTime<N>} {}

  /// Copies the noise, which may hold a workspace.
  BoundNoise(const BoundNoise& other)
      : noise_{other.noise_->clone()},
        has_density_{other.has_density_},
        has_transform_{other.has_transform_},
        has_time_{other.has_time_} {}
  BoundNoise(BoundNoise&&) noexcept = default;
  BoundNoise& operator=(const BoundNoise& other) { return *this = BoundNoise{other}; }
  BoundNoise& operator=(BoundNoise&&) noexcept = default;
  ~BoundNoise() = default;

  /// Whether the noise is `GeneralNoise`, `TransformedNoise` and `NoiseInTime`, respectively.
  bool has_density() const { return has_density_; }
  bool has_transform() const { return has_transform_; }
  bool has_time() const { return has_time_; }

  bool is_informal() const { return noise_->is_informal(); }
  bool has_constant_variances() const { return noise_->has_constant_variances(); }
  bool is_gaussian(Index group) const { return noise_->is_gaussian(group); }
  std::string get_time_column(Index group) const { return noise_->get_time_column(group); }

  std::optional<Transform> get_transform(const Vector& values, Index group) const {
    return noise_->get_transform(values, group);
  }

  /// Sets the residual and the total variance of the first `residuals.size()` rows.
  void compute_residuals(const Vector& values, std::span<const Reading> readings,
                         const Vector& outputs, Vector& residuals, Vector& variances) const {
    noise_->compute_residuals(values, readings, outputs, residuals, variances);
  }

  /// Zero for noise that states no variance.
  std::vector<NoiseVariance> compute_variances(const Vector& values,
                                               std::span<const Reading> readings,
                                               std::span<const double> outputs) const {
    return noise_->compute_variances(values, readings, outputs);
  }

  /// For the rows that are not Gaussian, as are the next three.
  double compute_log_density(const Vector& values, std::span<const Reading> readings,
                             std::span<const double> outputs) const {
    return has_density_ ? noise_->compute_log_density(values, readings, outputs) : 0;
  }

  double compute_violation(const Vector& values, std::span<const Reading> readings,
                           std::span<const double> outputs) const {
    return noise_->compute_violation(values, readings, outputs);
  }

  void add_noise(const Vector& values, std::span<const Reading> readings, std::span<double> outputs,
                 Random& random) const {
    noise_->add_noise(values, readings, outputs, random);
  }

  void score_rows(const Vector& values, std::span<const Reading> readings,
                  std::span<const double> outputs, std::span<RowScore> scores) const {
    noise_->score_rows(values, readings, outputs, scores);
  }

 private:
  using Readings = std::span<const Reading>;
  using Outputs = std::span<const double>;

  struct Interface {
    virtual ~Interface() = default;
    virtual std::unique_ptr<Interface> clone() const = 0;
    virtual bool is_informal() const = 0;
    virtual bool has_constant_variances() const = 0;
    virtual bool is_gaussian(Index group) const = 0;
    virtual std::string get_time_column(Index group) const = 0;
    virtual std::optional<Transform> get_transform(const Vector& values, Index group) const = 0;
    virtual void compute_residuals(const Vector& values, Readings readings, const Vector& outputs,
                                   Vector& residuals, Vector& variances) const = 0;
    virtual std::vector<NoiseVariance> compute_variances(const Vector& values, Readings readings,
                                                         Outputs outputs) const = 0;
    virtual double compute_log_density(const Vector& values, Readings readings,
                                       Outputs outputs) const = 0;
    virtual double compute_violation(const Vector& values, Readings readings,
                                     Outputs outputs) const = 0;
    virtual void add_noise(const Vector& values, Readings readings, std::span<double> outputs,
                           Random& random) const = 0;
    virtual void score_rows(const Vector& values, Readings readings, Outputs outputs,
                            std::span<RowScore> scores) const = 0;
  };

  // Aligned so that the copies of different workers share no cache line.
  template <Noise N>
  struct alignas(64) alignas(N) Holder final : Interface {
    explicit Holder(N held) : noise{std::move(held)} {}

    std::unique_ptr<Interface> clone() const override { return std::make_unique<Holder>(noise); }
    bool is_informal() const override { return detail::is_informal(noise); }
    bool has_constant_variances() const override { return detail::has_constant_variances(noise); }
    bool is_gaussian(Index group) const override { return detail::is_gaussian(noise, group); }
    std::string get_time_column(Index group) const override {
      return detail::get_time_column(noise, group);
    }

    std::optional<Transform> get_transform(const Vector& values, Index group) const override {
      return detail::get_transform(noise, values, group);
    }

    void compute_residuals(const Vector& values, Readings readings, const Vector& outputs,
                           Vector& residuals, Vector& variances) const override {
      for (Index i = 0; i < residuals.size(); ++i) {
        const Reading& reading = at(readings, i);
        const NoiseVariance variance = detail::compute_variance(noise, values, reading, outputs[i]);
        residuals[i] = reading.value - outputs[i];
        variances[i] = variance.measurement + variance.unresolvable;
      }
    }

    std::vector<NoiseVariance> compute_variances(const Vector& values, Readings readings,
                                                 Outputs outputs) const override {
      std::vector<NoiseVariance> variances(readings.size());
      for (std::size_t i = 0; i < readings.size(); ++i)
        variances[i] = detail::compute_variance(noise, values, readings[i], outputs[i]);
      return variances;
    }

    double compute_log_density(const Vector& values, Readings readings,
                               Outputs outputs) const override {
      return detail::compute_log_density(noise, values, readings, outputs);
    }

    double compute_violation(const Vector& values, Readings readings,
                             Outputs outputs) const override {
      return detail::compute_violation(noise, values, readings, outputs);
    }

    // A program that never forecasts may use noise that cannot be sampled.
    void add_noise([[maybe_unused]] const Vector& values, [[maybe_unused]] Readings readings,
                   [[maybe_unused]] std::span<double> outputs,
                   [[maybe_unused]] Random& random) const override {
      if constexpr (ForecastNoise<N>)
        detail::add_noise_to(noise, values, readings, outputs, random);
    }

    void score_rows(const Vector& values, Readings readings, Outputs outputs,
                    std::span<RowScore> scores) const override {
      detail::score_rows_with(noise, values, readings, outputs, scores);
    }

    N noise;
  };

  std::unique_ptr<Interface> noise_;
  bool has_density_;
  bool has_transform_;
  bool has_time_;
};

/// Refers to any error model and likelihood, which must outlive it.
struct ErrorPolicies {
  template <ErrorModel E, Likelihood L>
  ErrorPolicies(const E& error_model, const L& likelihood)
      : bind_terms{[&error_model](Binding& binding) -> std::vector<GpTerm> {
          return error_model.terms(binding);
        }},
        bind_noise{
            [&likelihood](Binding& binding) -> BoundNoise { return likelihood.bind(binding); }} {}

  std::function<std::vector<GpTerm>(Binding&)> bind_terms;
  std::function<BoundNoise(Binding&)> bind_noise;
};

}  // namespace artesian::detail
