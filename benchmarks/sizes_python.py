"""CPU seconds of ArviZ and pandas for the rows of `sizes` that they can do."""

import os
import tempfile
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import arviz
import numpy as np
import pandas as pd


def report(name, work):
    start = time.process_time()
    work()
    print(f"{name}: {time.process_time() - start:.3f} s", flush=True)


random = np.random.default_rng(1)
draws = random.uniform(-1, 1, (8, 125_000, 10))
chains = arviz.from_dict({"posterior": {"p": draws}})
report("summary/1000000", lambda: arviz.summary(chains))

log_likelihood = -0.5 * random.normal(size=(8, 125, 8000)) ** 2
scored = arviz.from_dict({"posterior": {"p": draws[:, :125]}, "log_likelihood": {"y": log_likelihood}})
report("leave_one_out/10000", lambda: arviz.loo(scored))

with tempfile.TemporaryDirectory() as directory:
    path = os.path.join(directory, "table.csv")
    report("write_draws/1000000", lambda: pd.DataFrame(draws.reshape(-1, 10)).to_csv(path))

    rows = np.arange(100_000)
    value, x, y = random.uniform(size=(3, rows.size))
    names = [f"row_{i}" for i in rows]
    table = {"name": names, "value": value, "sd": 0.1, "group": "head", "time": rows, "x": x, "y": y}
    pd.DataFrame(table).to_csv(path, index=False, float_format="%.10g")
    report("read_observations/100000", lambda: pd.read_csv(path))
