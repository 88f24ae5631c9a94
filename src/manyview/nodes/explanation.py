"""Why a row got its answer."""

from typing import NamedTuple

import numpy as np
import torch

from manyview.arrays import Array, Sparse
from manyview.evidence import Opinions
from manyview.nodes.links import covering
from manyview.sources.protocol import array
from manyview.sources.walk import Walk

_LISTED = 5


class Explanation(NamedTuple):
    labelled: Array  # the rows of its class whose labels reach it most, the strongest first
    influence: Array  # their shares of all that reaches it from any label
    views: dict[str, float]  # each view's share of the weighted belief in its class


def explain(row: int, answer: int, codes: Array, walk: Walk, opinions: Opinions) -> Explanation:
    """Influence is how often a random walk over the learned hypergraph, from `row`, is there."""
    start = torch.zeros(1, len(codes), 1)
    start[0, row] = 1
    visits = array(walk.spread(start, 0.95).flatten().clamp_min(0) * walk.degree) * (codes >= 0)
    visits[row] = 0
    sources = np.flatnonzero((codes == answer) & (visits > 1e-9))
    strongest = sources[np.argsort(-visits[sources], kind="stable")[:_LISTED]]
    shares = opinions.weight[row] * (opinions.belief[row, :, answer] + 1e-9)
    views = dict(zip(opinions.view_names, (shares / (shares.sum() or 1)).tolist(), strict=True))
    return Explanation(strongest, visits[strongest] / (visits.sum() or 1), views)


def walk_over(hypergraph: Sparse) -> Walk:
    return Walk.on_hypergraph(covering(hypergraph), torch.device("cpu"))
