#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/c_api/priors.hpp>
#include <artesian/error_model/gp_error.hpp>

namespace artesian::detail {

/// `day`, or `day(1)` with its scale.
template <>
struct ExpressionDecoder<Input> {
  static Input decode(const Expression& expression) {
    if (expression.arguments.size() != 1) return get_word(expression);
    return {expression.word, decode_expression<double>(expression.arguments.front())};
  }
};

/// Any kernel that is no sum.
struct AnyKernel {
  std::function<Covariance(KernelBinding&)> bind;
  std::size_t state_count = 0;  ///< Of its Kalman filter, if it is a Matérn kernel.

  template <Kernel K>
  static AnyKernel wrap(K kernel, std::size_t state_count = 0) {
    return {[kernel = std::move(kernel)](KernelBinding& binding) { return kernel.bind(binding); },
            state_count};
  }
};

template <Kernel K, class Options = KernelOptions>
K decode_kernel(const Expression& expression) {
  Options options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("inputs", options.inputs);
    if constexpr (std::same_as<Options, KernelOptions>) read("per_input", options.per_input);
    if constexpr (std::same_as<Options, PeriodicOptions>) read("period", options.period);
    read("sd", options.sd);
    if constexpr (!std::same_as<Options, LinearOptions>) read("length", options.length);
    read("name", options.name);
  });
  return K{options};
}

inline AnyKernel decode_summand(const Expression& expression) {
  if (expression.kind == Expression::Kind::product) {
    AnyKernel product = decode_summand(expression.arguments.front());
    for (const Expression& factor : std::span{expression.arguments}.subspan(1))
      product = AnyKernel::wrap(product * decode_summand(factor));
    return product;
  }
  switch (find_choice(expression, {"SquaredExponential", "Matern12", "Matern32", "Matern52",
                                   "Periodic", "Linear"})) {
    case 0:
      return AnyKernel::wrap(decode_kernel<SquaredExponential>(expression));
    case 1:
      return AnyKernel::wrap(decode_kernel<Matern12>(expression), 1);
    case 2:
      return AnyKernel::wrap(decode_kernel<Matern32>(expression), 2);
    case 3:
      return AnyKernel::wrap(decode_kernel<Matern52>(expression), 3);
    case 4:
      return AnyKernel::wrap(decode_kernel<Periodic, PeriodicOptions>(expression));
    default:
      return AnyKernel::wrap(decode_kernel<Linear, LinearOptions>(expression));
  }
}

/// Filters are compiled for up to two Matérn summands. With more the result is null, and another
/// solver applies.
template <std::size_t... Chosen>
KernelSum::FilterFactory find_filter(std::span<const std::size_t> state_counts) {
  if constexpr (sizeof...(Chosen) > 0) {
    if (state_counts.empty()) return &make_filter<KalmanFilter<Chosen...>>;
  }
  if constexpr (sizeof...(Chosen) < 2) {
    if (state_counts.empty()) return nullptr;
    const std::array next{&find_filter<Chosen..., 1>, &find_filter<Chosen..., 2>,
                          &find_filter<Chosen..., 3>};
    return next.at(state_counts.front() - 1)(state_counts.subspan(1));
  }
  return nullptr;
}

inline KernelSum parse_kernel(std::string_view text) {
  const Expression expression = parse_policy(text, "SquaredExponential");
  KernelSum sum;
  std::vector<std::size_t> state_counts;
  for (const Expression& summand : expression.kind == Expression::Kind::sum
                                       ? std::span{expression.arguments}
                                       : std::span{&expression, 1}) {
    AnyKernel kernel = decode_summand(summand);
    if (kernel.state_count > 0) state_counts.push_back(kernel.state_count);
    sum.summands.push_back({std::move(kernel.bind), kernel.state_count > 0});
  }
  sum.make_filter = find_filter<>(state_counts);
  return sum;
}

}  // namespace artesian::detail
