"""Figure 3b as a picture."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.papers.rsea.data import DataSet

_LINES = {"stopped": ("-o", "Algorithm 1"), "forced": ("--", "Every round kept")}


def uncertainty(runs: pd.DataFrame, sets: Mapping[str, DataSet], path: Path) -> None:
    """A panel a data set: the first layer's mean uncertainty after each round."""
    groups = runs.groupby("data", sort=False)
    figure = Figure((max(2.3 * len(groups), 4), 2.7), layout="constrained")
    panels = figure.subplots(1, len(groups), squeeze=False)[0]
    for axes, (key, own) in zip(panels, groups, strict=True):
        paper, plain = (own[own.variant == name] for name in ("rsea", "plain"))
        for name, (style, label) in _LINES.items():
            axes.plot(np.mean(paper[name].tolist(), 0), style, label=label, markersize=3)
        if len(plain):
            level = np.mean(plain["forced"].tolist(), 0)[0]
            axes.axhline(level, color="grey", linestyle=":", label="Trained unenhanced")
        axes.set_title(sets[key].title, size=10)
        axes.set(xlabel="Round", xticks=range(0, 10, 3), ylim=(0, 1.1 * axes.get_ylim()[1]))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Uncertainty")
    panels[0].legend(frameon=False, fontsize=9, loc="lower left")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
