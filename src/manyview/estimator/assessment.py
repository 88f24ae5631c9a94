"""Judging a fit: the audit before it, and the estimate, baseline and permutations after."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from manyview.arrays import Array, Matrix
from manyview.estimator.baseline import logistic_baseline
from manyview.estimator.task import Outcome, Task
from manyview.evidence import Estimate
from manyview.evidence.audit import Audit, giveaways, linked, near_copies
from manyview.parallel import at_hand, each

Method = Callable[[Task], Outcome[Any]]

_FEW_LABELS, _FEW_IN_CLASS = 30, 3


@dataclass(frozen=True, eq=False)
class Plain:
    """The instances of `Task.surveyed` as ordinary matrices, which no method has coloured."""

    views: Mapping[str, Matrix]  # standardised where dense
    columns: Array  # that might give the label away; categories as codes
    names: list[str]


def audit(plain: Plain, task: Task) -> tuple[Audit, Task]:
    """The findings, and the task with near-copies joined into groups."""
    labelled, truth = task.labelled, task.codes[task.labelled]
    pairs, views = near_copies(plain.views, len(labelled))
    # A class whose labels are all alike is a tight class, and could not be scored in one fold.
    family = linked(pairs, len(labelled))
    tight = np.bincount(np.unique(np.c_[truth, family], axis=0)[:, 0], None, task.n_classes) == 1
    first, second = truth[pairs].T
    kept = (first != second) | ~tight[first]
    pairs, views = pairs[kept], tuple(compress(views, kept))
    named = tuple(plain.names[at] for at in giveaways(plain.columns[: len(truth)], truth))
    groups = linked(task.groups[labelled[pairs]], task.groups.max() + 1)[task.groups]
    return Audit(labelled[pairs], views, named), replace(task, groups=groups)


def held_out(method: Method, outcome: Outcome[Any], plain: Plain, task: Task) -> Estimate:
    """Every label's out-of-fold prediction, beside a logistic regression's."""
    labelled, folds = task.labelled, task.folds
    proba = _out_of_fold(method, outcome, task)
    groups = np.unique(task.groups[labelled], return_inverse=True)[1]
    baseline = logistic_baseline([*plain.views.values()], task)
    return Estimate(labelled, task.codes[labelled], proba, groups, folds, len(task.codes), baseline)


def qualified(estimate: Estimate, typical: bool, drawn_at_random: bool) -> Estimate:
    """The estimate with its caveats."""
    found, counts = [], np.bincount(estimate.truth, minlength=estimate.proba.shape[1])
    apart = np.bincount(
        np.unique(np.c_[estimate.truth, estimate.groups], axis=0)[:, 0], None, len(counts)
    )
    if len(np.unique(estimate.groups)) < _FEW_LABELS:
        found.append(
            f"Fewer than {_FEW_LABELS} independent labels are too few for a firm estimate."
        )
    if rare := int((apart < _FEW_IN_CLASS).sum()):
        found.append(
            f"Classes with fewer than {_FEW_IN_CLASS} independent labels ({rare:,} of"
            f" {len(counts):,}) are scored roughly, and likely too low."
        )
    remedy = "so they may be no fair sample. Label a random audit set for a fair estimate."
    if not drawn_at_random and estimate.count > 1.5 * len(estimate.index):
        if not typical:
            found.append(f"The labelled instances differ from the others, {remedy}")
        elif (counts == counts[0]).all():
            found.append(f"Every class has the same number of labels, {remedy}")
    return replace(estimate, caveats=tuple(found))


def permuted(method: Method, estimate: Estimate, task: Task, permutations: int) -> Estimate:
    """The estimate with its p-value: how often a whole refit on shuffled labels does as well."""
    # Each shuffle has its own seed, so that no order of running them changes the result.
    seeds = np.random.SeedSequence(task.seed).spawn(permutations)
    chance = np.array(each(partial(_by_chance, method, estimate, task), seeds, "Permuting"))
    reached = 1 + int((chance >= estimate.balanced_accuracy - 1e-12).sum())
    return replace(estimate, p_value=reached / (permutations + 1))


def _by_chance(
    method: Method, estimate: Estimate, task: Task, seed: np.random.SeedSequence
) -> float:
    """The balanced accuracy of a refit on one shuffle of the labels."""
    shuffled = _here(task).shuffled(np.random.default_rng(seed))
    proba = _out_of_fold(method, method(shuffled), shuffled)[np.isin(task.labelled, estimate.index)]
    return replace(estimate, truth=shuffled.codes[estimate.index], proba=proba).balanced_accuracy


def _out_of_fold(method: Method, outcome: Outcome[Any], task: Task) -> Array:
    return refit_by_fold(method, task) if outcome.held_out is None else outcome.held_out


def refit_by_fold(method: Method, task: Task) -> Array:
    """Each label's probabilities from a whole fit that never saw its fold's labels."""
    labelled, folds = task.labelled, task.folds
    hidden = [labelled[folds == fold] for fold in np.unique(folds)]
    proba = np.empty((len(labelled), task.n_classes), np.float32)
    answers = each(partial(_without, method, task), hidden, "Cross-validating")
    proba[np.argsort(folds, kind="stable")] = np.concatenate(answers)
    return proba


def _without(method: Method, task: Task, hidden: Array) -> Array:
    proba: Array = method(_here(task).hiding(hidden)).answers.proba[hidden]
    return proba


def _here(task: Task) -> Task:
    return replace(task, device=at_hand(task.device))
