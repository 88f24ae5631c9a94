"""The default beyond its usual case: new rows, a view of noise, and many labels.

python -m benchmarks.robustness FOLDER [new-rows/CASE | noise/CASE | half/CASE ...]
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks import cases
from benchmarks.cases import Case, take
from manyview import GraphSet


def new_rows(case: Case, seed: int) -> dict[str, float]:
    """A fifth of the unlabelled rows, scored when left out of the fit and when in it."""
    labelled, scored = case.split(seed)
    new, kept = scored[::5], np.setdiff1d(np.arange(len(case.y)), scored[::5])
    without = Case(take(case.X, kept), case.y[kept]).fit(np.searchsorted(kept, labelled))
    inside = case.score(new, case.fit(labelled).transduction_[new])
    return {
        "in the fit": inside,
        "new less that": case.score(new, without.predict(take(case.X, new))) - inside,
    }


def noise(case: Case, seed: int) -> dict[str, float]:
    """One more view, of 10, 50 or 200 normal columns, or of normal edges."""
    rng, (labelled, scored) = np.random.default_rng(seed), case.split(seed)
    if isinstance(case.X, GraphSet):
        A = np.stack([view.values for view in case.X.views.values()], 1)
        case = replace(case, X=GraphSet.from_dense(A))
        X = GraphSet.from_dense(np.concatenate([A, rng.normal(size=A[:, :1].shape)], 1))
    else:
        views = case.X if isinstance(case.X, dict) else {"real": case.X}
        X = views | {"noise": rng.normal(size=(len(case.y), (10, 50, 200)[seed % 3]))}
    model = replace(case, X=X).fit(labelled)
    *real, added = 100 * model.opinions_.weight.mean(0)
    change = case.score(scored, model.transduction_[scored]) - case.run(seed)
    return {"change": change, "its weight": added, "least real weight": min(real)}


def half(case: Case, seed: int) -> dict[str, float]:
    """Half of the rows labelled, beside tuned boosting on a table or a tuned SVM on an array."""
    case = replace(case, n_labels=len(case.y) // 2)
    labelled, scored = case.split(seed)
    if isinstance(case.X, pd.DataFrame):
        X = case.X.astype(dict.fromkeys(case.X.select_dtypes(exclude="number"), "category"))
        grid = {"learning_rate": [0.03, 0.1], "max_leaf_nodes": [4, 8, 31], "max_iter": [100, 300]}
        search = GridSearchCV(HistGradientBoostingClassifier(random_state=0), grid, cv=3)
    else:
        X = case.X / case.X.std() / case.X.shape[1] ** 0.5
        search = GridSearchCV(SVC(), {"C": [3, 30], "gamma": [0.5, 1, 2]}, cv=3)
    search.fit(take(X, labelled), case.y[labelled])
    return {
        "default": case.run(seed),
        "tuned peer": case.score(scored, search.predict(take(X, scored))),
    }


CHECKS = {"new-rows": new_rows, "noise": noise, "half": half}
NAMES = [
    *(f"{check}/{name}" for check in ("new-rows", "noise") for name in cases.ROWS),
    *("noise/brains", "half/adult", "half/mnist"),
]


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    check, case = name.split("/")
    return CHECKS[check](cases.load(folder, case), seed)


if __name__ == "__main__":
    cases.report(measure, cases.arguments(__doc__, NAMES))
