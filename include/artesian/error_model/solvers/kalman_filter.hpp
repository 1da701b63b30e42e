#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/markov_kernel.hpp>
#include <artesian/numerics/linalg/tile.hpp>

namespace artesian::detail {

/// The passes for a sum of Matérn kernels, each with ν + 1/2 states.
///
/// With x = √(2ν) × distance / length, a kernel is hᵀA(x)p. Here A(x) is e⁻ˣ times the upper
/// triangle with 1, x and x²/2 on its diagonals, h picks the first state, and p = sd² (1, 1, 2/3).
/// The filter tracks the part of the state's covariance that the data explain, so it needs p alone.
/// The backward passes are those of Durbin and Koopman's state and disturbance smoothers.
template <std::size_t... Orders>
class KalmanFilter final : public MarkovKernel {
 public:
  static constexpr std::size_t component_count = sizeof...(Orders);

  explicit KalmanFilter(std::vector<MarkovComponent> components)
      : components_{std::move(components)} {}

  Index input_index() const override { return components_.front().input_index; }
  Index state_count() const override { return size; }
  double variance(const Vector& values) const override {
    return observe(compute_stationary_covariance(values).data());
  }

  [[gnu::flatten]] void filter(const Vector& values, FilteredSeries& series,
                               double* column) const override {
    set_transitions(values, series);
    const State covariance = compute_stationary_covariance(values);
    series.stationary_covariance.assign(covariance.begin(), covariance.end());
    const double* stationary = series.stationary_covariance.data();
    State mean{};
    StateMatrix explained{};
    for (Index t = 0; t < series.weights.size(); ++t) {
      State c;
      ARTESIAN_UNROLL for (std::size_t i = 0; i < size; ++i) {
        c[i] = stationary[i] - observe(explained[i].data());
        series.covariances.data()[to_size(t) * size + i] = c[i];
      }
      const double w = series.weights[t];
      const double precision = series.precisions[t] = 1 / (1 + w * w * observe(c.data()));
      const double innovation = column[t] -= w * observe(mean.data());
      // The step comes before the update, so that it need not wait for the division.
      const State step = get_transition(series, t);
      multiply<forwards>(step, c);
      multiply<forwards>(step, mean);
      multiply<forwards>(step, explained);
      ARTESIAN_UNROLL for (std::size_t i = 0; i < size; ++i) {
        mean[i] += (c[i] * w * innovation) * precision;
        ARTESIAN_UNROLL for (std::size_t j = 0; j < size; ++j) {
          if (j <= i) explained[j][i] = explained[i][j] += (c[i] * w * (c[j] * w)) * precision;
        }
      }
    }
  }

  void compute_innovations(const FilteredSeries& series, double* columns,
                           Index count) const override {
    constexpr Index batch_size = 4;  // Independent recurrences hide each other's latency.
    const Index length = series.weights.size();
    const auto subtract_mean = [&](Index t, std::size_t j, double mean) {
      return columns[static_cast<Index>(j) * length + t] -= series.weights[t] * mean;
    };
    for (; count >= batch_size; count -= batch_size, columns += batch_size * length)
      propagate_means<batch_size>(series, subtract_mean);
    for (; count > 0; --count, columns += length) propagate_means<1>(series, subtract_mean);
  }

  Vector predict(const FilteredSeries& series, const Vector& innovations) const override {
    Vector means(innovations.size());
    propagate_means<1>(series, [&](Index t, std::size_t /*column*/, double mean) {
      means[t] = mean;
      return innovations[t];
    });
    return means;
  }

  [[gnu::flatten]] Vector smooth(const FilteredSeries& series, double* column) const override {
    Vector corrections(series.weights.size());
    State adjoint{};
    for (Index t = corrections.size() - 1; t >= 0; --t) {
      multiply<backwards>(get_transition(series, t), adjoint);
      const double* c = get_covariance(series, t);
      const double w = series.weights[t];
      const double solved = column[t] = series.precisions[t] * (column[t] - w * dot(c, adjoint));
      ARTESIAN_UNROLL for (const std::size_t first : state_offsets) adjoint[first] += w * solved;
      corrections[t] = dot(c, adjoint);
    }
    return corrections;
  }

  void smooth_variances(const FilteredSeries& series, Vector& inverse_diagonal,
                        Vector& variances) const override {
    inverse_diagonal.resize(series.weights.size());
    variances.resize(series.weights.size());
    StateMatrix information{};
    for (Index t = variances.size() - 1; t >= 0; --t) {
      multiply<backwards>(get_transition(series, t), information);
      const double* c = get_covariance(series, t);
      const double precision = series.precisions[t];
      const double gain = series.weights[t] * series.weights[t] * precision;
      State product;
      for (std::size_t i = 0; i < size; ++i) product[i] = dot(c, information[i]);
      const double quadratic_form = dot(c, product);
      inverse_diagonal[t] = precision * (1 + gain * quadratic_form);
      variances[t] = std::max(precision * (observe(c) - precision * quadratic_form), 0.0);
      for (const std::size_t first : state_offsets) {
        for (std::size_t i = 0; i < size; ++i) {
          information[first][i] -= gain * product[i];
          information[i][first] -= gain * product[i];
        }
        for (const std::size_t other : state_offsets)
          information[first][other] += gain * (1 + gain * quadratic_form);
      }
    }
  }

 private:
  static constexpr std::size_t size = (Orders + ...);
  static constexpr std::array orders{Orders...};
  static constexpr auto state_offsets = [] {
    std::array<std::size_t, component_count> result{};
    for (std::size_t k = 1; k < component_count; ++k) result[k] = result[k - 1] + orders[k - 1];
    return result;
  }();

  enum Direction { forwards, backwards };

  using State = std::array<double, size>;
  using StateMatrix = std::array<State, size>;

  State compute_stationary_covariance(const Vector& values) const {
    State result{};
    for (std::size_t k = 0; k < component_count; ++k) {
      for (std::size_t i = 0; i < orders[k]; ++i)
        result[state_offsets[k] + i] =
            std::pow(values[components_[k].sd_index], 2) * (i < 2 ? 1 : 2.0 / 3);
    }
    return result;
  }

  void set_transitions(const Vector& values, FilteredSeries& series) const {
    series.transitions.resize(series.steps.size(), size);
    for (std::size_t k = 0; k < component_count; ++k) {
      const double rate = std::sqrt(2 * static_cast<double>(orders[k]) - 1) /
                          (components_[k].scale * values[components_[k].length_index]);
      set_matern_transitions(rate, static_cast<Index>(state_offsets[k]),
                             static_cast<Index>(orders[k]), series);
    }
  }

  static State get_transition(const FilteredSeries& series, Index t) {
    State step;
    ARTESIAN_UNROLL for (std::size_t i = 0; i < size; ++i) {
      step[i] = series.transitions(at(series.step_indices, t), static_cast<Index>(i));
    }
    return step;
  }

  static const double* get_covariance(const FilteredSeries& series, Index t) {
    return series.covariances.data() + to_size(t) * size;
  }

  // hᵀ times a state.
  static double observe(const double* state) {
    double sum = state[0];
    ARTESIAN_UNROLL for (std::size_t k = 1; k < component_count; ++k) sum +=
        state[state_offsets[k]];
    return sum;
  }

  static double dot(const double* a, const State& b) {
    double sum = a[0] * b[0];
    ARTESIAN_UNROLL for (std::size_t i = 1; i < size; ++i) sum += a[i] * b[i];
    return sum;
  }

  // Multiplies by A, or by its transpose, which reverses the order of each kernel's states.
  template <Direction Pass, std::size_t K = 0, class Entry>
  static void multiply_entries(const State& step, Entry entry) {
    constexpr std::size_t first = state_offsets[K];
    constexpr std::size_t order = orders[K];
    const auto state = [&](std::size_t i) -> double& {
      return entry(first + (Pass == forwards ? i : order - 1 - i));
    };
    state(0) *= step[first];
    if constexpr (order > 1) {
      state(0) += step[first + 1] * state(1);
      state(1) *= step[first];
    }
    if constexpr (order > 2) {
      state(0) += step[first + 2] * state(2);
      state(1) += step[first + 1] * state(2);
      state(2) *= step[first];
    }
    if constexpr (K + 1 < component_count) multiply_entries<Pass, K + 1>(step, entry);
  }

  template <Direction Pass>
  static void multiply(const State& step, State& state) {
    multiply_entries<Pass>(step, [&](std::size_t i) -> double& { return state[i]; });
  }

  // From the left, and by the transpose from the right.
  template <Direction Pass>
  static void multiply(const State& step, StateMatrix& matrix) {
    ARTESIAN_UNROLL for (std::size_t i = 0; i < size; ++i) multiply<Pass>(step, matrix[i]);
    ARTESIAN_UNROLL for (std::size_t j = 0; j < size; ++j) {
      multiply_entries<Pass>(step, [&](std::size_t i) -> double& { return matrix[i][j]; });
    }
  }

  // The forward pass of the means of `Count` columns. `get_innovation(t, column, mean)` receives
  // each point's predicted mean.
  template <std::size_t Count, std::invocable<Index, std::size_t, double> GetInnovation>
  [[gnu::flatten]] static void propagate_means(const FilteredSeries& series,
                                               GetInnovation get_innovation) {
    std::array<State, Count> means{};
    for (Index t = 0; t < series.weights.size(); ++t) {
      const double gain = series.weights[t] * series.precisions[t];
      const State step = get_transition(series, t);
      ARTESIAN_UNROLL for (std::size_t j = 0; j < Count; ++j) {
        const double innovation = get_innovation(t, j, observe(means[j].data()));
        ARTESIAN_UNROLL for (std::size_t i = 0; i < size; ++i) {
          means[j][i] += (get_covariance(series, t)[i] * gain) * innovation;
        }
        multiply<forwards>(step, means[j]);
      }
    }
  }

  std::vector<MarkovComponent> components_;
};

}  // namespace artesian::detail
