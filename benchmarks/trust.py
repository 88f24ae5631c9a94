"""Whether the estimate, the doubts and the advice can be believed.

python -m benchmarks.trust FOLDER [CHECK/CASE ...]
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import cases
from benchmarks.cases import Case, take
from manyview import GraphClassifier


def sets(case: Case, seed: int) -> dict[str, float]:
    """Prediction sets asked for 90%, and answers asked for a precision of 95%."""
    labelled, scored = case.split(seed)
    model = case.fit(labelled)
    proba, truth = model.label_distributions_[scored], case.y[scored]
    found, kept = model.sets_from(proba), proba.max(1) >= model.estimate_.threshold(0.95)
    return {
        "coverage": 100 * found[np.arange(len(truth)), truth].mean(),
        "classes in 100 sets": 100 * found.sum(1).mean(),
        "kept": 100 * kept.mean(),
        "precision": 100 * (proba.argmax(1) == truth)[kept].mean() if kept.any() else np.nan,
    }


def shuffled(case: Case, seed: int) -> dict[str, float]:
    """The estimate from labels that say nothing."""
    labelled, y = case.split(seed)[0], case.y.copy()
    y[labelled] = np.random.default_rng(seed).permutation(y[labelled])
    estimate = replace(case, y=y).fit(labelled).estimate_
    return {"balanced": 100 * estimate.balanced_accuracy, "chance": 100 / len(estimate.recall)}


def unknown(case: Case, seed: int) -> dict[str, float]:
    """No label for the last three classes: how well uncertainty finds their rows."""
    (labelled, scored), novel = case.split(seed), case.y > case.y.max() - 3
    uncertainty = case.fit(labelled[~novel[labelled]]).opinions_.uncertainty
    kept = np.setdiff1d(np.flatnonzero(~novel), scored[::5])
    model = Case(take(case.X, kept), case.y[kept]).fit(np.flatnonzero(np.isin(kept, labelled)))
    later = model.opinions(take(case.X, scored[::5])).uncertainty
    return {
        "AUROC": 100 * roc_auc_score(novel[scored], uncertainty[scored]),
        "when they come only after the fit": 100 * roc_auc_score(novel[scored[::5]], later),
    }


def views(case: Case, seed: int) -> dict[str, float]:
    """80% labelled. Each new row has one view from a row of another class, or lacks one."""
    labelled, new = replace(case, n_labels=len(case.y) * 4 // 5).split(seed)
    model = Case(take(case.X, labelled), case.y[labelled]).fit(np.arange(len(labelled)))
    rng, clean = np.random.default_rng(seed), take(case.X, new)
    donors = np.array([rng.choice(new[case.y[new] != label]) for label in case.y[new]])
    hit = rng.choice(list(clean), len(new))[:, None]
    found = {}
    for title, X in {
        "clean": clean,
        "swapped": {v: np.where(hit == v, case.X[v][donors], part) for v, part in clean.items()},
        "missing": {v: np.where(hit == v, np.nan, part) for v, part in clean.items()},
    }.items():
        answers = model.answer(X)
        found[title] = case.score(new, answers.proba.argmax(1))
        found[f"conflict, {title}"] = 100 * answers.opinions.conflict.mean()
    return found


def flipped(case: Case, seed: int) -> dict[str, float]:
    """A tenth of the labels changed to another class."""
    (labelled, scored), rng, y = case.split(seed), np.random.default_rng(seed), case.y.copy()
    wrong = rng.choice(labelled, len(labelled) // 10, replace=False)
    y[wrong] = (y[wrong] + rng.integers(1, y.max() + 1, len(wrong))) % (y.max() + 1)
    model = replace(case, y=y).fit(labelled)
    return {
        f"found among the first {len(wrong)}": np.isin(model.suspects_[: len(wrong)], wrong).sum(),
        "change": case.score(scored, model.transduction_[scored]) - case.run(seed),
    }


def suggest(case: Case, seed: int) -> dict[str, float]:
    """From 20 labels: 80 more suggested in rounds of 20, against 180 more at random."""
    random, scored = replace(case, n_labels=200).split(seed)
    labelled = random[:20]
    for _ in range(4):
        labelled = np.r_[labelled, case.fit(labelled).suggest(20)]
    scored = np.setdiff1d(scored, labelled)
    return {
        title: case.score(scored, case.fit(given).transduction_[scored])
        for title, given in {"80 suggested": labelled, "180 at random": random}.items()
    }


def planted(case: Case, seed: int) -> dict[str, float]:
    """Random classes, with ten edges of one view raised by 1.5 deviations in one of them."""
    rng = np.random.default_rng(seed)
    A, y = (
        np.stack([view.values for view in case.X.views.values()], 1),
        rng.integers(2, size=len(case.y)),
    )
    pairs = np.argwhere(np.triu(A[:, -1].std(0) > 0, 1))
    chosen = rng.choice(pairs, 10, replace=False)
    for i, j in chosen:
        A[:, -1, i, j] = A[:, -1, j, i] = A[:, -1, i, j] + 1.5 * A[:, -1, i, j].std() * y
    top = GraphClassifier(random_state=0).fit(A, y).importance_.edges[:10]
    wanted = {(f"view{A.shape[1] - 1}", str(i), str(j)) for i, j in chosen}
    return {
        "among the first 10": len(wanted & set(zip(top.view, top.source, top.target, strict=True)))
    }


CHECKS = {f.__name__: f for f in (sets, shuffled, unknown, views, flipped, suggest, planted)}
NAMES = [
    *("suggest/mnist", "suggest/usps", "unknown/mnist", "views/handwritten", "flipped/mnist"),
    *(f"shuffled/{name}" for name in ("mnist", "handwritten", "adult", "brains", "mutag")),
    *(f"sets/{name}" for name, (_, labels) in cases.ROWS.items() if labels >= 100),
    "planted/brains",
]


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    check, case = name.split("/")
    return CHECKS[check](cases.load(folder, case), seed)


if __name__ == "__main__":
    cases.report(measure, cases.arguments(__doc__, NAMES))
