"""Counts of each graph's rooted subtrees (Weisfeiler-Lehman), like a molecule's fingerprint."""

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array, Sparse
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.storage import EdgeList, owners

COLUMNS = 2**24  # subtrees are hashed into these; saved models depend on the hash


def subtree_counts(graphs: GraphSet, view: EdgeList, flags: Array, depth: int) -> list[Sparse]:
    """Graphs by hashed subtrees, for each depth from 0.

    A node's kind is its categories and its number columns at `flags`; with neither, its degree.
    Several categories make kinds so fine that few subtrees repeat, so subtrees by the first
    alone, a molecule's element, are counted too.
    """
    source, target = view.numbered(graphs.node_ptr)
    owner = owners(graphs.node_ptr)
    kinds = np.c_[graphs.nodes.codes, graphs.nodes.numbers[:, flags] > 0]
    if not kinds.shape[1]:
        kinds = np.bincount(source, minlength=len(owner))[:, None]
    colours = [_hash_rows(kinds)] + [_hash_rows(kinds[:, :1])] * (graphs.nodes.widths[1] > 1)
    edge = _hash_rows(np.c_[view.features.codes, view.weight < 0])
    real = view.present[owner].astype(np.float32)
    counts = [sp.csr_array((len(graphs), COLUMNS), dtype=np.float32)] * (depth + 1)
    for colour in colours:
        for level in range(depth + 1):
            column = (colour % np.uint64(COLUMNS)).astype(np.int64)
            counts[level] = counts[level] + sp.csr_array((real, (owner, column)), counts[0].shape)
            around = colour * np.uint64(31)
            np.add.at(around, source, _mix(colour[target] + edge))
            colour = _mix(around)
    return counts


def among(counts: Sparse, columns: Array) -> Sparse:
    """`counts[:, columns]` for sorted columns, without SciPy's table of all `COLUMNS`."""
    at = np.searchsorted(columns, counts.indices)
    kept = np.r_[columns, -1][at] == counts.indices
    starts = np.r_[0, kept.cumsum()][counts.indptr]
    parts = counts.data[kept], at[kept].astype(np.int32), starts.astype(np.int32)
    return sp.csr_array(parts, (counts.shape[0], len(columns)))


def as_sets(counts: Sparse, width: int = 2**18) -> Sparse:
    """A count of c as c ones in hashed columns, so that shared ones add up to the lesser count."""
    repeats = counts.data.astype(np.int64)
    offsets = np.r_[0, np.cumsum(repeats)]
    turn = np.arange(offsets[-1]) - np.repeat(offsets[:-1], repeats)
    column = _hash_rows(np.c_[np.repeat(counts.indices, repeats), turn]) % np.uint64(width)
    ones = np.ones(len(column), np.float32)
    sets = sp.csr_array(
        (ones, column.astype(np.int32), offsets[counts.indptr].astype(np.int32)),
        (counts.shape[0], width),
    )
    sets.sum_duplicates()
    return sets.sign()


def _hash_rows(table: Array) -> Array:
    hashes = np.zeros(len(table), np.uint64)
    for column in table.T:
        hashes = _mix(hashes * np.uint64(31) + column.astype(np.uint64))
    return hashes


def _mix(x: Array) -> Array:
    """The SplitMix64 finaliser."""
    mixed: Array = x + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed
