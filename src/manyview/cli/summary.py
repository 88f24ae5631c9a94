"""What a command did, for people or as JSON."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import typer

if TYPE_CHECKING:
    from manyview.evidence import Opinions
    from manyview.io.graphs.source import Source
    from manyview.io.views import Layout

Summary: TypeAlias = dict[str, Any]


def counts(labels: Iterable[object]) -> dict[str, int]:
    """How many of each label, the commonest first."""
    return {str(label): n for label, n in Counter(labels).most_common() if label is not None}


def graphs_summary(source: "Source", opinions: "Opinions") -> Summary:
    """The part that every command on graphs shares."""
    weights = dict(zip(opinions.view_names, opinions.weight.mean(0).tolist(), strict=True))
    return {"graphs": len(source.table), "view_weights": weights, "masked": dict(source.masked)}


def estimate_summary(model: object) -> Summary | None:
    """The model's out-of-fold estimate, if it made one."""
    estimate = getattr(model, "estimate_", None)
    if estimate is None:
        return None
    shares = ("accuracy", "balanced_accuracy", "majority")
    intervals = {name: list(getattr(estimate, name)) for name in ("interval", "balanced_interval")}
    return {name: float(getattr(estimate, name)) for name in shares} | intervals


def _tally(counted: dict[str, int], most: int = 12) -> str:
    parts = [f"{name} {n:,}" for name, n in counted.items()]
    rest = f" and {len(parts) - most:,} more" if len(parts) > most else ""
    return ", ".join(parts[:most]) + rest


def _estimate(estimate: Summary) -> str:
    low, high = estimate["interval"]
    balanced_low, balanced_high = estimate["balanced_interval"]
    return (
        f"{estimate['accuracy']:.1%} out of fold (95% interval {low:.1%} to {high:.1%}); "
        f"always the commonest class {estimate['majority']:.1%}; "
        f"balanced {estimate['balanced_accuracy']:.1%} ({balanced_low:.1%} to {balanced_high:.1%})"
    )


def _views(views: "Layout") -> str:
    widths = {
        name: sum(kind if isinstance(kind, int) else 1 for kind in kinds.values())
        for name, kinds in views.items()
    }
    return ", ".join(f"{name} ({n:,} feature{'s' * (n != 1)})" for name, n in widths.items())


def _weights(weights: dict[str, float]) -> str:
    return "mean weight " + ", ".join(f"{view} {weight:.2f}" for view, weight in weights.items())


_LINES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "data": ("Data", str),
    "rows": ("Rows", "{:,}".format),
    "graphs": ("Graphs", "{:,}".format),
    "labelled": ("Labelled", lambda given: f"{sum(given.values()):,}: {_tally(given)}"),
    "views": ("Views", _views),
    "view_weights": ("Views", _weights),
    "masked": ("Masked", lambda nodes: f"graphs that lack a region: {_tally(nodes)}"),
    "predicted": ("Predicted", _tally),
    "dimensions": ("Embedding", "{:,} dimensions".format),
    "cluster": ("Clusters", lambda sizes: ", ".join(f"{n:,} in {k}" for k, n in sizes.items())),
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
