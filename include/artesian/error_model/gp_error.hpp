#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <artesian/core/concepts/error_model.hpp>
#include <artesian/error_model/kernels/algebra.hpp>
#include <artesian/error_model/kernels/linear.hpp>
#include <artesian/error_model/kernels/periodic.hpp>
#include <artesian/error_model/kernels/stationary.hpp>
#include <artesian/error_model/solvers/kalman_filter.hpp>

namespace artesian {
namespace detail {

/// The Kalman filter of the summands of a kernel that are Matérn kernels; void if there are none.
template <class K>
struct FilterOf {
  using Type = void;
};

template <int TwiceNu>
struct FilterOf<Stationary<shape::Matern<TwiceNu>>> {
  using Type = KalmanFilter<std::size_t{TwiceNu / 2 + 1}>;
};

template <class First, class Second>
struct ConcatenatedFilter {
  using Type = std::conditional_t<std::is_void_v<First>, Second, First>;
};

template <std::size_t... First, std::size_t... Second>
struct ConcatenatedFilter<KalmanFilter<First...>, KalmanFilter<Second...>> {
  using Type = KalmanFilter<First..., Second...>;
};

template <class First, class Second>
struct FilterOf<CombinedKernel<Combination::sum, First, Second>>
    : ConcatenatedFilter<typename FilterOf<First>::Type, typename FilterOf<Second>::Type> {};

/// Any kernel, as a list of summands.
struct KernelSum {
  struct Summand {
    std::function<Covariance(KernelBinding&)> bind;
    bool is_matern;
  };

  using FilterFactory = std::shared_ptr<const MarkovKernel> (*)(std::vector<MarkovComponent>);

  std::vector<Summand> summands = {};
  FilterFactory make_filter = nullptr;  ///< For all the Matérn summands; null if there are none.

  template <Kernel K>
  void add(const K& kernel) {
    summands.push_back(
        {[kernel](KernelBinding& binding) -> Covariance { return kernel.bind(binding); },
         !std::is_void_v<typename FilterOf<K>::Type>});
  }

  template <class First, class Second>
  void add(const CombinedKernel<Combination::sum, First, Second>& kernel) {
    add(kernel.first);
    add(kernel.second);
  }
};

template <std::derived_from<MarkovKernel> Filter>
std::shared_ptr<const MarkovKernel> make_filter(std::vector<MarkovComponent> components) {
  return std::make_shared<Filter>(std::move(components));
}

}  // namespace detail

/// A GP's prior mean, from the `GpError`'s inputs in their own units and the mean's coefficients.
using MeanFunction =
    std::function<double(std::span<const double> inputs, std::span<const double> coefficients)>;

/// The group, the inputs, the prior mean and the solver of a `GpError`.
struct GpErrorOptions {
  std::optional<std::string> group = {};          ///< By default each group gets a GP of its own.
  Inputs inputs = {};                             ///< For the mean, and for kernels that name none.
  MeanFunction mean = {};                         ///< Zero by default.
  std::vector<Parameter> mean_coefficients = {};  ///< Inferred with the other parameters.
  Solver solver = Solver::automatic;              ///< How the covariance is factored.
  /// For a GP in time: applies the nugget's lower limit even if the data show no conflict. See
  /// "Limits on serial correlation" in docs/error_models.md.
  bool always_limit_nugget = false;
};

namespace detail {

/// One term for the group of `options`, or for each fitted group.
ARTESIAN_DECL std::vector<GpTerm> bind_gp_terms(const KernelSum& kernel,
                                                const GpErrorOptions& options, Binding& binding);

}  // namespace detail

/// Structural error as a Gaussian process, inferred jointly with the model's parameters
/// (Xu, Valocchi, Ye and Liang 2017).
template <class K>
class GpError {
  static_assert(Kernel<K>, "A kernel needs the member Covariance bind(KernelBinding&) const.");

 public:
  /// Throws if `options` has `mean_coefficients` but no `mean`.
  explicit GpError(K kernel, GpErrorOptions options = {})
      : kernel_{std::move(kernel)}, options_{std::move(options)} {
    if (!options_.mean && !options_.mean_coefficients.empty()) {
      detail::fail("GpError has .mean_coefficients but no .mean");
    }
  }

  /// Adds the hyperparameters, and returns a GP for each selected group; see `ErrorModel`.
  std::vector<GpTerm> terms(Binding& binding) const {
    detail::KernelSum sum;
    if constexpr (Kernel<K>) sum.add(kernel_);
    using Filter = typename detail::FilterOf<K>::Type;
    if constexpr (!std::is_void_v<Filter>) sum.make_filter = &detail::make_filter<Filter>;
    return detail::bind_gp_terms(sum, options_, binding);
  }

 private:
  K kernel_;
  GpErrorOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/gp_error.ipp>
#endif
