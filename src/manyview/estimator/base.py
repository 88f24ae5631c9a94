"""The scikit-learn contract, written once for both estimators."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from manyview import store
from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.estimator import assessment
from manyview.estimator.labels import (
    UNLABELLED,
    class_weights,
    encode_groups,
    encode_labels,
    read_labels,
)
from manyview.estimator.task import Outcome, Predictor, Task, choose_device
from manyview.evidence import Answers, Estimate, Opinions, advice
from manyview.evidence.audit import Audit
from manyview.evidence.sets import prediction_sets
from manyview.threads import one_blas_thread

if TYPE_CHECKING:
    from manyview.report import Report

Data = TypeVar("Data")
Settings = TypeVar("Settings")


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
    permutations: int
    max_epochs: int | None
    device: str
    random_state: Any

    classes_: Array
    labels_: Array  # each instance's position in classes_, or -1
    predictor_: Predictor[Data]
    transduction_: Array
    label_distributions_: Array
    embedding_: Array
    opinions_: Opinions
    estimate_: Estimate
    held_out_: Estimate
    suspects_: Array
    audit_: Audit
    n_iter_: int
    seed_: int
    metadata_: dict[str, Any]  # the user's own, saved with the model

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
        _check_count("max_epochs", 1 if self.max_epochs is None else self.max_epochs, 1)
        _check_count("permutations", self.permutations, 0)
        classes, codes = encode_labels(y, count, self.unlabelled)
        held = _labelled_mask("validation", validation, codes)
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
            self.max_epochs,
        )

    @one_blas_thread
    def _learn(
        self,
        method: Callable[[Task], Outcome[Data]],
        classes: Array,
        task: Task,
        plain: assessment.Plain,
        views: Sequence[str],
        audit_set: Any,
    ) -> None:
        """Run `method` and keep what it gives. An earlier fit stays whole if this one fails."""
        drawn = _labelled_mask("audit_set", audit_set, task.codes)[task.labelled]
        audit, task = assessment.audit(plain, task)
        wanted = self.estimate or self.permutations or drawn.any()
        able = len(np.unique(task.groups[task.labelled])) > 1
        if wanted and not able:
            raise InputError("An estimate needs labels in at least two groups; all are in one.")
        outcome = method(task)
        answers = outcome.answers
        answer = np.where(task.codes == UNLABELLED, answers.proba.argmax(1), task.codes)
        fitted = outcome.extras | {
            "classes_": classes,
            "labels_": task.codes,
            "predictor_": outcome.predictor,
            "n_iter_": outcome.n_iter,
            "transduction_": classes[answer],
            "label_distributions_": answers.proba,
            "embedding_": answers.embedding,
            "opinions_": answers.opinions.ordered(views),
            "audit_": audit,
            "seed_": task.seed,
            "metadata_": {},
        }
        if able and (wanted or outcome.held_out is not None):
            held_out = assessment.held_out(method, outcome, plain, task)
            estimate = held_out.among(drawn) if drawn.any() else held_out
            estimate = assessment.qualified(estimate, outcome.typical, bool(drawn.any()))
            if self.permutations:
                estimate = assessment.permuted(method, estimate, task, self.permutations)
            suspects = advice.suspects(held_out, audit.near_copies)
            fitted |= {"held_out_": held_out, "estimate_": estimate, "suspects_": suspects}
        for name in self._fitted_names():
            delattr(self, name)
        for name, value in fitted.items():
            setattr(self, name, value)

    def _fitted_names(self) -> list[str]:
        return [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]

    @property
    def _n_features_out(self) -> int:
        return int(self.embedding_.shape[1])

    def answer(self, X: Any) -> Answers:
        """Probabilities, embeddings and opinions for new instances, in one pass."""
        check_is_fitted(self)
        with one_blas_thread:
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

    def predict_set(self, X: Any, coverage: float = 0.9, by_class: bool = False) -> Array:
        """(n, classes) booleans: sets that hold the true class `coverage` of the time.

        That is over all instances, or with `by_class` within each class, however rare.
        """
        return self.sets_from(self.predict_proba(X), coverage, by_class)

    def sets_from(self, proba: Array, coverage: float = 0.9, by_class: bool = False) -> Array:
        """`predict_set` for probabilities in hand, such as `label_distributions_`."""
        check_is_fitted(self)
        if not hasattr(self, "estimate_"):
            raise InputError("Prediction sets need an estimate. Fit with estimate=True.")
        return prediction_sets(proba, self.estimate_, coverage, by_class)

    def suggest(self, count: int = 10) -> Array:
        """The unlabelled instances given to fit that are most worth a label, the best first."""
        unlabelled, doubt = self._unlabelled(count), self.opinions_.uncertainty
        return advice.suggestions(self.embedding_, doubt, unlabelled, count, self.seed_)

    def draw_audit_set(self, count: int) -> Array:
        """Unlabelled instances at random. Label them, and mark them in fit's `audit_set`."""
        unlabelled = self._unlabelled(count)
        return np.random.default_rng([self.seed_, len(unlabelled)]).permutation(unlabelled)[:count]

    def _unlabelled(self, count: int) -> Array:
        check_is_fitted(self)
        _check_count("count", count, 1)
        return np.flatnonzero(self.labels_ == UNLABELLED)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled instances alone; NaN if there is none."""
        predicted = self.predict(X)
        given, known = read_labels(y, len(predicted), self.unlabelled, self.classes_)
        if not known.any():
            return float("nan")
        weight = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == given, weights=weight))

    def report(
        self,
        ids: Any = None,
        title: str | None = None,
        confounds: Any = None,
        caveats: Sequence[str] = (),
    ) -> "Report":
        """An HTML page on the fit, which shows in a notebook and has `save(path)`.

        `ids` names each instance given to fit; without it they go by their positions.
        `confounds` is a dict or a frame of columns such as site or age, with a value an instance.
        `caveats` are shown beside the estimate's own.
        """
        from manyview.estimator.reporting import report  # Matplotlib is slow to import

        check_is_fitted(self)
        return report(self, ids, title, confounds, caveats)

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


def _labelled_mask(name: str, mask: Any, codes: Array) -> Array:
    marked = np.zeros(len(codes), bool) if mask is None else np.asarray(mask)
    if marked.dtype != bool or marked.shape != codes.shape or (codes[marked] == UNLABELLED).any():
        raise InputError(f"{name} must be {len(codes):,} booleans that mark labelled rows.")
    return marked


def _check_count(name: str, value: Any, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be an integer of {least} or more, got {value!r}.")
