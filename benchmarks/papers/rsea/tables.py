"""The runs as Markdown tables. A run is a row of the frame; ± is the deviation over repeats."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from benchmarks.papers import markdown
from benchmarks.papers.rsea.data import DataSet
from benchmarks.papers.rsea.evaluation import METRICS
from benchmarks.papers.rsea.published import TABLE_2
from benchmarks.papers.rsea.variants import VARIANTS

Sets = Mapping[str, DataSet]


def embeddings(runs: pd.DataFrame, sets: Sets) -> str:
    """Table 2: the mean over the splits, and in brackets the best of them."""
    rows = []
    for data, own in _by_data(runs, sets):
        block = _scores(own, "scores", "")
        if data.evened:
            block += _scores(own, "evened", ", even classes")
        if data.published in TABLE_2:
            figures = (f"({figure:.1f})" for figure in TABLE_2[data.published])
            block.append([f"Paper, on {data.published}", *figures])
        rows += [["" if n else data.title, *row] for n, row in enumerate(block)]
    return markdown.table(["Data", "Embedding", *METRICS], rows)


def by_variant(runs: pd.DataFrame, sets: Sets, figure: str) -> str:
    """One figure, with a row a model and a column a data set."""
    groups = list(_by_data(runs, sets))
    rows = [
        [
            VARIANTS[name].title,
            *(markdown.spread(own[figure][own.variant == name]) for _, own in groups),
        ]
        for name in runs.variant.unique()
    ]
    return markdown.table(
        [figure[0].upper() + figure[1:], *(data.title for data, _ in groups)], rows
    )


def ablations(runs: pd.DataFrame, sets: Sets) -> str:
    """Figure 3a and 3c: each variant's change from "rsea" with the same split and seed."""
    columns = {data.title: _changes(own) for data, own in _by_data(runs, sets)}
    rows = [
        [VARIANTS[name].title, *(cells.get(name, "–") for cells in columns.values())]
        for name in runs.variant.unique()
    ]
    return markdown.table([f"{METRICS[1]} / the model's own balanced accuracy", *columns], rows)


def inner_workings(runs: pd.DataFrame, sets: Sets) -> str:
    """Figure 3b in numbers, and how far Eq. 11 moves the views' weights."""
    rows = []
    for data, own in _by_data(runs[runs.variant == "rsea"], sets):
        before, after = np.mean(own["stopped"].tolist(), 0)[[0, -1]]
        shares = (markdown.spread(100 * own[name]) for name in ("enhanced", "leading weight"))
        rows.append([data.title, f"{before:.3f} to {after:.3f}", *shares])
    return markdown.table(
        ["First layer", "Uncertainty", "Nodes enhanced, %", "Leading view's weight, %"], rows
    )


def costs(runs: pd.DataFrame, sets: Sets) -> str:
    """Figure 4: the mean CPU time, and the highest peak of memory."""

    def cell(own: pd.DataFrame) -> str:
        return f"{own.seconds.mean():.1f} s, {own.gigabytes.max():.1f} GB" if len(own) else "–"

    groups = list(_by_data(runs, sets))
    rows = [
        [VARIANTS[name].title, *(cell(own[own.variant == name]) for _, own in groups)]
        for name in runs.variant.unique()
    ]
    return markdown.table(["Model", *(data.title for data, _ in groups)], rows)


def _scores(runs: pd.DataFrame, column: str, suffix: str) -> list[list[str]]:
    rows = []
    for name, own in runs.groupby("variant", sort=False):
        means, bests = (np.array([run[kind] for run in own[column]]).T for kind in ("mean", "best"))
        cells = (
            f"{markdown.spread(m)} ({b.mean():z.1f})" for m, b in zip(means, bests, strict=True)
        )
        rows.append([VARIANTS[name].title + suffix, *cells])
    return rows


def _changes(runs: pd.DataFrame) -> dict[str, str]:
    runs = runs.assign(svm=[scores["mean"][1] for scores in runs.scores])
    parts = [
        runs.pivot(index="seed", columns="variant", values=v) for v in ("svm", "balanced accuracy")
    ]
    return {
        name: " / ".join(
            markdown.spread(part[name])
            if name == "rsea"
            else markdown.spread(part[name] - part["rsea"], "+")
            for part in parts
        )
        for name in runs.variant.unique()
    }


def _by_data(runs: pd.DataFrame, sets: Sets) -> Iterator[tuple[DataSet, pd.DataFrame]]:
    return ((sets[key], own) for key, own in runs.groupby("data", sort=False))
