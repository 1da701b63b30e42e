"""The evidence of the 10-d Rosenbrock by nautilus, beside evidence_accuracy.

Usage: nautilus_runs.py SEED_COUNT [LIVE_POINTS]
"""

import sys
import time

import numpy as np
from nautilus import Sampler
from scipy.stats import norm


def compute_log_pair(a, b):
    return -10 * (a * a - b) ** 2 - (a - 1) ** 2


def integrate_log_evidence():
    a, b = np.meshgrid(np.linspace(-4, 5, 1001), np.linspace(-3, 22, 1001))
    density = np.exp(compute_log_pair(a, b)) * norm.pdf(a, scale=3) * norm.pdf(b, scale=3)
    return 5 * np.log(density.sum() * 0.009 * 0.025)


options = {"n_live": int(sys.argv[2])} if len(sys.argv) > 2 else {}
for seed in range(1, int(sys.argv[1]) + 1):
    start = time.process_time()
    sampler = Sampler(
        lambda unit: norm.ppf(unit, scale=3),
        lambda x: compute_log_pair(x[:, 0::2], x[:, 1::2]).sum(axis=1),
        n_dim=10, vectorized=True, seed=seed, **options)
    sampler.run()
    print(f"seed {seed}: error {sampler.log_z - integrate_log_evidence():.3f}, {sampler.n_like} runs, "
          f"ESS {sampler.n_eff:.0f}, {time.process_time() - start:.0f} CPU-s", flush=True)
