"""Which views, nodes and edges carried the answer, and how their ranks vary over the folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from manyview.arrays import Array
from manyview.store import record

_MOST_EDGES = 1000


@record("importance")
@dataclass(frozen=True, eq=False)
class Importance:
    """Three frames, the most important first. Importances are shares of their kind's total."""

    tables: dict[str, dict[str, Array]]

    @classmethod
    def of(
        cls, views: dict[str, Array], slopes: dict[str, dict[str, Array]], node_names: list[str]
    ) -> "Importance":
        """Every array has a first axis of copies, the last of which saw all labels.

        `views` holds each view's reliability. `slopes` holds, by view, the size of the linear
        sources' weights on "edges" and on "strengths".
        """
        n, names = len(node_names), np.array(node_names, str)
        pairs, known = np.triu_indices(n, 1), np.array(list(slopes), str)
        edges, nodes = [np.zeros((len(next(iter(views.values()))), 0))] * 2
        for view, by_kind in slopes.items():
            on_edges = _shares(by_kind["edges"])
            on_nodes = _shares(by_kind["strengths"][:, : 3 * n].reshape(len(on_edges), 3, n).sum(1))
            for end in pairs:
                on_nodes += np.stack([np.bincount(end, copy, n) for copy in on_edges]) / 2
            trust = np.square(views[view])[:, None]
            edges, nodes = np.c_[edges, trust * on_edges], np.c_[nodes, trust * on_nodes]
        source, target = (np.tile(names[end], len(known)) for end in pairs)
        return cls(
            {
                "views": _table(np.square(np.stack([*views.values()], 1)), view=np.array([*views])),
                "nodes": _table(nodes, view=known.repeat(n), node=np.tile(names, len(known))),
                "edges": _table(
                    edges, view=known.repeat(len(pairs[0])), source=source, target=target
                ),
            }
        )

    @property
    def views(self) -> Any:
        return pd.DataFrame(self.tables["views"])

    @property
    def nodes(self) -> Any:
        """Empty unless the graphs share their nodes."""
        return pd.DataFrame(self.tables["nodes"])

    @property
    def edges(self) -> Any:
        """The first thousand; empty unless the graphs share their nodes."""
        return pd.DataFrame(self.tables["edges"])


def _shares(values: Array) -> Array:
    shares: Array = values / np.maximum(values.sum(1, keepdims=True), 1e-30)
    return shares


def _table(values: Array, **names: Array) -> dict[str, Array]:
    top = np.argsort(-values[-1], kind="stable")[: _MOST_EDGES if "source" in names else None]
    best, worst = (
        rankdata(-values[:-1], ties, axis=1)[:, top].astype(int) for ties in ("min", "max")
    )
    return {name: column[top] for name, column in names.items()} | {
        "importance": _shares(values)[-1, top],
        "best_rank": best.min(0),
        "worst_rank": worst.max(0),
    }
