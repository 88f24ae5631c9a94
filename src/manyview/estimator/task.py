"""What a method is given, the ways to split that, and what it gives back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import torch

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.estimator.labels import UNLABELLED
from manyview.evidence import Answers
from manyview.sources.protocol import Labels

Data = TypeVar("Data")
New = TypeVar("New", contravariant=True)

FOLDS = 5
_ENOUGH_TO_SPARE = 200  # labels from which a share is set aside for early stopping


@dataclass(frozen=True, eq=False)
class Task:
    codes: Array  # (n,) class positions, or UNLABELLED
    class_weight: Array  # (classes,)
    groups: Array  # (n,) instances with one number stay in one fold
    validation: Array  # (n,) marks the labels that serve for early stopping alone
    seed: int
    device: torch.device
    max_epochs: int | None

    @property
    def n_classes(self) -> int:
        return len(self.class_weight)

    @property
    def labelled(self) -> Array:
        """The instances whose labels may be learned from."""
        return np.flatnonzero((self.codes != UNLABELLED) & ~self.validation)

    @property
    def surveyed(self) -> Array:
        """The labelled instances, and then some others that show how close neighbours are."""
        others = np.random.default_rng(0).permutation(np.flatnonzero(self.codes == UNLABELLED))
        return np.concatenate([self.labelled, others[:2000]])

    def sample(self, most_labelled: int, most_unlabelled: int) -> Array:
        """A mask of about so many instances. Each class keeps its share, or about ten groups.

        A group's labels are all in or all out, so those left out can score what the others teach.
        """
        rng, kept = np.random.default_rng(self.seed), np.ones(len(self.codes), bool)
        kept[rng.permutation(np.flatnonzero(self.codes == UNLABELLED))[most_unlabelled:]] = False
        if len(labelled := self.labelled) > most_labelled:
            codes, groups = self.codes[labelled], self.groups[labelled]
            apart = np.bincount(np.unique(np.c_[codes, groups], axis=0)[:, 0])  # groups, by class
            share = np.maximum(most_labelled / len(labelled), 10 / apart[codes])
            drawn = rng.random(groups.max() + 1)[groups] < share
            kept[labelled] = np.isin(groups, groups[drawn])
        return kept

    def among(self, chosen: Array) -> "Task":
        """The same task on these instances alone."""
        parts = {name: getattr(self, name)[chosen] for name in ("codes", "groups", "validation")}
        return replace(self, **parts)

    def hiding(self, instances: Array) -> "Task":
        """The same task without these instances' labels."""
        codes = self.codes.copy()
        codes[instances] = UNLABELLED
        return replace(self, codes=codes)

    def shuffled(self, rng: np.random.Generator) -> "Task":
        """The same task with the labels cut loose from their instances.

        Groups of one class swap classes as wholes. The labels of a mixed group move within it.
        """
        labelled, codes = self.labelled, self.codes.copy()
        given = codes[labelled]
        _, first, group = np.unique(self.groups[labelled], return_index=True, return_inverse=True)
        pure = np.bincount(group, given != given[first][group]) == 0
        swapped = given[first]
        swapped[pure] = rng.permutation(swapped[pure])
        moved = np.empty_like(given)
        moved[np.argsort(group, kind="stable")] = given[np.lexsort([rng.random(len(given)), group])]
        codes[labelled] = np.where(pure[group], swapped[group], moved)
        return replace(self, codes=codes)

    @cached_property
    def folds(self) -> Array:
        """A fold number for each of `labelled`. Classes are spread, and groups kept whole."""
        return self._dealt(FOLDS)

    def _dealt(self, count: int) -> Array:
        labelled = self.labelled
        return assign_folds(self.codes[labelled], self.groups[labelled], count, self.seed)

    def labels(self) -> Labels:
        """The labels by fold, for the default method's sources."""
        index = self.labelled
        return Labels(
            index,
            self.codes[index],
            self.folds,
            self.class_weight,
            len(self.codes),
            self.seed,
            self.device,
        )

    def early_stopping_split(self) -> tuple[Array, Array]:
        """The instances to train on, and those to stop on: none where labels are too scarce."""
        labelled = self.labelled
        if self.validation.any() or len(labelled) < max(_ENOUGH_TO_SPARE, 10 * self.n_classes):
            return labelled, np.flatnonzero(self.validation)
        held = self._dealt(8) == 0
        # A class that is rare, or lies in few groups, is needed for training.
        codes = self.codes[labelled]
        lost = np.bincount(codes[held], minlength=self.n_classes) * 2 > np.bincount(
            codes, None, self.n_classes
        )
        held &= ~np.isin(self.groups[labelled], self.groups[labelled][held & lost[codes]])
        return labelled[~held], labelled[held]


class Predictor(Protocol[New]):
    """A fitted method: a record of arrays that answers for new instances."""

    def answer(self, data: New, device: torch.device) -> Answers: ...


@dataclass(frozen=True, eq=False)
class Outcome(Generic[Data]):
    """What fitting a method gives."""

    predictor: Predictor[Data]
    answers: Answers  # for the instances given to fit
    n_iter: int
    held_out: Array | None = None  # out-of-fold probabilities of `Task.labelled`, if they are free
    typical: bool = True  # False if the labelled instances are seen to differ from the others
    extras: dict[str, Any] = field(default_factory=dict)  # further fitted attributes


def assign_folds(codes: Array, groups: Array, count: int, seed: int) -> Array:
    """Deal whole groups to at most `count` folds, each to the fold most short of its classes."""
    rng = np.random.default_rng(seed)
    group = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    count = min(count, len(sizes))
    if sizes.max() == 1:
        folds = np.empty(len(codes), int)
        folds[np.lexsort([rng.random(len(codes)), codes])] = np.arange(len(codes)) % count
        return folds
    members = np.split(codes[np.argsort(group, kind="stable")], np.cumsum(sizes)[:-1])
    share = 1 / np.maximum(np.bincount(codes), 1)
    filled, totals = np.zeros((count, len(share))), np.zeros(count)
    fold_of = np.empty(len(sizes), int)
    for g in np.lexsort([rng.random(len(sizes)), -sizes]):
        fold_of[g] = fold = np.lexsort([totals, filled[:, members[g]] @ share[members[g]]])[0]
        np.add.at(filled[fold], members[g], share[members[g]])
        totals[fold] += sizes[g]
    return fold_of[group]


def choose_device(name: str | torch.device) -> torch.device:
    """The device called `name`; "auto" is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if str(name).partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"device must be 'auto', 'cpu' or 'cuda', got {name!r}.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device is {name!r}, but PyTorch finds no such GPU. Use 'cpu'.")
    return device
