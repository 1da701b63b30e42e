"""Reads DIRECTORY/posterior.nc and DIRECTORY/draws.npy, and writes what ArviZ makes of them."""
import csv
import sys
from pathlib import Path

import arviz as az
import numpy as np

directory = Path(sys.argv[1])
data = az.from_netcdf(directory / "posterior.nc")
draws = np.load(directory / "draws.npy")
summary = az.summary(data, round_to="none")
tail = az.ess(data, method="tail", prob=(0.05, 0.95))

with open(directory / "summary.csv", "w", newline="", encoding="utf-8") as file:
    out = csv.writer(file)
    out.writerow(["variable", "name", "mean", "sd", "rhat", "ess_bulk", "ess_tail"])
    for position, (variable, values) in enumerate(data.posterior.data_vars.items()):
        assert values.dims == ("chain", "draw")
        assert np.array_equal(values, draws[:, :, position])
        row = summary.loc[variable]
        out.writerow([variable, values.attrs["long_name"], row["mean"], row["sd"], row["r_hat"],
                      row["ess_bulk"], float(tail[variable])])

# Artesian's leave-one-out takes its thinned draws as independent.
loo = az.loo(data, reff=1)
assert abs(az.loo(data).elpd - loo.elpd) < 0.05
assert data.posterior_predictive["value"].shape == data.log_likelihood["value"].shape
with open(directory / "rows.csv", "w", newline="", encoding="utf-8") as file:
    out = csv.writer(file)
    out.writerow(["name", "observed", "loo", "mean"])
    out.writerows(zip(data.observed_data["observation"].values, data.observed_data["value"].values,
                      loo.elpd_i.values,
                      data.posterior_predictive["value"].mean(("chain", "draw")).values))
