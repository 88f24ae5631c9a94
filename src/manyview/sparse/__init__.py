"""Index patterns, the two differentiable sparse products, and neighbour search."""

from manyview.sparse.neighbours import Index
from manyview.sparse.pattern import Pattern
from manyview.sparse.products import pair_dots, row_softmax, row_sums, scale_pairs, weighted_sum

__all__ = [
    "Index",
    "Pattern",
    "pair_dots",
    "row_softmax",
    "row_sums",
    "scale_pairs",
    "weighted_sum",
]
