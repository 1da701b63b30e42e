"""Prints the values that likelihood_test.cpp expects."""

import numpy as np
from scipy import special, stats

observed = np.array([0.0, 1.3, 2.2, 9.0])
simulated = np.array([0.4, 1.0, 3.1, 6.5])
print("heteroscedastic", stats.norm.logpdf(observed, simulated, 0.3 + 0.2 * simulated).sum())
print("student", stats.t.logpdf(observed, 3.5, simulated, 0.3).sum())
print("laplace", stats.laplace.logpdf(observed, simulated, 0.3 / np.sqrt(2)).sum())

# The usual, unscaled transform, in whose units the noise is smaller by centre ** (power - 1).
for power in (0, 0.3):
    y, f = observed + 0.5, simulated + 0.5
    sd = 0.3 * stats.gmean(y) ** (power - 1)
    density = stats.norm.logpdf(special.boxcox(y, power), special.boxcox(f, power), sd)
    print("box-cox", power, (density + (power - 1) * np.log(y)).sum())
