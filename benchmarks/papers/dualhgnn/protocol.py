"""The paper's Table I: the data sets, and which rows train, validate and test."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import cases


@dataclass(frozen=True)
class DataSet:
    title: str
    label_counts: tuple[int, ...]
    n_validation: int


DATA = {
    "mnist": DataSet("MNIST", (500, 1000, 2000, 3000, 4000), 1000),
    "cifar10": DataSet("CIFAR-10 stand-in", (500, 1000, 2000, 3000, 4000), 1000),
    "scene15": DataSet("Scene15 stand-in", (250, 500, 750, 1000), 500),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a method may see. The test rows' labels are not here."""

    X: Any
    y: np.ndarray  # -1 outside `train` and `validation`
    train: np.ndarray
    validation: np.ndarray
    seed: int

    @property
    def training_labels(self) -> np.ndarray:
        """`y`, with -1 on the validation rows too."""
        y = self.y.copy()
        y[self.validation] = -1
        return y


load = cache(cases.load)


def draw(folder: Path, data: str, n_labels: int, seed: int) -> tuple[Problem, np.ndarray]:
    """A problem and its test rows. Within a seed, more labels add to the same training rows."""
    case = replace(load(folder, data), n_labels=n_labels)
    train, rest = case.split(seed)
    test, validation = np.split(rest, [-DATA[data].n_validation])
    y = case.y.copy()
    y[test] = -1
    return Problem(case.X, y, train, validation, seed), test
