"""Times celerite2 on the series of time_solver.cpp. Its Matern 3/2 is an approximation."""

import time
import timeit

import celerite2
import numpy as np
from celerite2 import terms

matern32 = terms.Matern32Term(sigma=1, rho=30, eps=1e-6)
kernels = {
    "matern12": terms.RealTerm(a=1, c=1 / 30),
    "matern32": matern32,
    "sum": matern32 + terms.RealTerm(a=0.25, c=1 / 400),
}
for name, kernel in kernels.items():
    for uneven in (0, 1):
        for points in (1_000, 10_000, 100_000, 1_000_000):
            i = np.arange(points, dtype=float)
            day = i + 0.4 * uneven * np.sin(i)
            value = np.sin(day / 20) + 0.3 * np.sin(2.4 * i)
            variance = (0.2 + 0.1 * uneven * np.cos(i)) ** 2
            gp = celerite2.GaussianProcess(kernel)

            def likelihood():
                gp.compute(day, diag=variance, check_sorted=False)
                return gp.log_likelihood(value)

            calls = 1_000_000 // points
            seconds = min(timeit.repeat(likelihood, timer=time.process_time, number=calls, repeat=3))
            print(
                f"{name}/points:{points}/uneven:{uneven} per_point={seconds * 1e3:.1f}ns"
                f" log-likelihood {likelihood():.6f}"
            )
