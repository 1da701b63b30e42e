// The functions of c_api.h that run a calibration.

#include <artesian/c_api/callbacks.hpp>
#include <artesian/c_api/handles.hpp>
#include <artesian/calibration/surrogate/plan.hpp>

using namespace artesian;
using namespace artesian::detail;

namespace {

std::vector<ModelRef> make_levels(const ArtesianStudy& study, ArtesianModel model,
                                  void* user_data) {
  std::vector<ModelRef> levels;
  for (int level = 0; level < study.get_level_count(); ++level) {
    levels.push_back(make_host_model(model, user_data, level, study.is_stochastic));
    if (!study.costs.empty()) levels.back().options.cost = at(study.costs, level);
  }
  return levels;
}

Calibration start_calibration(const ArtesianStudy& study, const std::vector<ModelRef>& levels) {
  const AnySampler& sampler = study.sampler;
  if (sampler.is_multilevel && levels.size() == 1 && !study.surrogate)
    fail(
        "a multilevel sampler needs a cheaper level: declare the costs of two, or set a surrogate");
  const std::uint64_t seed = study.options.seed;
  const auto make_plan = [&](const Problem& problem) {
    return study.surrogate
               ? make_surrogate_plan({*study.surrogate, sampler.start, sampler.is_multilevel},
                                     problem, seed)
               : make_direct_plan(sampler.start, problem, seed);
  };
  return {{levels, study.policies.get_error_policies(), make_plan},
          study.parameters,
          study.table.observations,
          seed,
          study.options.checkpoint};
}

}  // namespace

int artesian_calibrate(const ArtesianStudy* study, ArtesianModel model, void* user_data,
                       ArtesianPosterior** posterior) {
  return call_from_c(__func__, [&](const HostEnvironment& host) {
    ArtesianPosterior*& result = dereference(posterior, "posterior");
    dereference(model, "model");
    std::vector<ModelRef> levels = make_levels(dereference(study, "study"), model, user_data);
    Calibration calibration = start_calibration(*study, levels);
    // `run` calls the model and the observer in the environment that it finds.
    host.invoke([&] {
      study->policies.with_executor([&](const ExecutorRef& executor) {
        calibration.run(levels, study->options.observer, executor);
      });
    });
    result = new ArtesianPosterior{std::move(calibration).posterior(), study->policies};
  });
}

int artesian_start(const ArtesianStudy* study, ArtesianCalibration** calibration) {
  return call_from_c(__func__, [&] {
    ArtesianCalibration*& result = dereference(calibration, "calibration");
    const std::vector<ModelRef> levels = make_levels(dereference(study, "study"), nullptr, nullptr);
    result = new ArtesianCalibration{start_calibration(*study, levels), study->policies,
                                     study->parameters.size(), study->table.observations.size()};
  });
}

void artesian_destroy_calibration(ArtesianCalibration* calibration) { delete calibration; }

int artesian_ask(ArtesianCalibration* calibration, int64_t* id, int* level, double* theta,
                 int64_t parameter_count) {
  return call_from_c(__func__, [&]() -> int {
    ArtesianCalibration& state = dereference(calibration, "calibration");
    dereference(id, "id");
    dereference(level, "level");
    const std::span<double> values =
        get_array(theta, parameter_count, state.parameter_count, "theta");
    const std::optional<ModelRun> run = state.calibration.ask_next();
    if (!run) return state.calibration.finished() ? ARTESIAN_FINISHED : ARTESIAN_WAITING;
    *id = run->id;
    *level = static_cast<int>(run->level);
    std::ranges::copy(run->theta, values.begin());
    return ARTESIAN_OK;
  });
}

int artesian_tell(ArtesianCalibration* calibration, int64_t id, const double* outputs,
                  int64_t output_count) {
  return call_from_c(__func__, [&] {
    ArtesianCalibration& state = dereference(calibration, "calibration");
    const std::span<const double> values =
        get_array(outputs, output_count, state.row_count, "outputs");
    state.calibration.tell(id, values);
    ++state.told_count;
    if (!as_vector(values).allFinite()) ++state.failure_count;
  });
}

int artesian_tell_failure(ArtesianCalibration* calibration, int64_t id, const char* reason) {
  return call_from_c(__func__, [&] {
    ArtesianCalibration& state = dereference(calibration, "calibration");
    state.calibration.tell_failure(id, get_text(reason, "reason"));
    ++state.told_count;
    ++state.failure_count;
  });
}

int artesian_get_progress(const ArtesianCalibration* calibration, ArtesianProgress* progress) {
  return call_from_c(__func__, [&] {
    const ArtesianCalibration& state = dereference(calibration, "calibration");
    dereference(progress, "progress") =
        to_c_progress({state.calibration.status(), state.told_count, state.failure_count,
                       seconds_since(state.start_time)});
  });
}

int artesian_get_posterior(const ArtesianCalibration* calibration, ArtesianPosterior** posterior) {
  return call_from_c(__func__, [&] {
    const ArtesianCalibration& state = dereference(calibration, "calibration");
    ArtesianPosterior*& result = dereference(posterior, "posterior");
    result = new ArtesianPosterior{state.calibration.posterior(), state.policies};
  });
}
