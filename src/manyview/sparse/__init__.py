"""Index patterns, the two differentiable sparse products, and neighbour search."""

from manyview.sparse.neighbours import nearest
from manyview.sparse.pattern import Pattern
from manyview.sparse.products import pair_dots, row_softmax, row_sums, scale_pairs, weighted_sum

__all__ = [
    "Pattern",
    "nearest",
    "pair_dots",
    "row_softmax",
    "row_sums",
    "scale_pairs",
    "weighted_sum",
]
