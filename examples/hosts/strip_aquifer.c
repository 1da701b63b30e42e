#include <math.h>

#include "strip_aquifer.h"

enum { CELL_COUNT = 8, STEPS_PER_DAY = 10 };

int simulate_strip(double conductivity, double specific_yield, double* heads) {
  const double width = 25;
  const double thickness = 10;
  const double rain = 0.02;
  const double exchange =
      conductivity * thickness / (specific_yield * (width * width * STEPS_PER_DAY));
  double h[CELL_COUNT + 2] = {0};
  if (exchange > 0.5) return 1;
  for (int day = 0; day < DAY_COUNT; ++day) {
    const double recharge = day < 10 ? rain / (specific_yield * STEPS_PER_DAY) : 0;
    for (int step = 0; step < STEPS_PER_DAY; ++step) {
      double left = h[0];
      h[CELL_COUNT + 1] = h[CELL_COUNT];
      for (int i = 1; i <= CELL_COUNT; ++i) {
        const double centre = h[i];
        h[i] = centre + exchange * (left - 2 * centre + h[i + 1]) + recharge;
        left = centre;
      }
    }
    heads[day] = h[CELL_COUNT];
  }
  return 0;
}

void measure_strip(double sd, double* heads) {
  simulate_strip(12, 0.15, heads);
  for (int day = 1; day <= DAY_COUNT; ++day) heads[day - 1] += 1.4 * sd * sin(2.4 * day);
}
