"""Prints ArviZ's diagnostics of the series in convergence_test.cpp, which holds the values."""
import arviz
import numpy as np


def series(chains, length, memory, offset, step):
    state, draws = 1, np.empty((chains, length))
    for chain in range(chains):
        x = 0.0
        for i in range(length):
            state = state * 48271 % 2147483647
            x = memory * x + state / 2147483647 - 0.5
            y = x * (1 + offset * chain) + offset * chain
            draws[chain, i] = np.floor(y / step) if step else np.exp(y)
    return draws


for case in [(4, 1000, 0.9, 0, 0), (4, 501, 0.5, 0.2, 0), (8, 200, -0.6, 0, 0), (4, 400, 0.7, 0, 0.3),
             (4, 60, 0.999, 0, 0), (5, 9, 0.1, 0, 0)]:
    x = series(*case)
    values = (arviz.rhat(x), arviz.ess(x, method="bulk"), arviz.ess(x, method="tail", prob=(0.05, 0.95)),
              arviz.mcse(x))
    print("{" + ", ".join(map(str, case)) + ", {" + ", ".join(f"{float(v):.12g}" for v in values) + "}},")
