"""Seconds for each thing that a user calls, in Python and as a command, on simulated data.

python -m benchmarks.interfaces rows 300 10000
python -m benchmarks.interfaces brains 60
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import scale
from manyview import GraphClassifier, NodeClassifier, load
from manyview.io import read_graphs, read_table

Steps = Iterator[tuple[str, Callable[[], Any]]]

_MOST_IN_EXCEL = 10_000


def command(line: str) -> tuple[str, Callable[[], Any]]:
    """Each prints its peak memory, which is never less than this process's so far."""

    def run() -> None:
        words = [sys.executable, "-m", "manyview", *line.split()]
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise SystemExit(f"Failed: {line}")
        print(f"{usage.ru_maxrss * 1024 / 1e9:.1f} GB", end="")

    return f"manyview {line}", run


def in_python(model: Any, X: Any, y: np.ndarray) -> Steps:
    yield "fit", partial(model.fit, X, y)
    for name in ("predict", "transform", "opinions", "predict_set"):
        yield name, partial(getattr(model, name), X)
    yield "predict one", partial(model.predict, X[:1])
    yield "suggest", model.suggest
    yield "report", lambda: model.report().html
    yield "save", partial(model.save, "python.model")
    yield "load", partial(load, "python.model")


def rows(count: int) -> Steps:
    X, y = scale.rows(count, 10, np.random.default_rng(1))
    y = np.where(np.arange(count) < min(count // 5, 1000), y, np.nan)
    table = pd.DataFrame(X).add_prefix("x").assign(label=pd.array(y, "Int64"))
    table.to_parquet("rows.parquet")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), "rows.csv")
    np.save("rows.npy", X)
    if count <= _MOST_IN_EXCEL:
        table.to_excel("rows.xlsx", index=False)
    yield command("inspect rows.csv")
    yield command("label rows.csv --target label --out out.csv")
    yield command("label rows.parquet --target label --out out.parquet --model m --report r.html")
    yield command("predict m rows.csv --out out.csv")
    yield command("predict m rows.parquet --out out.parquet")
    yield command("embed m rows.parquet --out out.parquet")
    yield from in_python(NodeClassifier(random_state=0), X, y)
    for path in sorted(Path().glob("rows.*")):
        yield f"read {path}", lambda path=path: read_table(path).features()


def brains(count: int) -> Steps:
    graphs, y = scale.brains(count, 2, np.random.default_rng(1), regions=100)
    y = np.where(np.arange(count) % 5, y, np.nan)
    for name, view in graphs.views.items():
        Path("study", name).mkdir(parents=True)
        for subject, matrix in enumerate(view.values):
            np.savetxt(f"study/{name}/s{subject}.csv", matrix, "%.5f", ",")
    subjects = {"id": [f"s{subject}" for subject in range(count)], "label": pd.array(y, "Int64")}
    pd.DataFrame(subjects).to_csv("study/labels.csv", index=False)
    yield command("classify study --target label --out out.csv --model m --report r.html")
    yield command("predict m study --out out.csv")
    yield command("embed m study --out out.csv")
    yield from in_python(GraphClassifier(random_state=0), graphs, y)
    yield "read study", partial(read_graphs, "study")


def molecules(count: int) -> Steps:
    graphs, y = scale.molecules(count, 2, np.random.default_rng(1))
    yield from in_python(
        GraphClassifier(random_state=0), graphs, np.where(np.arange(count) % 5, y, np.nan)
    )


def main() -> None:
    cases = {case.__name__: case for case in (rows, brains, molecules)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("counts", nargs="+", type=int)
    args = parser.parse_args()
    for count in args.counts:
        print(f"{count:,} {args.case}")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, step in cases[args.case](count):
                start = time.perf_counter()
                step()
                print(f"\t{time.perf_counter() - start:8.3f}  {name}", flush=True)


if __name__ == "__main__":
    main()
