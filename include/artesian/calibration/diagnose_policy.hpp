#pragma once

#include <concepts>
#include <cstdint>

#include <artesian/calibration/roles.hpp>

// For a type that satisfies no role, the compiler's message names what it lacks for the nearest
// one.

namespace artesian::detail {

template <class Run>
void diagnose_run() {
  static_assert(std::movable<Run>, "A sampler's run must be movable.");
  static_assert(
      requires(const Run& run) {
        { run.task_count() } -> std::convertible_to<Index>;
      }, "A sampler's run needs the member Index task_count() const.");
  static_assert(
      requires(Run& run) {
        { run.make_task(Index{}) } -> std::same_as<SamplerTask>;
      }, "A sampler's run needs the member SamplerTask make_task(Index task_index).");
  static_assert(
      requires(Run& run, const ExecutorRef& executor) { run.synchronize(executor); },
      "A sampler's run needs the member void synchronize(const ExecutorRef&).");
  static_assert(
      requires(const Run& run) {
        { run.finished() } -> std::convertible_to<bool>;
      }, "A sampler's run needs the member bool finished() const.");
  static_assert(
      requires(const Run& run) {
        { run.status() } -> std::convertible_to<Status>;
      }, "A sampler's run needs the member Status status() const.");
  static_assert(
      requires(const Run& run) {
        { run.draws() } -> std::convertible_to<Draws>;
      }, "A sampler's run needs the member Draws draws() const.");
}

template <class Policy>
void diagnose_policy() {
  constexpr bool has_role = role_of<Policy> != Role::none;
  if constexpr (has_role) {
    return;
  } else if constexpr (requires(const Policy& policy, Target target) {
                         policy.start(target, 0U);
                       }) {
    using Run = decltype(std::declval<const Policy&>().start(Target{}, 0U));
    diagnose_run<Run>();
  } else if constexpr (requires { &Policy::start; }) {
    static_assert(has_role,
                  "A sampler needs the member start(const Target&, std::uint64_t) const.");
  } else if constexpr (requires { &Policy::terms; }) {
    static_assert(has_role,
                  "An error model needs the member std::vector<GpTerm> terms(Binding&) const.");
  } else if constexpr (requires { &Policy::emulate; }) {
    static_assert(has_role,
                  "A surrogate needs the const members options and emulate, and its emulator must "
                  "be copyable with a const member predict.");
  } else if constexpr (requires(Policy& policy, Binding& binding) { policy.bind(binding); }) {
    static_assert(has_role,
                  "A likelihood's bind must be const, and return noise that is copyable and has a "
                  "const member variance or log_density.");
  } else {
    static_assert(
        has_role,
        "After the model, each argument must be a surrogate, an error model, a likelihood "
        "or a sampler; a kernel goes inside GpError and an executor goes to calibrate.");
  }
}

}  // namespace artesian::detail
