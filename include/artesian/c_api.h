#ifndef ARTESIAN_C_API_H
#define ARTESIAN_C_API_H

/** @file
 * The C interface, for C99 and any version of C++. Link `artesian::c`, and see docs/c_interface.md.
 *
 * A function returns a status, which is negative after an error. It then leaves its output
 * arguments unchanged. No pointer may be null but `user_data` and the argument of a `destroy`
 * function, and each `count` must be the exact length that is expected. Indices start at 0.
 * Text is UTF-8. A handle is for one thread at a time, and none depends on the lifetime of another.
 *
 * Policies and options are text that follows the C++ names, such as
 * `"DreamZs(chains=8, stop.ess=1000)"`. Empty text gives the defaults.
 */

#include <stdint.h>

#if defined(_WIN32) && defined(artesian_c_EXPORTS)
#define ARTESIAN_API __declspec(dllexport)
#elif defined(artesian_c_EXPORTS)
#define ARTESIAN_API __attribute__((visibility("default")))
#else
/** Marks the functions that the shared library exports. */
#define ARTESIAN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The results of all functions that return `int`. */
enum ArtesianStatus {
  ARTESIAN_OK = 0,                /**< Success. */
  ARTESIAN_FINISHED = 1,          /**< From `artesian_ask`: no run is left. */
  ARTESIAN_WAITING = 2,           /**< From `artesian_ask`: earlier runs must be told first. */
  ARTESIAN_ERROR = -1,            /**< Bad input, or a failure; see `artesian_get_last_error`. */
  ARTESIAN_INVALID_ARGUMENT = -2, /**< A null pointer, a wrong count or an index out of range. */
  ARTESIAN_OUT_OF_MEMORY = -3     /**< An allocation failed. */
};

/** Why sampling ended. */
enum ArtesianEnding {
  ARTESIAN_CONVERGED = 0, /**< The chains met their targets. */
  ARTESIAN_COMPLETE = 1,  /**< A sampler with a fixed amount of work completed it. */
  ARTESIAN_BUDGET = 2,    /**< The budget of evaluations was exhausted first. */
  ARTESIAN_STOPPED = 3    /**< The run was stopped, or is still in progress. */
};

/** The priors, observations, policies and settings of a calibration. */
typedef struct ArtesianStudy ArtesianStudy;
/** A calibration in progress, which the host drives by ask and tell. */
typedef struct ArtesianCalibration ArtesianCalibration;
/** Draws from a posterior, with the policies that forecasts need. */
typedef struct ArtesianPosterior ArtesianPosterior;
/** The posterior predictive distribution of some rows. */
typedef struct ArtesianForecast ArtesianForecast;

/** The state of a calibration. Statistics that are not yet known are NaN. */
typedef struct ArtesianProgress {
  double fraction_done;     /**< An estimate, which can fall as well as rise. */
  double max_rhat;          /**< The largest R-hat. */
  double min_ess;           /**< The smallest effective sample size. */
  double seconds;           /**< Since this process started the calibration. */
  int64_t evaluation_count; /**< In this process; with ask and tell, the runs that were told. */
  int64_t failure_count;    /**< Of those. */
  char phase[64];           /**< Such as "warm-up" or "sampling". */
} ArtesianProgress;

/** The sizes and the verdict of a posterior. */
typedef struct ArtesianSummary {
  int64_t chain_count;     /**< 1 for weighted draws. */
  int64_t draw_count;      /**< In each chain. */
  int64_t parameter_count; /**< The model's parameters, and then the hyperparameters. */
  int64_t run_count;       /**< Of the model, or of its finest level. */
  int64_t failure_count;   /**< Of those runs. */
  double max_rhat;         /**< The largest R-hat. */
  double min_ess;          /**< The smallest bulk effective sample size. */
  int ending;              /**< An `ArtesianEnding`. */
  int is_trustworthy;      /**< 0 if sampling ended early, or the summary has a warning. */
} ArtesianSummary;

/** The marginal posterior of one parameter. */
typedef struct ArtesianEstimate {
  double mean;   /**< The posterior mean. */
  double sd;     /**< The posterior standard deviation. */
  double lower;  /**< The 2.5 % quantile. */
  double median; /**< The 50 % quantile. */
  double upper;  /**< The 97.5 % quantile. */
  double mcse;   /**< The Monte Carlo standard error of the mean. */
  double ess;    /**< The bulk effective sample size. */
  double rhat;   /**< NaN for weighted draws. */
} ArtesianEstimate;

/** Metrics of a forecast against the held-out values. */
typedef struct ArtesianScores {
  int64_t count;     /**< The number of scored rows. */
  double mean_error; /**< Forecast minus observed. */
  double rmse;       /**< The root mean square error. */
  double nse;        /**< The Nash-Sutcliffe efficiency. */
  double coverage;   /**< The fraction inside the central interval. */
  double width;      /**< That interval's mean width. */
  double crps;       /**< The continuous ranked probability score. */
} ArtesianScores;

/** Runs the model at `theta`, and sets every output. Any result but 0 counts as a failed run.
 * `level` is 0 for the cheapest level. Calls with different `worker` can be concurrent. */
typedef int (*ArtesianModel)(const double* theta, int64_t parameter_count, double* outputs,
                             int64_t output_count, int level, int worker, void* user_data);

/** Is called after each round, on the calling thread. Any result but 0 stops the calibration. */
typedef int (*ArtesianObserver)(const ArtesianProgress* progress, void* user_data);

/** The message of this thread's last error. It is valid until the thread's next error. */
ARTESIAN_API const char* artesian_get_last_error(void);

/* ---- Priors ---- */

/** Creates an empty study, with the default policies and the seed 1. */
ARTESIAN_API int artesian_create_study(ArtesianStudy** study);

/** Frees a study. */
ARTESIAN_API void artesian_destroy_study(ArtesianStudy* study);

/** Appends a parameter. `distribution` is Uniform, LogUniform, Normal, LogNormal, Gamma or Beta
 * with two `arguments`, or Exponential or Fixed with one. Two more truncate it to a lower and an
 * upper bound. */
ARTESIAN_API int artesian_add_parameter(ArtesianStudy* study, const char* name,
                                        const char* distribution, const double* arguments,
                                        int64_t count);

/** Appends a Gaussian random field. `points` holds `dimension` coordinates for one point after
 * another. `options` are those of `FieldOptions`, and `truncate` or `pilot_points` to reduce it. */
ARTESIAN_API int artesian_add_field(ArtesianStudy* study, const char* name, const char* kernel,
                                    const char* options, const double* points, int64_t point_count,
                                    int64_t dimension);

/** Gives the field `name` at all its points, reduced or not, from the `theta` of a run. It may be
 * called concurrently, from a model. */
ARTESIAN_API int artesian_get_field_values(const ArtesianStudy* study, const char* name,
                                           const double* theta, int64_t parameter_count,
                                           double* values, int64_t point_count);

/** Gives the length of a model's `theta`. */
ARTESIAN_API int artesian_get_parameter_count(const ArtesianStudy* study, int64_t* count);

/* ---- Observations ---- */

/** Replaces the table by `count` rows with these values. A row whose value is NaN is only forecast.
 */
ARTESIAN_API int artesian_set_observations(ArtesianStudy* study, const double* values,
                                           int64_t count);

/** Replaces the table by that of a file. `options` are those of `TableOptions`. */
ARTESIAN_API int artesian_read_observations(ArtesianStudy* study, const char* path,
                                            const char* options);

/** Sets the column `sd`, `held_out` (0 or 1), `at_least`, `at_most`, `censoring` (-1 for below, 0,
 * or 1 for above) or `value`, or else a covariate. NaN is a missing number. */
ARTESIAN_API int artesian_set_column(ArtesianStudy* study, const char* name, const double* numbers,
                                     int64_t count);

/** Sets the column `name` or `group`, or else a label such as `site`. */
ARTESIAN_API int artesian_set_text_column(ArtesianStudy* study, const char* name,
                                          const char* const* texts, int64_t count);

/** Gives the number of rows, which is the length of a model's outputs. */
ARTESIAN_API int artesian_get_row_count(const ArtesianStudy* study, int64_t* count);

/** Gives the column `value` or `sd`, or a covariate. Dates are in days since 1970-01-01. */
ARTESIAN_API int artesian_get_column(const ArtesianStudy* study, const char* name, double* numbers,
                                     int64_t count);

/* ---- Policies and settings ---- */

/** Chooses DreamZs, Mlda, Smc, EnsembleSmoother, Linearised, Glue or MlGlue. */
ARTESIAN_API int artesian_set_sampler(ArtesianStudy* study, const char* sampler);

/** Chooses NoSurrogate, GpSurrogate or SvrSurrogate. */
ARTESIAN_API int artesian_set_surrogate(ArtesianStudy* study, const char* surrogate);

/** Adds a GP error model. `kernel` is a sum of products of kernels, and `options` are those of
 * `GpErrorOptions`. Call it once for each `group`. */
ARTESIAN_API int artesian_add_gp_error(ArtesianStudy* study, const char* kernel,
                                       const char* options);

/** Chooses the likelihood of all groups, or with `GroupLikelihoods(head=..., flow=...)` of each. */
ARTESIAN_API int artesian_set_likelihood(ArtesianStudy* study, const char* likelihood);

/** Declares the model: `costs`, the seconds of a run on each level, and `stochastic`. */
ARTESIAN_API int artesian_set_model_options(ArtesianStudy* study, const char* options);

/** Chooses Serial, `Threads(count)` or, on Linux, `Processes(count, time_limit=..., reuse=...)`. */
ARTESIAN_API int artesian_set_executor(ArtesianStudy* study, const char* executor);

/** Sets the seed, which fixes the draws. */
ARTESIAN_API int artesian_set_seed(ArtesianStudy* study, uint64_t seed);

/** Saves work in `directory`, and resumes from it. `options` are those of `CheckpointOptions`. */
ARTESIAN_API int artesian_set_checkpoint(ArtesianStudy* study, const char* directory,
                                         const char* options);

/** Sets the observer of `artesian_calibrate`. */
ARTESIAN_API int artesian_set_observer(ArtesianStudy* study, ArtesianObserver observer,
                                       void* user_data);

/* ---- Calibrating ---- */

/** Runs a whole calibration, in which Artesian calls `model`. */
ARTESIAN_API int artesian_calibrate(const ArtesianStudy* study, ArtesianModel model,
                                    void* user_data, ArtesianPosterior** posterior);

/** Begins a calibration that the host drives. It gives the same draws as `artesian_calibrate`. */
ARTESIAN_API int artesian_start(const ArtesianStudy* study, ArtesianCalibration** calibration);

/** Frees a calibration, and releases its checkpoint directory. */
ARTESIAN_API void artesian_destroy_calibration(ArtesianCalibration* calibration);

/** Gives a run that has not been asked for yet, if the result is `ARTESIAN_OK`. Several runs can be
 * pending, and may be told in any order. */
ARTESIAN_API int artesian_ask(ArtesianCalibration* calibration, int64_t* id, int* level,
                              double* theta, int64_t parameter_count);

/** Takes one output for each row. NaN or infinity fails the run. */
ARTESIAN_API int artesian_tell(ArtesianCalibration* calibration, int64_t id, const double* outputs,
                               int64_t output_count);

/** Counts a run as failed. */
ARTESIAN_API int artesian_tell_failure(ArtesianCalibration* calibration, int64_t id,
                                       const char* reason);

/** Gives the state as of the last completed round. */
ARTESIAN_API int artesian_get_progress(const ArtesianCalibration* calibration,
                                       ArtesianProgress* progress);

/** Gives the result so far. It has no draws before sampling begins. */
ARTESIAN_API int artesian_get_posterior(const ArtesianCalibration* calibration,
                                        ArtesianPosterior** posterior);

/* ---- The posterior ---- */

/** Frees a posterior. */
ARTESIAN_API void artesian_destroy_posterior(ArtesianPosterior* posterior);

/** Gives the sizes and the verdict. */
ARTESIAN_API int artesian_get_summary(const ArtesianPosterior* posterior, ArtesianSummary* summary);

/** Gives the summary as a table with its notes and warnings. The posterior owns the text. */
ARTESIAN_API int artesian_get_summary_text(const ArtesianPosterior* posterior, const char** text);

/** Gives the name of a parameter or hyperparameter. The posterior owns the text. */
ARTESIAN_API int artesian_get_parameter_name(const ArtesianPosterior* posterior, int64_t index,
                                             const char** name);

/** Gives the statistics of a parameter or hyperparameter. */
ARTESIAN_API int artesian_get_estimate(const ArtesianPosterior* posterior, int64_t index,
                                       ArtesianEstimate* estimate);

/** Gives the array `[chain_count][draw_count][parameter_count]`, in the parameters' own units. */
ARTESIAN_API int artesian_get_draws(const ArtesianPosterior* posterior, double* draws,
                                    int64_t count);

/** Gives the array `[chain_count][draw_count]`. The weights sum to one, and differ after GLUE. */
ARTESIAN_API int artesian_get_weights(const ArtesianPosterior* posterior, double* weights,
                                      int64_t count);

/** Writes equally weighted draws as CSV. */
ARTESIAN_API int artesian_write_draws(const ArtesianPosterior* posterior, const char* path);

/** Writes the HTML report. `options` are `title`, `site`, `time`, `x` and `y`. */
ARTESIAN_API int artesian_write_report(const ArtesianPosterior* posterior, const char* path,
                                       const char* options);

/** Saves a posterior, in the format of `save_posterior`. */
ARTESIAN_API int artesian_save_posterior(const ArtesianPosterior* posterior, const char* path);

/** Loads a posterior. `study` must have the error model and the likelihood that made it. */
ARTESIAN_API int artesian_load_posterior(const ArtesianStudy* study, const char* path,
                                         ArtesianPosterior** posterior);

/* ---- Forecasts ---- */

/** Forecasts the rows that were not fitted. `options` are those of `ForecastOptions`. */
ARTESIAN_API int artesian_predict(const ArtesianPosterior* posterior, const char* options,
                                  ArtesianForecast** forecast);

/** Forecasts with another model of the same parameters. `scenario` gives the table that it fills,
 * the executor and any checkpoint. */
ARTESIAN_API int artesian_predict_scenario(const ArtesianPosterior* posterior,
                                           const ArtesianStudy* scenario, ArtesianModel model,
                                           void* user_data, const char* options,
                                           ArtesianForecast** forecast);

/** Frees a forecast. */
ARTESIAN_API void artesian_destroy_forecast(ArtesianForecast* forecast);

/** Gives the number of forecast rows, which is the `count` of the next three functions. */
ARTESIAN_API int artesian_get_forecast_size(const ArtesianForecast* forecast, int64_t* count);

/** Gives their indices in the table. */
ARTESIAN_API int artesian_get_forecast_rows(const ArtesianForecast* forecast, int64_t* rows,
                                            int64_t count);

/** Gives their means, with the structural error corrected. */
ARTESIAN_API int artesian_get_forecast_mean(const ArtesianForecast* forecast, double* means,
                                            int64_t count);

/** Gives their quantiles at `probability`. */
ARTESIAN_API int artesian_get_forecast_quantile(const ArtesianForecast* forecast,
                                                double probability, double* quantiles,
                                                int64_t count);

/** Scores the held-out rows. `options` are those of `ScoreOptions`. */
ARTESIAN_API int artesian_get_scores(const ArtesianForecast* forecast, const char* options,
                                     ArtesianScores* scores);

/** Writes the means, the 95 % intervals and the variance decomposition as CSV. */
ARTESIAN_API int artesian_write_forecast(const ArtesianForecast* forecast, const char* path);

#ifdef __cplusplus
}
#endif

#endif
