"""Figures 2 to 5: mean test accuracy, with the standard deviation over seeds."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.papers.dualhgnn.experiments import VARIANTS, VIEW_KINDS, WHOLE
from benchmarks.papers.dualhgnn.protocol import DATA


def _panels(runs: pd.DataFrame, axis: str) -> Figure:
    """`runs` also has the columns `panel`, `line` and `x`."""
    count = runs.panel.nunique()
    figure = Figure(figsize=(3.8 * count, 2.6), dpi=90, layout="constrained")
    panels = figure.subplots(1, count, squeeze=False)[0]
    for axes, (title, part) in zip(panels, runs.groupby("panel", sort=False), strict=True):
        for line, its in part.groupby("line", sort=False):
            scores = its.groupby("x").test.agg(["mean", "std"])
            axes.errorbar(
                scores.index, scores["mean"], scores["std"], fmt="o-", capsize=3, label=line
            )
        axes.set(title=title, xlabel=axis, xticks=sorted(set(part.x))[:: 1 + part.x.nunique() // 9])
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Accuracy, %")
    if runs.line.nunique() > 1:
        panels[0].legend(frameon=False)
    return figure


def _titles(runs: pd.DataFrame) -> list[str]:
    return [f"{DATA[run.data].title}, {run.labels:,} labels" for run in runs.itertuples()]


def ablation(runs: pd.DataFrame) -> Figure:
    titles = [DATA[data].title for data in runs.data]
    lines = runs.method.replace(WHOLE, "whole model")
    return _panels(runs.assign(panel=titles, line=lines, x=runs.labels), "Labels")


def views(runs: pd.DataFrame) -> Figure:
    kinds = {frozenset(cycle): kind for kind, cycle in VIEW_KINDS.items()}
    used = [VARIANTS[method].similarities for method in runs.method]
    lines = [kinds[frozenset(similarities)] for similarities in used]
    return _panels(runs.assign(panel=_titles(runs), line=lines, x=list(map(len, used))), "Views")


def label_weight(runs: pd.DataFrame) -> Figure:
    weights = [VARIANTS[method].label_weight for method in runs.method]
    return _panels(runs.assign(panel=_titles(runs), line=WHOLE, x=weights), "λ")


PLOTS: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "figure2": ablation,
    "figure3": ablation,
    "figure4": views,
    "figure5": label_weight,
}
