"""Runs as Markdown tables: the mean ± the standard deviation over seeds, in percent."""

from functools import partial

import pandas as pd

from benchmarks.papers import markdown
from benchmarks.papers.dualhgnn import published
from benchmarks.papers.dualhgnn.experiments import AUTO, WHOLE
from benchmarks.papers.dualhgnn.protocol import DATA

_spread = partial(markdown.spread, digits=2)


def accuracy(runs: pd.DataFrame) -> str:
    """Table II, one table a data set. A baseline's published figure follows ours in brackets."""
    return "\n\n".join(_accuracy(data, part) for data, part in runs.groupby("data", sort=False))


def _accuracy(data: str, runs: pd.DataFrame) -> str:
    counts = sorted(set(runs.labels))
    columns = [published.figures(data, labels) for labels in counts]
    best = [max(column, key=column.get) for column in columns]
    rows = [
        ["Paper: DualHGNN", *(f"{column['DualHGNN']:.2f}" for column in columns)],
        ["Paper: best", *(f"{c[name]:.2f} {name}" for c, name in zip(columns, best, strict=True))],
    ]
    for method, its in runs.groupby("method", sort=False):
        cells = [
            _spread(its.test[its.labels == labels])
            + (f" ({column[method]:.2f})" if method in column else "")
            for labels, column in zip(counts, columns, strict=True)
        ]
        rows.append([f'`"{method}"`' if method in (WHOLE, AUTO) else method, *cells])
    return markdown.table([DATA[data].title, *(f"{labels:,} labels" for labels in counts)], rows)


def paired(runs: pd.DataFrame) -> pd.DataFrame:
    """`runs`, with each one's `change` from the whole model on the same rows and seed."""
    key = ["data", "labels", "seed"]
    whole = runs[runs.method == WHOLE].set_index(key).test.rename("whole")
    runs = runs.join(whole, on=key)
    return runs.assign(change=runs.test - runs.whole)


def changes(runs: pd.DataFrame) -> str:
    """Figures 2 to 5: each variant beside the whole model."""
    runs = paired(runs)
    variants = runs[runs.method != WHOLE].groupby(["data", "labels", "method"], sort=False)
    return markdown.table(
        ["Data", "Labels", "Variant", "Whole model", "The variant", "Paired change"],
        (
            [
                *(DATA[data].title, f"{labels:,}", method),
                *(_spread(its.whole), _spread(its.test), _spread(its.change, "+")),
            ]
            for (data, labels, method), its in variants
        ),
    )
