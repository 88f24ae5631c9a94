"""What a command did, for people or as JSON."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import typer

from manyview.cli.wording import lines

if TYPE_CHECKING:
    from manyview.evidence import Opinions
    from manyview.io.graphs.source import Source

Summary: TypeAlias = dict[str, Any]


def counts(labels: Iterable[object]) -> dict[str, int]:
    """How many of each label, the commonest first."""
    return {str(label): n for label, n in Counter(labels).most_common() if label is not None}


def graphs_summary(source: "Source", opinions: "Opinions") -> Summary:
    """The part that every command on graphs shares."""
    weights = dict(zip(opinions.view_names, opinions.weight.mean(0).tolist(), strict=True))
    return {"graphs": len(source.table), "view_weights": weights, "masked": dict(source.masked)}


def show(summary: Summary, as_json: bool) -> None:
    """Print the summary on standard output."""
    if as_json:
        typer.echo(json.dumps(_plain(summary), indent=2))
        return
    for title, text in lines(_plain(summary)):
        typer.echo(f"{title:<10} {text}")


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with None for NaN and infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
