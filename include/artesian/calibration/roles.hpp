#pragma once

#include <utility>

#include <artesian/core/concepts/error_model.hpp>
#include <artesian/core/concepts/likelihood.hpp>
#include <artesian/core/concepts/sampler.hpp>
#include <artesian/core/concepts/surrogate.hpp>

// Policies are distinguished by the concept that they satisfy, so they may come in any order.

namespace artesian::detail {

enum class Role { surrogate, error_model, likelihood, sampler, none };

template <class Policy>
inline constexpr Role role_of = Surrogate<Policy>    ? Role::surrogate
                                : ErrorModel<Policy> ? Role::error_model
                                : Likelihood<Policy> ? Role::likelihood
                                : Sampler<Policy>    ? Role::sampler
                                                     : Role::none;

template <Role Requested, class... Policies>
inline constexpr int role_count = (0 + ... + (role_of<Policies> == Requested ? 1 : 0));

/// The first policy with the role, or else a default one.
template <Role Requested, class Default>
Default select_policy() {
  return Default{};
}

template <Role Requested, class Default, class First, class... Others>
auto select_policy(First& first, Others&... others) {
  if constexpr (role_of<First> == Requested) {
    return std::move(first);
  } else {
    return select_policy<Requested, Default>(others...);
  }
}

template <Role Requested, class Default, class... Policies>
using SelectedPolicy = decltype(select_policy<Requested, Default>(std::declval<Policies&>()...));

}  // namespace artesian::detail
