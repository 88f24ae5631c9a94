"""What is run for each table and figure, and how one run is scored."""

import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.papers.dualhgnn.baselines import BASELINES, Geometry
from benchmarks.papers.dualhgnn.protocol import DATA, Problem, draw, load
from benchmarks.papers.ledger import Ledger
from manyview import NodeClassifier
from manyview.nn import DualHGNNSettings

WHOLE, AUTO = "dualhgnn", "auto"
NO_STRUCTURE, NO_DENSITY = "no structure learning", "no density"
VIEW_KINDS = {"cosine": ("cosine",), "inner": ("inner",), "both": ("cosine", "inner")}
VIEW_COUNTS = range(1, 9)
LABEL_WEIGHTS = tuple(step / 10 for step in range(1, 21))


def with_views(kind: str, count: int) -> str:
    return WHOLE if (kind, count) == ("both", 2) else f"views {kind} {count}"


def with_label_weight(weight: float) -> str:
    return WHOLE if weight == DualHGNNSettings().label_weight else f"lambda {weight}"


VARIANTS = {
    NO_STRUCTURE: DualHGNNSettings(similarities=()),
    NO_DENSITY: DualHGNNSettings(density_threshold=None),
    **{
        with_views(kind, count): DualHGNNSettings(similarities=(cycle * count)[:count])
        for (kind, cycle), count in product(VIEW_KINDS.items(), VIEW_COUNTS)
    },
    **{with_label_weight(w): DualHGNNSettings(label_weight=w) for w in LABEL_WEIGHTS},
    WHOLE: DualHGNNSettings(),
}


class Cell(NamedTuple):
    """One figure of a table: a mean over seeds."""

    data: str
    labels: int
    method: str


def _compared(names: Iterable[str], methods: Iterable[str], full: bool) -> list[Cell]:
    """Short of the `full` grid, a stand-in gets only its fewest and its most labels."""
    return [
        Cell(data, labels, method)
        for data, method in product(names, methods)
        for labels in DATA[data].label_counts
        if full or data == "mnist" or labels not in DATA[data].label_counts[1:-1]
    ]


def _view_grid(full: bool) -> list[tuple[str, int]]:
    grid = product(VIEW_KINDS, VIEW_COUNTS if full else (1, 2, 8))
    return [(kind, count) for kind, count in grid if count >= len(VIEW_KINDS[kind])]


def _figure_4(full: bool) -> list[Cell]:
    return [
        Cell("scene15", labels, with_views(*views))
        for labels in ((500, 1000) if full else (1000,))
        for views in _view_grid(full)
    ]


def _figure_5(full: bool) -> list[Cell]:
    return [
        Cell(data, labels, with_label_weight(weight))
        for data, labels in (("scene15", 750), ("mnist", 1000))
        for weight in (LABEL_WEIGHTS if full else (0.1, 1.0, 2.0))
    ]


# By name: the cells, given whether the paper's full grid is wanted.
EXPERIMENTS: dict[str, Callable[[bool], list[Cell]]] = {
    "table2": partial(_compared, DATA, (WHOLE, AUTO, *BASELINES)),
    "figure2": partial(_compared, ("scene15", "mnist"), (WHOLE, NO_STRUCTURE)),
    "figure3": partial(_compared, ("scene15", "cifar10"), (WHOLE, NO_DENSITY)),
    "figure4": _figure_4,
    "figure5": _figure_5,
}


@cache
def _geometry(folder: Path, data: str) -> Geometry:
    return Geometry(load(folder, data).X)


def _classify(method: str, problem: Problem) -> np.ndarray:
    """manyview's answers. The default never sees the validation labels."""
    if method == AUTO:
        model = NodeClassifier(random_state=problem.seed).fit(problem.X, problem.training_labels)
    else:
        model = NodeClassifier("dualhgnn", settings=VARIANTS[method], random_state=problem.seed)
        held = np.isin(np.arange(len(problem.y)), problem.validation)
        model.fit(problem.X, problem.y, validation=held)
    return model.classes_[model.label_distributions_.argmax(1)]


def measure(folder: Path, cell: Cell, seed: int) -> dict[str, float]:
    """Percent right on the test and validation rows, and processor seconds."""
    problem, test = draw(folder, cell.data, cell.labels, seed)
    start = time.process_time()
    if cell.method in BASELINES:
        answers = BASELINES[cell.method](problem, _geometry(folder, cell.data))
    else:
        answers = _classify(cell.method, problem)
    right = answers == load(folder, cell.data).y
    return {
        "test": 100 * right[test].mean(),
        "validation": 100 * right[problem.validation].mean(),
        "seconds": time.process_time() - start,
    }


def collect(folder: Path, cells: Iterable[Cell], repeats: int, ledger: Ledger) -> pd.DataFrame:
    """One row a cell and seed. A seed gives all methods the same rows."""
    return pd.DataFrame(
        ledger.result(partial(measure, folder, cell, seed), **cell._asdict(), seed=seed)
        for cell, seed in product(cells, range(repeats))
    )
