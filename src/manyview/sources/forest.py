"""Randomised trees. Each leaves one fold out, so one forest serves every copy."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from joblib import Parallel, delayed
from sklearn.tree import DecisionTreeClassifier
from torch import Tensor

from manyview.arrays import Array
from manyview.sources.protocol import Labels, Reading, log_shares, tensor
from manyview.store import record

_MOST_LABELS = 8000  # for one tree; each draws its own
_FLOOR = 0.1
_PATHS = 2**19  # followed at once


@record("forest")
@dataclass(frozen=True, eq=False)
class Forest:
    """All trees' nodes in one list. A leaf is its own two children."""

    roots: Array
    children: Array  # (nodes, 2): where to go at or below the threshold, and above it
    feature: Array
    threshold: Array
    shares: Any  # sparse (nodes, classes), filled at the leaves

    @classmethod
    def of(cls, trees: list[Any], n_classes: int) -> "Forest":
        sizes = [tree.tree_.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children, shares = [], []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.c_[tree.tree_.children_left, tree.tree_.children_right]
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
            full = np.zeros((len(pairs), n_classes), np.float32)
            full[:, tree.classes_] = tree.tree_.value[:, 0] * (pairs[:, :1] < 0)
            shares.append(sp.csr_array(full))
        feature = np.concatenate([tree.tree_.feature.clip(0) for tree in trees])
        threshold = np.concatenate([tree.tree_.threshold for tree in trees])
        return cls(
            roots,
            np.vstack(children).astype(np.int32),
            feature.astype(np.int32),
            threshold,
            sp.vstack(shares, "csr"),
        )

    def votes(self, leaves: Array) -> Array:
        """(instances, trees) leaves -> (instances, classes) summed shares."""
        n, trees = leaves.shape
        chosen = sp.csr_array(
            (np.ones(leaves.size, np.float32), leaves.ravel(), np.arange(n + 1) * trees),
            (n, len(self.feature)),
        )
        votes: Array = (chosen @ self.shares).toarray()
        return votes

    def read(self, features: Array, device: torch.device) -> Tensor:
        step = max(_PATHS // len(self.roots), 1)
        votes = [
            self.votes(self._leaves(features[i : i + step])) for i in range(0, len(features), step)
        ]
        return log_shares(tensor(np.vstack(votes), device), _FLOOR)

    def _leaves(self, features: Array) -> Array:
        cells, children = features.ravel(), self.children.ravel()
        leaves = np.tile(self.roots, len(features))
        path, node = np.arange(len(leaves)), leaves.copy()
        start = path // len(self.roots) * features.shape[1]
        while len(path):
            for _ in range(4):
                before = node
                node = children[
                    2 * node + (cells[start + self.feature[node]] > self.threshold[node])
                ]
            leaves[path], going = node, node != before
            path, node, start = path[going], node[going], start[going]
        return leaves.reshape(len(features), -1)


def forest(features: Array, labels: Labels, trees: int) -> Reading:
    """A random forest with the classes balanced."""
    x, folds = np.ascontiguousarray(features, np.float32), len(labels.known) - 1

    if not labels.known.any(1).all():  # some copy has nothing to learn from
        return Reading(torch.zeros_like(labels.targets), None)

    def grow(number: int) -> tuple[Any, Array]:
        rng = np.random.default_rng([labels.seed, number])
        seen = labels.only(labels.known[number % folds])
        most = min(_MOST_LABELS, round(len(seen.index) * 0.8))
        seen = seen.only(seen.sample(most, rng))
        tree = DecisionTreeClassifier(
            max_features="sqrt",
            min_samples_leaf=1 + (len(seen.index) > 20 * labels.n_classes),
            random_state=int(rng.integers(2**31)),
        )
        weight = 1 / np.bincount(seen.truth)[seen.truth]
        tree.fit(x[seen.index], seen.truth, weight, check_input=False)
        return tree, tree.apply(x, check_input=False).astype(np.int32)

    jobs = torch.get_num_threads() if len(labels.index) > 200 else 1
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # few labels a class
        grown = Parallel(jobs, require="sharedmem")(map(delayed(grow), range(trees)))
    model = Forest.of([tree for tree, _ in grown], labels.n_classes)
    leaves = np.stack([found for _, found in grown], 1) + model.roots
    votes = np.stack([model.votes(leaves[:, fold::folds]) for fold in range(folds)])
    return Reading(log_shares(labels.tensor(np.r_[votes, votes.sum(0)[None]]), _FLOOR), model)
