#pragma once

#include <coroutine>
#include <exception>
#include <span>
#include <utility>

#include <artesian/core/concepts/evaluation.hpp>

namespace artesian {

/// One task of a sampler's round, as a coroutine.
///
/// `co_yield evaluation` or `co_yield span_of_evaluations` resumes once they are completed, and
/// `co_yield task` once that task has ended. The sampler thus reads as a plain loop, while its
/// driver decides where and when the evaluations run.
class [[nodiscard]] SamplerTask {
 public:
  struct promise_type;

  /// For the implementation: the handle of the coroutine.
  using Handle = std::coroutine_handle<promise_type>;

  // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them on
  // objects.
  /// The coroutine's promise. Public only because the compiler requires it.
  struct promise_type {
    std::span<Evaluation> evaluations;  ///< The pending request, or empty.
    Handle inner;                       ///< Owned; the task that this one awaits.
    std::exception_ptr error;           ///< What the body threw; `next` rethrows it.

    /// Destroys `inner`.
    ~promise_type() {
      if (inner) inner.destroy();
    }

    /// Creates the task that owns the coroutine.
    SamplerTask get_return_object() { return SamplerTask{Handle::from_promise(*this)}; }

    /// The body starts at the first call of `next`.
    std::suspend_always initial_suspend() noexcept { return {}; }

    /// The frame lives until its task is destroyed.
    std::suspend_always final_suspend() noexcept { return {}; }

    /// A task has no result.
    void return_void() {}

    /// Stores the exception in `error`.
    void unhandled_exception() { error = std::current_exception(); }

    /// Suspends until `evaluation` is completed.
    std::suspend_always yield_value(Evaluation& evaluation) {
      return yield_value(std::span{&evaluation, 1});
    }

    /// Suspends until all of `batch` are completed.
    std::suspend_always yield_value(std::span<Evaluation> batch) {
      evaluations = batch;
      return {};
    }

    /// Suspends until `task` has ended.
    std::suspend_always yield_value(SamplerTask&& task) {
      inner = std::exchange(task.handle_, {});
      return {};
    }
  };
  // NOLINTEND(readability-convert-member-functions-to-static)

  /// An empty task, which requests no evaluation.
  SamplerTask() = default;

  /// Leaves `other` empty.
  SamplerTask(SamplerTask&& other) noexcept : handle_{std::exchange(other.handle_, {})} {}

  /// Swaps the two coroutines.
  SamplerTask& operator=(SamplerTask&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }

  /// Destroys the coroutine, even if it has not ended.
  ~SamplerTask() {
    if (handle_) handle_.destroy();
  }

  /// Advances to the next evaluations, which must be completed before the next call. Empty at the
  /// end.
  std::span<Evaluation> next() { return handle_ ? advance(handle_) : std::span<Evaluation>{}; }

 private:
  explicit SamplerTask(Handle handle) : handle_{handle} {}

  static std::span<Evaluation> advance(Handle handle) {
    promise_type& promise = handle.promise();
    while (!handle.done()) {
      if (promise.inner) {
        if (const auto evaluations = advance(promise.inner); !evaluations.empty())
          return evaluations;
        std::exchange(promise.inner, {}).destroy();
      }
      handle.resume();
      if (promise.error) std::rethrow_exception(promise.error);
      if (!promise.evaluations.empty()) return std::exchange(promise.evaluations, {});
    }
    return {};
  }

  Handle handle_;
};

}  // namespace artesian
