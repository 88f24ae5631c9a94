"""The data sets, and which of their labels a model may see."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import cases
from benchmarks.cases import Case
from manyview.estimator.task import assign_folds
from manyview.io.graphs.task import GraphRequest, read_graph_task

TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class DataSet:
    key: str  # in the ledger
    title: str
    load: Callable[[int], tuple[Case, np.ndarray]]  # from a seed: the data and each one's part
    published: str  # the paper's name for it, or for the set that it stands in for
    repeats: int = 10
    costly: bool = False  # only `--full` runs more than "rsea" and noise on it
    evened: bool = False  # also scored on a test set with classes of one size


def standard(folder: Path) -> dict[str, DataSet]:
    def drawn(name: str) -> Callable[[int], tuple[Case, np.ndarray]]:
        return partial(_drawn, folder, name)

    sets = [
        DataSet("proteins", "PROTEINS", drawn("proteins-2view"), "PROTEINS"),
        DataSet("acm", "ACM", partial(_acm, folder), "ACM", 3),
        DataSet(
            "molhiv", "molhiv", partial(_molhiv, folder), "ogbg-molhiv", 3, costly=True, evened=True
        ),
        DataSet("brains", "Brains (stand-in)", drawn("brains"), "HIV"),
        DataSet("bikes", "Bikes (stand-in)", drawn("bikes"), "BikeDC"),
    ]
    return {data.key: data for data in sets}


def from_files(request: GraphRequest) -> DataSet:
    """Any graphs that `manyview classify` reads. Those without a label are left out."""
    name = request.graphs.path.stem
    key = f"{name}-{zlib.crc32(repr(request).encode()):08x}"
    return DataSet(key, name, partial(_read, request), name)


def draw_parts(y: np.ndarray, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """40% of each class to train on and 60% to test, with each group on one side."""
    folds = assign_folds(y, np.arange(len(y)) if groups is None else groups, 5, seed)
    return np.where(np.isin(folds, (0, 2)), TRAIN, TEST)


def _drawn(folder: Path, name: str, seed: int) -> tuple[Case, np.ndarray]:
    case = cases.load(folder, name)
    return case, draw_parts(case.y, seed)


def _acm(folder: Path, seed: int) -> tuple[Case, np.ndarray]:
    return cases.load_acm(folder)


def _molhiv(folder: Path, seed: int) -> tuple[Case, np.ndarray]:
    return cases.load_molhiv(folder, ("bonds", "copy"))


def _read(request: GraphRequest, seed: int) -> tuple[Case, np.ndarray]:
    task = read_graph_task(request)
    codes, groups = pd.factorize(task.cohort.labels, sort=True)[0], task.cohort.groups
    known = codes >= 0
    groups = None if groups is None else pd.factorize(groups[known])[0]
    case = Case(task.source.readable_graphs()[known], codes[known])
    return case, draw_parts(case.y, seed, groups)
