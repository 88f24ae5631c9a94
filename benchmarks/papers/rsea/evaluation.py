"""The paper's scores of an embedding: a linear SVM and K-means, inside the test set.

The authors' released code splits the test set 20 times, clusters the 40% that the larger SVM is
scored on, and keeps each score's best split. Here the mean over those splits is kept too.
"""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score
from sklearn.svm import LinearSVC

METRICS = ("Macro-F1 20%", "Macro-F1 60%", "Micro-F1 20%", "Micro-F1 60%", "NMI", "ARI")
SPLITS = 20


def evaluate(embedding: np.ndarray, y: np.ndarray, seed: int) -> dict[str, list[float]]:
    """The "mean" and the "best" of each of `METRICS` over the splits, in percent."""
    rng, classes = np.random.default_rng(seed), len(np.unique(y))
    orders = (rng.permutation(len(y)) for _ in range(SPLITS))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores = 100 * np.array([_scores(embedding[o], y[o], classes, seed) for o in orders])
    return {"mean": scores.mean(0).tolist(), "best": scores.max(0).tolist()}


def evened(y: np.ndarray, seed: int) -> np.ndarray:
    """All of the rarest class, and as many of each other class at random."""
    order = np.random.default_rng(seed).permutation(len(y))
    classes, counts = np.unique(y, return_counts=True)
    return np.concatenate([order[y[order] == c][: counts.min()] for c in classes])


def _scores(x: np.ndarray, y: np.ndarray, classes: int, seed: int) -> list[float]:
    """`METRICS` on one split: the first rows teach, and the rest are scored."""
    few, many = (max(int(share * len(y)), 1) for share in (0.2, 0.6))
    answers = [(y[cut:], _svm(x[:cut], y[:cut], x[cut:])) for cut in (few, many)]
    kmeans = KMeans(min(classes, len(y) - many), n_init=10, random_state=seed)
    clusters = kmeans.fit_predict(x[many:])
    return [
        *(f1_score(*pair, average=average) for average in ("macro", "micro") for pair in answers),
        normalized_mutual_info_score(y[many:], clusters),
        adjusted_rand_score(y[many:], clusters),
    ]


def _svm(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    if (y == y[0]).all():  # the splits are not stratified
        return np.full(len(new), y[0])
    return LinearSVC(dual=False).fit(x, y).predict(new)
