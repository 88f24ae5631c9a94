"""What a fitted model says of its own worth, by the user's names, as plain values."""

from typing import TYPE_CHECKING, Any

from manyview.cli.summary import Summary

if TYPE_CHECKING:
    from manyview.arrays import Array
    from manyview.io.cohort import Cohort

_MOST = 10  # of each ranked list
_SCORES = (
    "accuracy",
    "interval",
    "balanced_accuracy",
    "balanced_interval",
    "roc_auc",
    "roc_auc_interval",
    "majority",
)
_NO_FAIR_SAMPLE = (
    "The suggested labels were picked for being hard, so the estimate is on no fair sample."
)
_ASK_FOR_AUDIT = "--audit N writes a sheet of random rows to label, as an audit set."


def findings(model: Any, cohort: "Cohort", proba: "Array") -> Summary:
    """The estimate, audit and suspects. `proba` is out of fold for the labelled instances."""
    found: Summary = {"id": cohort.keyed[1], "estimate": None, **_audit(model.audit_, cohort)}
    if not hasattr(model, "estimate_"):
        return found
    estimate = model.estimate_
    recalls = zip(model.classes_, estimate.recall, estimate.recall_interval, strict=True)
    return found | {
        "estimate": _scores(estimate)
        | {
            "on_audit_set": cohort.audit_set is not None,
            "recall": {str(c): {"recall": r, "interval": ends} for c, r, ends in recalls},
            "logistic": estimate.logistic and _scores(estimate.logistic),
            "p_value": estimate.p_value,
            "caveats": [*estimate.caveats, *sheet_caveats(model, cohort)],
        },
        "confounds": {name: _confound(estimate, v) for name, v in cohort.confounds.items()},
        "suspects": _suspects(model, cohort, proba),
    }


def sheet_caveats(model: Any, cohort: "Cohort") -> list[str]:
    """What the command knows of how the labels were chosen, and the model does not."""
    from manyview.io.sheets import SUGGESTED

    if cohort.audit_set is None and (cohort.chosen_as == SUGGESTED).any():
        return [f"{_NO_FAIR_SAMPLE} {_ASK_FOR_AUDIT}"]
    own = model.estimate_.caveats if hasattr(model, "estimate_") else ()
    if cohort.n_unlabelled and any("audit set" in caveat for caveat in own):
        return [_ASK_FOR_AUDIT]
    return []


def explanations(model: Any, cohort: "Cohort", rows: "Array") -> list[Summary]:
    """For each row, the labelled rows and the views that drove its answer."""

    def drivers(why: Any) -> list[Summary]:
        first = why.labelled[:_MOST]
        told = zip(cohort.names(first), cohort.labels[first], why.influence, strict=False)
        return [{"id": name, "label": label, "influence": share} for name, label, share in told]

    told = zip(cohort.names(rows), model.transduction_[rows], model.explain(rows), strict=True)
    return [
        {"id": name, "class": label, "labelled": drivers(why), "views": why.views}
        for name, label, why in told
    ]


def importance(model: Any) -> Summary | None:
    """The views, nodes and edges that counted most, if the method can tell."""
    ranked = getattr(model, "importance_", None)
    parts = ("views", "nodes", "edges")
    return ranked and {p: getattr(ranked, p).head(_MOST).to_dict("records") for p in parts}


def _scores(estimate: Any) -> Summary:
    return {"labels": len(estimate.index)} | {name: getattr(estimate, name) for name in _SCORES}


def _confound(estimate: Any, values: "Array") -> Summary:
    found = estimate.confound(values)
    levels = {str(name): _scores(level) for name, level in found.levels.items()}
    return {"alone": _scores(found.alone), "levels": levels}


def _audit(audit: Any, cohort: "Cohort") -> Summary:
    pairs = zip(*map(cohort.names, audit.near_copies.T), audit.copy_views, strict=True)
    copies = [{"ids": [first, second], "view": view} for first, second, view in pairs]
    return {"near_copies": copies, "giveaways": list(audit.giveaways)}


def _suspects(model: Any, cohort: "Cohort", proba: "Array") -> Summary | None:
    ranked = model.suspects_
    guess = model.classes_[proba[ranked].argmax(1)]
    differs = guess != cohort.labels[ranked]
    first = ranked[differs][:_MOST]
    told = zip(cohort.names(first), first, guess[differs], strict=False)
    listed = [
        {"id": name, "label": cohort.labels[i], "looks_like": other, "confidence": proba[i].max()}
        for name, i, other in told
    ]
    return {"count": differs.sum(), "first": listed}
