#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <artesian/c_api/option_reader.hpp>
#include <artesian/core/prior.hpp>

namespace artesian::detail {

/// `arguments` are those of `D`, and then optionally the bounds of a truncation.
template <class D, std::size_t Count>
Prior make_prior_of(std::span<const double> arguments, std::string_view name) {
  constexpr bool is_truncatable = !std::same_as<D, Fixed>;
  if (arguments.size() != Count && (!is_truncatable || arguments.size() != Count + 2)) {
    fail(name, " takes ", Count, " argument(s)",
         is_truncatable ? ", or two more to truncate it" : "", ", but got ", arguments.size());
  }
  D distribution{arguments[0]};
  if constexpr (Count == 2) distribution = {arguments[0], arguments[1]};
  if constexpr (is_truncatable) {
    if (arguments.size() > Count)
      return Truncated<D>{distribution, arguments[Count], arguments[Count + 1]};
  }
  return distribution;
}

inline Prior make_named_prior(const std::string& name, std::span<const double> arguments) {
  constexpr std::array factories{&make_prior_of<Uniform, 2>,     &make_prior_of<LogUniform, 2>,
                                 &make_prior_of<Normal, 2>,      &make_prior_of<LogNormal, 2>,
                                 &make_prior_of<Gamma, 2>,       &make_prior_of<Beta, 2>,
                                 &make_prior_of<Exponential, 1>, &make_prior_of<Fixed, 1>};
  const std::size_t index = find_choice(
      {.word = name},
      {"Uniform", "LogUniform", "Normal", "LogNormal", "Gamma", "Beta", "Exponential", "Fixed"});
  return factories.at(index)(arguments, name);
}

/// `Normal(0, 1)`, or a number for a fixed value.
template <>
struct ExpressionDecoder<Prior> {
  static Prior decode(const Expression& expression) {
    if (expression.arguments.empty()) return Fixed{decode_expression<double>(expression)};
    return make_named_prior(expression.word, decode_expression<std::vector<double>>(
                                                 {.arguments = expression.arguments}));
  }
};

/// `[lower, upper]`
template <>
struct ExpressionDecoder<Interval> {
  static Interval decode(const Expression& expression) {
    const auto bounds = decode_expression<std::vector<double>>(expression);
    if (bounds.size() != 2) fail("expected [lower, upper], but got ", bounds.size(), " number(s)");
    return {bounds[0], bounds[1]};
  }
};

}  // namespace artesian::detail
