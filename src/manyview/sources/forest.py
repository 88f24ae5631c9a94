"""Randomised trees. Each leaves one fold out, so one forest serves every copy."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier
from torch import Tensor

from manyview.arrays import Array, Matrix, Sparse, joined
from manyview.sources.protocol import Labels, Reading, log_shares, tensor
from manyview.store import record
from manyview.threads import by_rows, in_threads

Columns = Sequence[Matrix]  # side by side; the sparse are made dense a few rows at a time

_MOST_LABELS = 8000  # for one tree; each draws its own
_MOST_CELLS = 2**28  # of the labelled rows that trees draw from
_FLOOR = 0.1


@record("forest")
@dataclass(frozen=True, eq=False)
class Forest:
    """All trees' nodes in one list. A leaf is its own two children."""

    roots: Array
    children: Array  # (nodes, 2): where to go at or below the threshold, and above it
    feature: Array
    threshold: Array
    shares: Sparse  # (nodes, classes), filled at the leaves

    @classmethod
    def of(cls, fitted: Any, n_classes: int) -> "Forest":
        """From one of scikit-learn's trees."""
        tree = fitted.tree_
        pairs = np.c_[tree.children_left, tree.children_right]
        children = np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs).astype(np.int32)
        node, seen = np.nonzero(tree.value[:, 0] * (pairs[:, :1] < 0))
        starts = np.searchsorted(node, np.arange(len(pairs) + 1))
        entries = tree.value[node, 0, seen].astype(np.float32), fitted.classes_[seen], starts
        shares = sp.csr_array(entries, (len(pairs), n_classes))
        feature = tree.feature.clip(0).astype(np.int32)
        return cls(np.zeros(1, int), children, feature, tree.threshold.copy(), shares)

    @classmethod
    def joined(cls, trees: Sequence["Forest"]) -> "Forest":
        roots = np.cumsum([0, *(len(tree.feature) for tree in trees[:-1])])
        return cls(
            roots,
            np.vstack([tree.children + int(root) for root, tree in zip(roots, trees, strict=True)]),
            np.concatenate([tree.feature for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
            sp.vstack([tree.shares for tree in trees], "csr"),
        )

    def read(self, features: Columns, device: torch.device) -> Tensor:
        return log_shares(tensor(self.votes(features, 1)[0], device), _FLOOR)

    def votes(self, features: Columns, groups: int) -> Array:
        """(groups, instances, classes): summed shares, with the trees dealt to groups in turn."""

        def count(piece: slice) -> Array:
            leaves = self._leaves(_dense(features, piece))
            return np.hstack([self._summed(leaves[:, group::groups]) for group in range(groups)])

        n, width = features[0].shape[0], groups * self.shares.shape[1]
        cost = max(2 * len(self.roots), sum(part.shape[1] for part in features) // 4)
        return by_rows(count, (n, width), cost).reshape(n, groups, -1).swapaxes(0, 1)

    def _summed(self, leaves: Array) -> Array:
        n, trees = leaves.shape
        chosen = sp.csr_array(
            (np.ones(leaves.size, np.float32), leaves.ravel(), np.arange(n + 1) * trees),
            (n, len(self.feature)),
        )
        votes: Array = (chosen @ self.shares).toarray()
        return votes

    @cached_property
    def _steps(self) -> tuple[Array, Array, Array]:
        """Children, features and thresholds by twice the node's number, ready to be taken."""
        threshold = self.threshold.astype(np.float32)
        lower = np.where(threshold > self.threshold, np.nextafter(threshold, -np.inf), threshold)
        return (
            2 * self.children.ravel().astype(int),
            self.feature.astype(int).repeat(2),
            lower.repeat(2),
        )

    def _leaves(self, x: Array) -> Array:
        """(instances, trees)."""
        cells, (children, feature, threshold) = x.ravel(), self._steps
        node = np.tile(2 * self.roots, len(x))
        leaves, path = np.empty_like(node), np.arange(len(node))
        start = np.repeat(np.arange(len(x)) * x.shape[1], len(self.roots))
        while len(path):
            for _ in range(4):
                at = feature.take(node)
                at += start
                node += cells.take(at) > threshold.take(node)
                node = children.take(node)
            leaves[path], going = node, np.flatnonzero(children.take(node) != node)
            path, node, start = path.take(going), node.take(going), start.take(going)
        return np.asarray(leaves >> 1).reshape(len(x), -1)


def forest(features: Columns, labels: Labels, trees: int) -> Reading:
    """A random forest with the classes balanced."""
    if not labels.known.any(1).all():  # some copy has nothing to learn from
        return Reading(torch.zeros_like(labels.targets), None)
    folds, width = len(labels.known) - 1, sum(part.shape[1] for part in features)
    most = max(_MOST_CELLS // max(width, 1), _MOST_LABELS)
    pool = labels.only(labels.sample(most, np.random.default_rng(labels.seed)))
    x = np.asfortranarray(_dense(features, pool.index))

    def grow(number: int) -> Forest:
        rng = np.random.default_rng([labels.seed, number])
        rows = np.flatnonzero(known := pool.known[number % folds])
        rows = rows[pool.only(known).sample(min(_MOST_LABELS, round(len(rows) * 0.8)), rng)]
        tree = DecisionTreeClassifier(
            max_features="sqrt",
            min_samples_leaf=1 + (len(rows) > 20 * labels.n_classes),
            random_state=int(rng.integers(2**31)),
        )
        weight = np.zeros(len(x))  # a tree ignores rows of no weight
        weight[rows] = 1 / np.bincount(pool.truth[rows])[pool.truth[rows]]
        with config_context(skip_parameter_validation=True):  # it outlasts a small tree's growth
            return Forest.of(tree.fit(x, pool.truth, weight, check_input=False), labels.n_classes)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # few labels a class
        # Small trees are mostly Python's work, which threads would only contend for.
        grown = (in_threads if len(x) > 200 else map)(grow, range(trees))
        model = Forest.joined([*grown])
    votes = model.votes(features, folds)
    return Reading(log_shares(labels.tensor(np.r_[votes, votes.sum(0)[None]]), _FLOOR), model)


def _dense(features: Columns, rows: slice | Array) -> Array:
    parts = [part[rows].toarray() if sp.issparse(part) else part[rows] for part in features]
    return np.ascontiguousarray(joined(parts), np.float32)
