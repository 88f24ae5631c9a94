"""From a fitted model to the plain result that a report is made from."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from manyview.errors import InputError
from manyview.report import Report, Result, render
from manyview.report.tables import MOST

_PACKAGES = "manyview", "torch", "scikit-learn", "numpy", "scipy", "pandas"


def report(
    model: Any, ids: Any, title: str | None, confounds: Any = None, caveats: Sequence[str] = ()
) -> Report:
    """The report on the instances that `model` was fitted to.

    `confounds` is a dict or a frame of columns such as site or age, with a value an instance.
    """
    count, noun = len(model.labels_), "graph" if hasattr(model, "schema_") else "row"
    names = None if ids is None else np.asarray(ids, object)
    if names is not None and names.shape != (count,):
        raise InputError(
            f"ids must name each of the {count:,} {noun}s given to fit, got shape {names.shape}."
        )
    estimate = getattr(model, "estimate_", None)
    columns = {} if confounds is None or estimate is None else confounds
    settings = {name: repr(value) for name, value in model.get_params(deep=False).items()}
    result = Result(
        title=title or f"Classifying {count:,} {noun}s",
        noun=noun,
        ids=names,
        classes=[str(name) for name in model.classes_],
        labels=model.labels_,
        answers=np.where(model.labels_ < 0, model.label_distributions_.argmax(1), model.labels_),
        proba=model.label_distributions_,
        embedding=model.embedding_,
        opinions=model.opinions_,
        audit=model.audit_,
        estimate=estimate,
        held_out=getattr(model, "held_out_", None),
        caveats=caveats,
        confounds={str(name): model.estimate_.confound(columns[name]) for name in columns},
        suspects=getattr(model, "suspects_", np.zeros(0, int)),
        suggestions=model.suggest(MOST),
        importance=model.importance_.tables if hasattr(model, "importance_") else {},
        settings={"estimator": type(model).__name__} | settings,
        versions={name: version(name) for name in _PACKAGES}
        | {"Python": platform.python_version(), "system": platform.system()},
    )
    return render(result)
