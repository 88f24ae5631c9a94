"""The scikit-learn contract, written once for both estimators."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
import torch
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from manyview import store
from manyview.arrays import Array, Sparse
from manyview.errors import InputError, listing
from manyview.estimator.labels import (
    UNLABELLED,
    class_weights,
    encode_groups,
    encode_labels,
    read_labels,
)
from manyview.estimator.task import Task, choose_device
from manyview.evidence import Answers, Estimate, Opinions
from manyview.progress import track

Data = TypeVar("Data")
Settings = TypeVar("Settings")
New = TypeVar("New", contravariant=True)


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
    hypergraph: Sparse | None = None


class Classifier(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
    ABC,
    Generic[Data],
):
    """A subclass reads its own kind of data, and names the methods that learn from it."""

    _methods: ClassVar[tuple[str, ...]]

    method: str
    unlabelled: Any
    class_weight: Any
    effort: str
    settings: Any
    estimate: bool
    max_epochs: int | None
    device: str
    random_state: Any

    @abstractmethod
    def _read(self, X: Any) -> Data:
        """New instances, checked against those seen in fit."""

    def _settings(self, default: Settings) -> Settings:
        """The user's settings for a paper's method, if they are of that method's kind."""
        settings = self.settings or default
        if not isinstance(settings, type(default)):
            raise InputError(
                f"method={self.method!r} takes {type(default).__name__}, got {settings!r}."
            )
        return settings

    def _task(self, y: Any, count: int, groups: Any, validation: Any = None) -> tuple[Array, Task]:
        """Check the settings and labels: the classes, and the task."""
        for name, allowed in (("method", self._methods), ("effort", ("full", "quick"))):
            if getattr(self, name) not in allowed:
                raise InputError(
                    f"{name} must be one of {listing(allowed)}, got {getattr(self, name)!r}."
                )
        epochs = self.max_epochs
        if epochs is not None and not (isinstance(epochs, Integral) and epochs > 0):
            raise InputError(f"max_epochs must be a positive integer or None, got {epochs!r}.")
        classes, codes = encode_labels(y, count, self.unlabelled)
        held = np.zeros(count, bool) if validation is None else np.asarray(validation)
        if held.dtype != bool or held.shape != (count,) or (codes[held] == UNLABELLED).any():
            raise InputError(f"validation must be {count:,} booleans that mark labelled rows.")
        if len(np.unique(codes[~held & (codes != UNLABELLED)])) < len(classes):
            raise InputError("validation takes all of a class's labels. Leave some to train on.")
        # None means fresh entropy, so that NumPy's global generator is left alone.
        state = np.random.RandomState() if self.random_state is None else self.random_state
        return classes, Task(
            codes,
            class_weights(self.class_weight, classes, codes),
            encode_groups(groups, count),
            held,
            int(check_random_state(state).randint(2**31 - 1)),
            choose_device(self.device),
            epochs,
        )

    def _learn(
        self,
        method: Callable[[Task], Outcome[Data]],
        classes: Array,
        task: Task,
        views: Sequence[str],
    ) -> Outcome[Data]:
        """Run `method` and keep what it gives. An earlier fit stays whole if this one fails."""
        outcome = method(task)
        labelled, held_out = task.labelled, outcome.held_out
        several_groups = len(np.unique(task.groups[labelled])) > 1
        if self.estimate and not several_groups:
            raise InputError("An estimate needs labels in at least two groups; all are in one.")
        if self.estimate and held_out is None:
            held_out = _refit_by_fold(method, task)
        for name in self._fitted_names():
            delattr(self, name)
        self.classes_, self.predictor_, self.n_iter_ = classes, outcome.predictor, outcome.n_iter
        self.label_distributions_ = outcome.answers.proba
        self.embedding_, self.opinions_ = (
            outcome.answers.embedding,
            outcome.answers.opinions.ordered(views),
        )
        predicted = outcome.answers.proba.argmax(1)
        self.transduction_ = classes[np.where(task.codes == UNLABELLED, predicted, task.codes)]
        self.metadata_: dict[str, Any] = {}
        if held_out is not None and several_groups:
            groups = np.unique(task.groups[labelled], return_inverse=True)[1]
            self.estimate_ = Estimate(labelled, task.codes[labelled], held_out, groups)
        return outcome

    def _fitted_names(self) -> list[str]:
        return [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]

    @property
    def _n_features_out(self) -> int:
        return int(self.embedding_.shape[1])

    def answer(self, X: Any) -> Answers:
        """Probabilities, embeddings and opinions for new instances, in one pass."""
        check_is_fitted(self)
        answers = self.predictor_.answer(self._read(X), choose_device(self.device))
        return replace(answers, opinions=answers.opinions.ordered(self.opinions_.view_names))

    def predict_proba(self, X: Any) -> Array:
        """(n, classes), in the order of `classes_`."""
        return self.answer(X).proba

    def predict(self, X: Any) -> Array:
        """The likeliest class of each new instance."""
        best = self.predict_proba(X).argmax(1)
        labels: Array = self.classes_[best]
        return labels

    def transform(self, X: Any) -> Array:
        """(n, width) embeddings."""
        return self.answer(X).embedding

    def opinions(self, X: Any) -> Opinions:
        """Uncertainty, conflict, and each view's belief and weight."""
        return self.answer(X).opinions

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled instances alone; NaN if there is none."""
        predicted = self.predict(X)
        given, known = read_labels(y, len(predicted), self.unlabelled, self.classes_)
        if not known.any():
            return float("nan")
        weight = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == given, weights=weight))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one file, which `manyview.load` opens."""
        check_is_fitted(self)
        settings = self.get_params(deep=False)
        del settings["device"]
        if not isinstance(self.random_state, Integral):
            settings["random_state"] = None
        kind = next(c for c in type(self).__mro__ if Classifier in c.__bases__).__name__
        fitted = {name: getattr(self, name) for name in self._fitted_names()}
        store.write(path, {"estimator": kind, "settings": settings, "fitted": fitted})


Model = TypeVar("Model", bound=Classifier[Any])


def restore(path: str | PathLike[str], kinds: Sequence[type[Model]], device: str) -> Model:
    """The estimator that `Classifier.save` wrote."""
    saved = store.read(path)
    kind = {kind.__name__: kind for kind in kinds}[saved["estimator"]]
    model = kind(**saved["settings"], device=device)
    vars(model).update(saved["fitted"])
    return model


def _refit_by_fold(method: Callable[[Task], Outcome[Data]], task: Task) -> Array:
    """Each label's probabilities from a whole fit that never saw its fold's labels."""
    labelled, folds = task.labelled, task.folds()
    held_out = np.empty((len(labelled), task.n_classes), np.float32)
    for fold in track(np.unique(folds), "Cross-validating"):
        hidden = labelled[folds == fold]
        held_out[folds == fold] = method(task.hiding(hidden)).answers.proba[hidden]
    return held_out
