"""Counts PyVBMC's evaluations on two problems of surrogate_accuracy, with its criteria.

Usage: python pyvbmc_runs.py cigar|lynx_hare SEED. Needs ARTESIAN_REFERENCE_DATA, and
PyVBMC 1.0.4 with NumPy below 2.3.
"""

import json
import os
import sys
import time

import numpy as np
from pyvbmc import VBMC
from scipy import stats


def make_cigar():
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(8, 8)))[0]
    sds = np.array([0.01] * 7 + [1.0])

    def log_density(x):
        x = x.ravel()
        return -0.5 * np.sum((rotation @ x / sds) ** 2) - 0.5 * x @ x

    truth = np.zeros(8), (1 + sds**-2) ** -0.5
    return log_density, -np.ones(8), np.ones(8), lambda draws: draws @ rotation.T, truth


def make_lynx_hare():
    """In the logarithms of all parameters, which are positive."""
    path = os.path.join(os.environ["ARTESIAN_REFERENCE_DATA"], "posteriordb/hudson_lynx_hare.json")
    with open(path) as file:
        data = json.load(file)
    observed = np.log([data["y_init"], *data["y"]])
    rate = stats.truncnorm(-2, np.inf, 1, 0.5)
    interaction = stats.truncnorm(-1, np.inf, 0.05, 0.05)
    population, noise = stats.lognorm(1, scale=10), stats.lognorm(1, scale=np.exp(-1))
    priors = [rate, interaction, rate, interaction, population, population, noise, noise]

    def log_density(logarithms):
        x = np.exp(logarithms.ravel())

        def slope(y):
            return np.array([x[0] - x[1] * np.exp(y[1]), x[3] * np.exp(y[0]) - x[2]])

        state, step, total = np.log(x[4:6]), 1 / 16, 0
        for row in observed:
            total += stats.norm.logpdf(row, state, x[6:]).sum()
            for _ in range(16):
                k1 = slope(state)
                k2 = slope(state + step / 2 * k1)
                k3 = slope(state + step / 2 * k2)
                state = state + step * (k1 + 2 * k2 + 2 * k3 + slope(state + step * k3)) / 6
        total += sum(prior.logpdf(value) for prior, value in zip(priors, x)) + logarithms.sum()
        return total if np.isfinite(total) else -1e6

    lower, upper = (np.log([prior.ppf(p) for prior in priors]) for p in (0.16, 0.84))
    means = [0.54686, 0.027747, 0.8001, 0.024086, 34.035, 5.9359, 0.24806, 0.25102]
    sds = [0.06305, 0.004155, 0.08937, 0.003528, 2.917, 0.5305, 0.04326, 0.04359]
    return log_density, lower, upper, np.exp, (np.array(means), np.array(sds))


def main(name, seed):
    make = {"cigar": make_cigar, "lynx_hare": make_lynx_hare}[name]
    log_density, lower, upper, transform, (means, sds) = make()
    np.random.seed(int(seed))
    unbounded = np.full(lower.size, np.inf)
    start = np.random.uniform(lower, upper)
    start_time = time.process_time()
    vbmc = VBMC(log_density, start, -unbounded, unbounded, lower, upper, {"display": "off"})
    posterior, results = vbmc.optimize()
    draws = transform(posterior.sample(20000)[0])
    errors, ratios = abs(draws.mean(0) - means) / sds, draws.std(0) / sds
    is_right = errors.max() <= 0.3 and ratios.min() >= 0.8 and ratios.max() <= 1.25
    print(
        f"{name}, seed {seed}: {results['func_count']} runs, converged {results['success_flag']}, "
        f"right {is_right}, largest error {errors.max():.2f} sd, sd ratios {ratios.min():.2f} to "
        f"{ratios.max():.2f}, {time.process_time() - start_time:.0f} CPU-seconds"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
