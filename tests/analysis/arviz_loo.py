"""Prints the values that residuals_test.cpp expects of leave_one_out."""

import numpy as np
from arviz_stats.base import array_stats
from scipy import special, stats

draws = 400
mean = 0.5 * stats.norm.ppf((np.arange(draws) + 0.5) / draws)
for observed in (0.1, -1.5, 6.0):
    log_likelihood = stats.norm.logpdf(observed, mean)
    weights, k = array_stats.psislw(log_likelihood, r_eff=1.0, axis=-1)
    print(special.logsumexp(weights + log_likelihood), k)
