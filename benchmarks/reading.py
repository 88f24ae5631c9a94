"""Time reading a table, beside the library that does the parsing.

    python benchmarks/reading.py --megabytes 1000

Each line is one way to get the same thing: the file's cells, or a frame of its features.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from manyview.io import read_table

WIDTH = 50


def make(path: Path, megabytes: float) -> None:
    """An ID, a label that is mostly blank, a category and `WIDTH` numbers."""
    is_text, random = path.suffix == ".csv", np.random.default_rng(0)
    count = int(megabytes * 1e6 / (WIDTH * (9.4 if is_text else 8.3) + 15))
    table = pa.table(
        {
            "id": np.arange(count),
            "label": random.choice(["cat", "dog", ""], count, p=[0.01, 0.01, 0.98]),
            "site": random.choice(["north", "south"], count),
            **{f"x{i}": random.normal(size=count).round(6) for i in range(WIDTH)},
        }
    )
    (pyarrow.csv.write_csv if is_text else pyarrow.parquet.write_table)(table, path)


def timed(read: Callable[[], object], repeats: int) -> np.ndarray:
    """The least wall-clock and CPU seconds."""
    times = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        read()
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def features(path: Path) -> pd.DataFrame:
    return read_table(path).features("label")


def frame(read: Callable[[Path], pa.Table], path: Path) -> pd.DataFrame:
    return read(path).to_pandas()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    settings = parser.parse_args()
    print(f"{'seconds, wall and CPU':<26}{'manyview':>14}{'PyArrow':>14}{'ratio':>14}")
    for ending, read in [("csv", pyarrow.csv.read_csv), ("parquet", pyarrow.parquet.read_table)]:
        with tempfile.TemporaryDirectory() as folder:
            make(path := Path(folder, f"table.{ending}"), settings.megabytes)
            jobs = {"cells": (read_table, read), "features": (features, partial(frame, read))}
            for job, readers in jobs.items():
                ours, theirs = (timed(partial(one, path), settings.repeats) for one in readers)
                figures = "".join(f"{x:7.2f}" for x in [*ours, *theirs, *ours / theirs])
                print(f"{ending:<8}{path.stat().st_size / 1e6:5.0f} MB {job:<9}{figures}")


if __name__ == "__main__":
    main()
