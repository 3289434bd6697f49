"""The tables that are timed, written once to a temporary folder."""

import atexit
import gzip
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from nnviz.data.samples import SAMPLES

# The first 42,000 MNIST training images, as a gzipped CSV with the label first.
DIGITS = Path(
    os.environ.get("NNVIZ_BENCH_DIGITS", Path(__file__).parents[2] / "shared/data/mnist42k.csv.gz")
)
FOLDER = Path(tempfile.mkdtemp(prefix="nnviz-bench-"))
atexit.register(shutil.rmtree, FOLDER)


def _digits(times=1):
    if DIGITS.exists():
        packed, copies = DIGITS.read_bytes(), times
    else:
        print(f"({DIGITS.name} is absent: the 2,000-digit sample is repeated in its place)")
        packed, copies = SAMPLES["digits"].content(), 21 * times
    header, rows = gzip.decompress(packed).split(b"\n", 1)
    return header + b"\n" + rows * copies


def _numbers(rows, columns, classes):
    values = np.random.default_rng(0).standard_normal((rows, columns))
    frame = pd.DataFrame(values.round(3)).add_prefix("x")
    frame["label"] = pd.qcut(values[:, :3].sum(axis=1), classes, labels=False)
    return frame


def _mixed(rows):
    random = np.random.default_rng(1)
    frame = _numbers(rows, 15, 5)
    frame.loc[random.random(rows) < 0.02, "x4"] = np.nan
    for size in 2, 3, 5, 12:
        frame[f"kind{size}"] = random.choice([f"type {i}" for i in range(size)], rows)
    return frame


TABLES = {
    "150 rows": SAMPLES["iris"].content,
    "digits": _digits,
    "digits × 10": lambda: _digits(10),
    "a million rows": lambda: _mixed(1_000_000).to_csv(index=False).encode(),
    "10,000 columns": lambda: _numbers(1_000, 10_000, 4).to_csv(index=False).encode(),
    "50 layers": lambda: _numbers(5_000, 20, 3).to_csv(index=False).encode(),
    "100 classes": lambda: _numbers(20_000, 30, 100).to_csv(index=False).encode(),
}
HIDDEN = {
    "150 rows": "64,32",
    "digits": "256,64",
    "a million rows": "64,32",
    "10,000 columns": "256,64",
    "50 layers": "64x50",
    "100 classes": "128,128",
}


@cache
def table_file(name):
    path = FOLDER / f"table{list(TABLES).index(name)}.csv"
    path.write_bytes(TABLES[name]())
    return path
