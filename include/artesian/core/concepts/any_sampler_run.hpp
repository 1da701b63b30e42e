#pragma once

#include <concepts>
#include <memory>
#include <typeinfo>
#include <utility>

#include <artesian/core/concepts/sampler.hpp>

namespace artesian {

/// Any `SamplerRun`. The built-in samplers return it, so that their code is compiled only once. The
/// run does not move with this object, so its tasks stay valid.
class AnySamplerRun {
 public:
  /// Takes ownership of `run`.
  template <class Run>
    requires(!std::same_as<Run, AnySamplerRun>) && SamplerRun<Run>
  AnySamplerRun(Run run) : run_{std::make_unique<Holder<Run>>(std::move(run))} {
    // `serialize` is optional, so a run with `keep` would compile and store nothing.
    static_assert(
        !requires(Run& held, StateArchive& archive) { held.keep(archive); },
        "In a sampler's run, the new name of keep is serialize; see docs/changelog.md.");
  }

  /// The number of tasks in the next round.
  Index task_count() const { return run_->task_count(); }

  /// Creates one task of the round. `task_index` is below `task_count()`.
  SamplerTask make_task(Index task_index) { return run_->make_task(task_index); }

  /// Ends a round, after all its tasks have ended.
  void synchronize(const ExecutorRef& executor) { run_->synchronize(executor); }

  /// Whether no round is left.
  bool finished() const { return run_->finished(); }

  /// The phase and its diagnostics, as of the last completed round.
  Status status() const { return run_->status(); }

  /// The result so far.
  Draws draws() const { return run_->draws(); }

  /// The same, for a finished run that is not used again. A run can define this to move its
  /// outputs, which halves the peak memory.
  Draws take_draws() { return run_->take_draws(); }

  /// Whether the run is `Serializable`. If not, `serialize` stores only its type.
  bool is_serializable() const { return run_->is_serializable(); }

  /// Saves or restores the run's state, between rounds.
  void serialize(StateArchive& archive) { run_->serialize(archive); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual Index task_count() const = 0;
    virtual SamplerTask make_task(Index task_index) = 0;
    virtual void synchronize(const ExecutorRef& executor) = 0;
    virtual bool finished() const = 0;
    virtual Status status() const = 0;
    virtual Draws draws() const = 0;
    virtual Draws take_draws() = 0;
    virtual bool is_serializable() const = 0;
    virtual void serialize(StateArchive& archive) = 0;
  };

  template <SamplerRun Run>
  struct Holder final : Interface {
    explicit Holder(Run held) : run{std::move(held)} {}
    Index task_count() const override { return run.task_count(); }
    SamplerTask make_task(Index task_index) override { return run.make_task(task_index); }
    void synchronize(const ExecutorRef& executor) override { run.synchronize(executor); }
    bool finished() const override { return run.finished(); }
    Status status() const override { return run.status(); }
    Draws draws() const override { return run.draws(); }
    bool is_serializable() const override { return Serializable<Run>; }

    Draws take_draws() override {
      if constexpr (requires { run.take_draws(); }) return run.take_draws();
      return run.draws();
    }

    void serialize(StateArchive& archive) override {
      if constexpr (Serializable<Run>) {
        run.serialize(archive);
      } else {
        archive.require_unchanged("the sampler", typeid(Run).name());
      }
    }

    Run run;
  };

  std::unique_ptr<Interface> run_;
};

}  // namespace artesian
