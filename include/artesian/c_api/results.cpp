// The functions of c_api.h for posteriors and forecasts.

#include <artesian/c_api/callbacks.hpp>
#include <artesian/c_api/handles.hpp>
#include <artesian/calibration/prediction.hpp>
#include <artesian/io/report.hpp>
#include <artesian/io/saved_posterior.hpp>
#include <artesian/io/write_csv.hpp>

using namespace artesian;
using namespace artesian::detail;

namespace {

static_assert(ARTESIAN_CONVERGED == static_cast<int>(Ending::converged) &&
              ARTESIAN_COMPLETE == static_cast<int>(Ending::complete) &&
              ARTESIAN_BUDGET == static_cast<int>(Ending::budget) &&
              ARTESIAN_STOPPED == static_cast<int>(Ending::stopped));

const Estimate& get_estimate(const ArtesianPosterior* posterior, Index index) {
  const std::vector<Estimate>& estimates =
      dereference(posterior, "posterior").get_summary().estimates;
  if (index < 0 || index >= std::ssize(estimates)) {
    throw ArgumentError{concat("index is ", index, ", but the posterior has ", estimates.size(),
                               " parameters, from index 0")};
  }
  return at(estimates, index);
}

ForecastOptions parse_forecast_options(const char* text) {
  ForecastOptions options;
  read_options(get_text(text, "options"), [&](OptionReader& read) {
    read("seed", options.seed);
    read("draws", options.draws);
    read("fitted_too", options.fitted_too);
    read("noise", options.noise);
  });
  return options;
}

}  // namespace

void artesian_destroy_posterior(ArtesianPosterior* posterior) { delete posterior; }

int artesian_get_summary(const ArtesianPosterior* posterior, ArtesianSummary* summary) {
  return call_from_c(__func__, [&] {
    const Summary& source = dereference(posterior, "posterior").get_summary();
    dereference(summary, "summary") = {.chain_count = source.chains,
                                       .draw_count = source.draws,
                                       .parameter_count = std::ssize(source.estimates),
                                       .run_count = source.runs.model().runs,
                                       .failure_count = source.runs.model().failures,
                                       .max_rhat = source.max_rhat(),
                                       .min_ess = source.min_ess(),
                                       .ending = static_cast<int>(source.ending),
                                       .is_trustworthy = source.trustworthy() ? 1 : 0};
  });
}

int artesian_get_summary_text(const ArtesianPosterior* posterior, const char** text) {
  return call_from_c(__func__, [&] {
    dereference(text, "text") = dereference(posterior, "posterior").get_summary_text().c_str();
  });
}

int artesian_get_parameter_name(const ArtesianPosterior* posterior, int64_t index,
                                const char** name) {
  return call_from_c(
      __func__, [&] { dereference(name, "name") = get_estimate(posterior, index).name.c_str(); });
}

int artesian_get_estimate(const ArtesianPosterior* posterior, int64_t index,
                          ArtesianEstimate* estimate) {
  return call_from_c(__func__, [&] {
    const Estimate& source = get_estimate(posterior, index);
    dereference(estimate, "estimate") = {source.mean,  source.sd,   source.lower,    source.median,
                                         source.upper, source.mcse, source.ess_bulk, source.rhat};
  });
}

int artesian_get_draws(const ArtesianPosterior* posterior, double* draws, int64_t count) {
  return call_from_c(__func__, [&] {
    copy_to_host(dereference(posterior, "posterior").posterior.draws(), draws, count, "draws");
  });
}

int artesian_get_weights(const ArtesianPosterior* posterior, double* weights, int64_t count) {
  return call_from_c(__func__, [&] {
    copy_to_host(dereference(posterior, "posterior").posterior.weights(), weights, count,
                 "weights");
  });
}

int artesian_write_draws(const ArtesianPosterior* posterior, const char* path) {
  return call_from_c(__func__, [&] {
    write_csv(dereference(posterior, "posterior").posterior, get_path(path, "path"));
  });
}

int artesian_write_report(const ArtesianPosterior* posterior, const char* path,
                          const char* options) {
  return call_from_c(__func__, [&] {
    const ArtesianPosterior& source = dereference(posterior, "posterior");
    const std::filesystem::path file = get_path(path, "path");
    ReportOptions report;
    read_options(get_text(options, "options"), [&](OptionReader& read) {
      read("title", report.title);
      read("site", report.site);
      read("time", report.time);
      read("x", report.x);
      read("y", report.y);
    });
    const ErrorPolicies policies = source.policies.get_error_policies();
    source.policies.with_executor([&](const ExecutorRef& executor) {
      const auto predict = [&](const ForecastOptions& forecast) {
        return predict_calibrated_table(source.posterior, policies, forecast, executor);
      };
      const auto score = [&](const PointwiseOptions& pointwise) {
        return compute_pointwise(source.posterior, policies, pointwise, executor);
      };
      write_report(make_results(source.posterior, {}, predict, score), file, report);
    });
  });
}

int artesian_save_posterior(const ArtesianPosterior* posterior, const char* path) {
  return call_from_c(__func__, [&] {
    save_posterior(dereference(posterior, "posterior").posterior, get_path(path, "path"));
  });
}

int artesian_load_posterior(const ArtesianStudy* study, const char* path,
                            ArtesianPosterior** posterior) {
  return call_from_c(__func__, [&] {
    const ForecastPolicies& policies = dereference(study, "study").policies;
    ArtesianPosterior*& result = dereference(posterior, "posterior");
    result = new ArtesianPosterior{load_posterior(get_path(path, "path")), policies};
  });
}

int artesian_predict(const ArtesianPosterior* posterior, const char* options,
                     ArtesianForecast** forecast) {
  return call_from_c(__func__, [&] {
    const ArtesianPosterior& source = dereference(posterior, "posterior");
    ArtesianForecast*& result = dereference(forecast, "forecast");
    const ForecastOptions settings = parse_forecast_options(options);
    source.policies.with_executor([&](const ExecutorRef& executor) {
      result = new ArtesianForecast{predict_calibrated_table(
          source.posterior, source.policies.get_error_policies(), settings, executor)};
    });
  });
}

int artesian_predict_scenario(const ArtesianPosterior* posterior, const ArtesianStudy* scenario,
                              ArtesianModel model, void* user_data, const char* options,
                              ArtesianForecast** forecast) {
  return call_from_c(__func__, [&](const HostEnvironment& host) {
    const ArtesianPosterior& source = dereference(posterior, "posterior");
    const ArtesianStudy& study = dereference(scenario, "scenario");
    dereference(model, "model");
    ArtesianForecast*& result = dereference(forecast, "forecast");
    ForecastOptions settings = parse_forecast_options(options);
    settings.checkpoint = study.options.checkpoint;
    const int finest_level = study.get_level_count() - 1;
    const Scenario runs{make_host_model(model, user_data, finest_level, study.is_stochastic),
                        study.table.observations,
                        {}};
    host.invoke([&] {
      study.policies.with_executor([&](const ExecutorRef& executor) {
        result = new ArtesianForecast{predict_scenario(
            source.posterior, source.policies.get_error_policies(), runs, settings, executor)};
      });
    });
  });
}

void artesian_destroy_forecast(ArtesianForecast* forecast) { delete forecast; }

int artesian_get_forecast_size(const ArtesianForecast* forecast, int64_t* count) {
  return call_from_c(__func__, [&] {
    dereference(count, "count") = dereference(forecast, "forecast").forecast.size();
  });
}

int artesian_get_forecast_rows(const ArtesianForecast* forecast, int64_t* rows, int64_t count) {
  return call_from_c(__func__, [&] {
    copy_to_host(dereference(forecast, "forecast").forecast.rows(), rows, count, "rows");
  });
}

int artesian_get_forecast_mean(const ArtesianForecast* forecast, double* means, int64_t count) {
  return call_from_c(__func__, [&] {
    copy_to_host(dereference(forecast, "forecast").forecast.mean(), means, count, "means");
  });
}

int artesian_get_forecast_quantile(const ArtesianForecast* forecast, double probability,
                                   double* quantiles, int64_t count) {
  return call_from_c(__func__, [&] {
    copy_to_host(dereference(forecast, "forecast").forecast.quantile(probability), quantiles, count,
                 "quantiles");
  });
}

int artesian_get_scores(const ArtesianForecast* forecast, const char* options,
                        ArtesianScores* scores) {
  return call_from_c(__func__, [&] {
    ScoreOptions settings;
    read_options(get_text(options, "options"), [&](OptionReader& read) {
      read("group", settings.group);
      read("level", settings.level);
      read("fitted", settings.fitted);
    });
    const Scores source = dereference(forecast, "forecast").forecast.scores(settings);
    dereference(scores, "scores") = {source.count,    source.mean_error, source.rmse, source.nse,
                                     source.coverage, source.width,      source.crps};
  });
}

int artesian_write_forecast(const ArtesianForecast* forecast, const char* path) {
  return call_from_c(__func__, [&] {
    write_csv(dereference(forecast, "forecast").forecast, get_path(path, "path"));
  });
}
