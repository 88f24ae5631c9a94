"""One run: fit a model without the test labels, then score it and its test embeddings."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.cases import Case
from benchmarks.papers.rsea import rounds
from benchmarks.papers.rsea.data import TEST, TRAIN, VALIDATION, DataSet
from benchmarks.papers.rsea.evaluation import evaluate, evened
from benchmarks.papers.rsea.variants import Variant, fusing_by
from manyview import GraphClassifier, GraphSet, NodeClassifier
from manyview.nn import RSEASettings
from manyview.nodes.rsea import RSEA_DEFAULTS


def embed(
    case: Case, part: np.ndarray, variant: Variant, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The test instances' embeddings and class probabilities."""
    test, graphs = part == TEST, isinstance(case.X, GraphSet)
    if variant.method is None:
        rng, count = np.random.default_rng([seed, 1]), test.sum()
        noise = rng.normal(size=(count, RSEASettings().hidden_size))
        return noise, rng.dirichlet(np.ones(case.y.max() + 1), count)
    options = {"method": variant.method, "device": "cpu", "random_state": seed}
    if variant.changes:
        options["settings"] = replace(
            RSEASettings() if graphs else RSEA_DEFAULTS, **variant.changes
        )
    with fusing_by(variant.rule):
        if graphs:
            model = GraphClassifier(class_weight="balanced", **options)
            answers = model.fit(case.X[part == TRAIN], case.y[part == TRAIN]).answer(case.X[test])
            return answers.embedding, answers.proba
        y, validation = case.hidden(np.flatnonzero(~test)), part == VALIDATION
        model = NodeClassifier(**options).fit(case.X, y, validation=validation, **case.links)
        return model.embedding_[test], model.label_distributions_[test]


def measure(data: DataSet, variant: Variant, seed: int) -> dict[str, Any]:
    """The figures of one run. Time covers fitting and answering; memory, the whole process."""
    case, part = data.load(seed)
    start = time.process_time()
    with rounds.watched() as seen:
        embedding, proba = embed(case, part, variant, seed)
    figures = {"seconds": time.process_time() - start, "gigabytes": _peak_bytes() / 1e9}
    y = case.y[part == TEST]
    figures["balanced accuracy"] = 100 * balanced_accuracy_score(y, proba.argmax(1))
    if proba.shape[1] == 2:
        figures["ROC-AUC"] = 100 * roc_auc_score(y, proba[:, 1])
    if data.evened:
        chosen = evened(y, seed)
        figures["evened"] = evaluate(embedding[chosen], y[chosen], seed)
    return figures | rounds.summary(seen) | {"scores": evaluate(embedding, y, seed)}


def measure_alone(data: DataSet, variant: Variant, seed: int) -> dict[str, Any]:
    """`measure` in a process of its own, so that the peak of memory is this run's."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(measure, data, variant, seed).result()


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
