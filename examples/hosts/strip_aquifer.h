#ifndef EXAMPLES_STRIP_AQUIFER_H
#define EXAMPLES_STRIP_AQUIFER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { DAY_COUNT = 60, FITTED_DAY_COUNT = 45 };

/* A strip aquifer that drains into a river, after ten days of rain. Gives the daily head at its far
 * end, or returns 1 if the explicit time steps are unstable. */
int simulate_strip(double conductivity, double specific_yield, double* heads);

/* Synthetic measurements: the heads at a conductivity of 12 and a specific yield of 0.15, with a
 * ripple for noise. */
void measure_strip(double sd, double* heads);

#ifdef __cplusplus
}
#endif

#endif
