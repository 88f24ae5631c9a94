"""What a command did, for people or as JSON."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import typer

if TYPE_CHECKING:
    from manyview.io.table import Table
    from manyview.io.views import Layout

Summary: TypeAlias = dict[str, Any]


def counts(labels: Iterable[object]) -> dict[str, int]:
    """How many of each label, the commonest first."""
    return {str(label): n for label, n in Counter(labels).most_common() if label is not None}


def answers_summary(answered: "Table", out: Path | None, notes: list[str]) -> Summary:
    """The part that every command with answers shares."""
    from manyview.io.answers import ANSWERS

    added = answered.names[-len(ANSWERS) :]
    if added != list(ANSWERS):
        notes = [*notes, f"The usual names are taken, so the answers are {', '.join(added)}."]
    predicted = counts(answered.column(added[0]).to_pylist())
    return {"rows": len(answered), "predicted": predicted, "out": out and str(out), "notes": notes}


def estimate_summary(model: object) -> Summary | None:
    """The model's out-of-fold estimate, if it made one."""
    estimate = getattr(model, "estimate_", None)
    if estimate is None:
        return None
    shares = ("accuracy", "balanced_accuracy", "majority")
    interval = [float(end) for end in estimate.interval]
    return {name: float(getattr(estimate, name)) for name in shares} | {"interval": interval}


def _tally(counted: dict[str, int], most: int = 12) -> str:
    parts = [f"{name} {n:,}" for name, n in counted.items()]
    rest = f" and {len(parts) - most:,} more" if len(parts) > most else ""
    return ", ".join(parts[:most]) + rest


def _estimate(estimate: Summary) -> str:
    low, high = estimate["interval"]
    return (
        f"{estimate['accuracy']:.1%} out of fold (95% interval {low:.1%} to {high:.1%}); "
        f"balanced {estimate['balanced_accuracy']:.1%}; "
        f"always the commonest class {estimate['majority']:.1%}"
    )


def _views(views: "Layout") -> str:
    widths = {
        name: sum(kind if isinstance(kind, int) else 1 for kind in kinds.values())
        for name, kinds in views.items()
    }
    return ", ".join(f"{name} ({n:,} feature{'s' * (n != 1)})" for name, n in widths.items())


_LINES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "data": ("Data", str),
    "rows": ("Rows", "{:,}".format),
    "labelled": ("Labelled", lambda given: f"{sum(given.values()):,}: {_tally(given)}"),
    "views": ("Views", _views),
    "predicted": ("Predicted", _tally),
    "estimate": ("Estimate", _estimate),
    "hidden": ("Accuracy", "{0[accuracy]:.1%} on the {0[rows]} hidden labels".format),
    "out": ("Wrote", str),
    "model": ("Model", str),
}


def show(summary: Summary, as_json: bool) -> None:
    """Print the summary on standard output."""
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
        return
    lines = [(title, say(summary[key])) for key, (title, say) in _LINES.items() if summary.get(key)]
    for title, text in [*lines, *(("Note", note) for note in summary["notes"])]:
        typer.echo(f"{title:<10} {text}")
