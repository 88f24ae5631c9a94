"""The report's tables, as plain values. None grows with the number of instances."""

from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.evidence import Estimate
from manyview.report import scores
from manyview.report.result import Result

Row = dict[str, Any]

MOST = 10  # of each ranked list


def classes(result: Result) -> list[Row]:
    """Each class's counts, and its recall where that is known. The weakest class comes first."""
    known, count = result.labels >= 0, len(result.classes)
    columns = {
        "code": np.arange(count),
        "labelled": np.bincount(result.labels[known], minlength=count),
        "predicted": np.bincount(result.answers[~known], minlength=count),
    }
    if not (estimate := result.estimate):
        return _rows(columns, np.arange(count))
    columns |= {"recall": estimate.recall, "interval": estimate.recall_interval}
    return _rows(columns, np.argsort(columns["recall"], kind="stable"))


def mistakes(confusion: Array) -> list[Row]:
    """The commonest confusions."""
    label, answer = np.nonzero(confusion - np.diag(confusion.diagonal()))
    counts = confusion[label, answer]
    columns = {"label": label, "answer": answer, "count": counts, "of": confusion.sum(1)[label]}
    return _rows(columns, np.argsort(-counts, kind="stable")[:MOST])


def views(result: Result) -> list[Row]:
    """The heaviest view comes first."""
    weight = result.opinions.weight.mean(0, dtype=float)
    columns = {"name": np.array(result.opinions.view_names), "weight": weight}
    return _rows(columns, np.argsort(-weight, kind="stable"))


def confounds(result: Result, estimate: Estimate) -> list[Row]:
    """Each confound's scores, and whether it `rivals` the model: above chance, and not beaten.

    Of more levels than are shown, the largest come first.
    """
    rows = []
    for name, (alone, within) in result.confounds.items():
        levels = list(within.items())
        if len(levels) > MOST:
            levels.sort(key=lambda level: -len(level[1].index))
        tells = alone.balanced_interval[0] > 1 / len(np.unique(alone.truth))
        rivals = tells and scores.lead(estimate, alone.proba.argmax(1)) < 1
        rows.append({"name": name, "alone": alone, "levels": levels, "rivals": rivals})
    return rows


def suspects(result: Result, held_out: Estimate) -> tuple[int, list[Row]]:
    """How many labels differ from the out-of-fold answer, and the most doubtful of them."""
    at = np.searchsorted(held_out.index, result.suspects)
    answer, truth = held_out.proba.argmax(1), held_out.truth
    at = at[answer[at] != truth[at]]
    columns = {"at": held_out.index, "label": truth, "answer": answer}
    return len(at), _rows(columns | {"confidence": held_out.proba.max(1)}, at[:MOST])


def unlabelled(result: Result, chosen: Array) -> list[Row]:
    """What the model says of the `chosen` instances."""
    columns = {
        "at": chosen,
        "answer": result.answers[chosen],
        "confidence": result.proba[chosen].max(1),
        "uncertainty": result.opinions.uncertainty[chosen],
    }
    return _rows(columns, np.arange(len(chosen)))


def least_sure(result: Result) -> Array:
    """The unlabelled instances of the highest uncertainty."""
    pool = np.flatnonzero(result.labels < 0)
    return pool[np.argsort(-result.opinions.uncertainty[pool], kind="stable")[:MOST]]


def ranked(result: Result, part: str) -> list[Row]:
    """The "nodes" or "edges" that counted most."""
    columns = dict(result.importance.get(part, {}))
    return _rows(columns, np.flatnonzero(columns.get("importance", []))[:MOST])


def _rows(columns: dict[str, Array], order: Array) -> list[Row]:
    return [{name: column[at].tolist() for name, column in columns.items()} for at in order]
