/* A C simulator that Artesian calls back. It infers a conductivity and a specific yield.
 *
 *   c_host [DIRECTORY [CHECKPOINT_OPTIONS]]
 *
 * DIRECTORY gets the checkpoint, the draws and the report. */

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <artesian/c_api.h>

#include "strip_aquifer.h"

static void check(int status) {
  if (status >= 0) return;
  fprintf(stderr, "%s\n", artesian_get_last_error());
  _Exit(EXIT_FAILURE);
}

static int run_model(const double* theta, int64_t parameter_count, double* outputs,
                     int64_t output_count, int level, int worker, void* user_data) {
  (void)parameter_count, (void)output_count, (void)level, (void)worker, (void)user_data;
  return simulate_strip(theta[0], theta[1], outputs);
}

static int print_phase(const ArtesianProgress* progress, void* user_data) {
  ArtesianProgress* last = (ArtesianProgress*)user_data;
  if (strcmp(progress->phase, last->phase) != 0) fprintf(stderr, "%s\n", progress->phase);
  *last = *progress;
  return 0;
}

static ArtesianStudy* create_study(void) {
  const double conductivity_bounds[] = {0.1, 1e3};
  const double yield_bounds[] = {0.01, 0.4};
  double heads[DAY_COUNT];
  double sds[DAY_COUNT];
  double held_out[DAY_COUNT];
  ArtesianStudy* study = NULL;
  measure_strip(0.02, heads);
  for (int day = 0; day < DAY_COUNT; ++day) {
    sds[day] = 0.02;
    held_out[day] = day >= FITTED_DAY_COUNT;
  }
  check(artesian_create_study(&study));
  check(artesian_add_parameter(study, "conductivity", "LogUniform", conductivity_bounds, 2));
  check(artesian_add_parameter(study, "yield", "Uniform", yield_bounds, 2));
  check(artesian_set_observations(study, heads, DAY_COUNT));
  check(artesian_set_column(study, "sd", sds, DAY_COUNT));
  check(artesian_set_column(study, "held_out", held_out, DAY_COUNT));
  check(artesian_set_sampler(study, "DreamZs(stop.ess=1000)"));
  return study;
}

int main(int argc, char** argv) {
  const double truth[] = {12, 0.15};
  ArtesianProgress progress = {0, 0, 0, 0, 0, 0, ""};
  ArtesianPosterior* posterior = NULL;
  ArtesianForecast* forecast = NULL;
  ArtesianScores scores;
  const char* summary = NULL;
  double largest_error = 0;
#if defined(__GLIBC__) && defined(_GNU_SOURCE)
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); /* As many simulators do. */
#endif

  ArtesianStudy* study = create_study();
  check(artesian_set_observer(study, print_phase, &progress));
  if (argc > 1) check(artesian_set_checkpoint(study, argv[1], argc > 2 ? argv[2] : ""));
  check(artesian_calibrate(study, run_model, NULL, &posterior));

  check(artesian_get_summary_text(posterior, &summary));
  check(artesian_predict(posterior, "", &forecast));
  check(artesian_get_scores(forecast, "", &scores));
  for (int i = 0; i < 2; ++i) {
    ArtesianEstimate estimate;
    check(artesian_get_estimate(posterior, i, &estimate));
    largest_error = fmax(largest_error, fabs(estimate.mean - truth[i]) / estimate.sd);
  }
  printf("%s\nnew_runs: %ld\ncoverage: %.2f\nlargest_error_in_sds: %.2f\n", summary,
         (long)progress.evaluation_count, scores.coverage, largest_error);
  if (argc > 1) {
    char path[4096];
    snprintf(path, sizeof path, "%s/draws.csv", argv[1]);
    check(artesian_write_draws(posterior, path));
    snprintf(path, sizeof path, "%s/report.html", argv[1]);
    check(artesian_write_report(posterior, path, "title='Strip aquifer'"));
  }
  artesian_destroy_forecast(forecast);
  artesian_destroy_posterior(posterior);
  artesian_destroy_study(study);
  return EXIT_SUCCESS;
}
