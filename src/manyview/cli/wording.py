"""A summary in words: for each of its parts, a title and any number of lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

Part = dict[str, Any]

_FEW = 3  # of a list of long items; the JSON has more


def lines(summary: Part) -> Iterator[tuple[str, str]]:
    """Each line's title and text. `summary` has None for every figure that is not defined."""
    for key, say in _PARTS.items():
        if summary.get(key):
            yield from say(summary[key], summary.get("id", ""))


def _some(parts: Sequence[str], most: int = 12, total: int = 0, between: str = ", ") -> str:
    rest = (total or len(parts)) - len(parts[:most])
    return between.join(parts[:most]) + (f" and {rest:,} more" if rest else "")


def _tally(counted: dict[str, int]) -> str:
    return _some([f"{name} {n:,}" for name, n in counted.items()])


def _figure(value: float, interval: Sequence[float], form: str = ".1%") -> str:
    return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"


def _views(views: Part) -> str:
    widths = {
        name: sum(kind if isinstance(kind, int) else 1 for kind in kinds.values())
        for name, kinds in views.items()
    }
    return ", ".join(f"{name} ({n:,} feature{'s' * (n != 1)})" for name, n in widths.items())


def _weights(weights: dict[str, float]) -> str:
    return "mean weight " + ", ".join(f"{view} {weight:.2f}" for view, weight in weights.items())


def _unassigned(left: Part) -> str:
    goal = f"a precision of {left['precision'] * 100:g}%"
    if left["threshold"] is None:
        return f"{left['rows']:,} left blank: no confidence reaches {goal} out of fold"
    return f"{left['rows']:,} left blank: {goal} needs a confidence of {left['threshold']:.3f}"


def _sets(sets: Part) -> str:
    aim = f"{sets['coverage'] * 100:g}% coverage{' of each class' * sets['by_class']}"
    return f"{sets['mean_size']:.2f} classes on average, for {aim}"


def _sheet(sheet: Part) -> str:
    asked = _tally({why: n for why, n in sheet.items() if why != "file" and n})
    return f"{asked}. Fill it in, then run again with --labels {sheet['file']} added"


def _estimate(found: Part, _: str) -> Iterator[tuple[str, str]]:
    (low, high), kind = found["interval"], "audit labels" if found["on_audit_set"] else "labels"
    interval = f"(95% interval {low:.1%} to {high:.1%})"
    yield (
        "Estimate",
        f"{found['accuracy']:.1%} out of fold {interval} on {found['labels']:,} {kind}",
    )
    scores = "balanced " + _figure(found["balanced_accuracy"], found["balanced_interval"])
    if found["roc_auc"] is not None and None not in found["roc_auc_interval"]:
        scores += "; ROC-AUC " + _figure(found["roc_auc"], found["roc_auc_interval"], ".3f")
    yield "", scores
    known = [(name, r) for name, r in found["recall"].items() if r["recall"] is not None]
    known.sort(key=lambda item: item[1]["recall"])
    recalls = [f"{name} {_figure(r['recall'], r['interval'], '.0%')}" for name, r in known]
    yield "Recall", "lowest first: " * (len(recalls) > 4) + _some(recalls, 4)
    baselines = f"always the commonest class {found['majority']:.1%}"
    if logistic := found["logistic"]:
        baselines += "; logistic regression " + _figure(logistic["accuracy"], logistic["interval"])
    yield "Baselines", baselines
    if found["p_value"] is not None:
        yield "Chance", f"p = {found['p_value']:.3g} against refits on shuffled labels"
    yield from (("Caveat", caveat) for caveat in found["caveats"])


def _confounds(confounds: Part, _: str) -> Iterator[tuple[str, str]]:
    for name, found in confounds.items():
        alone = found["alone"]
        score = _figure(alone["accuracy"], alone["interval"])
        yield "Confound", f"{name} alone scores {score}, balanced {alone['balanced_accuracy']:.1%}"
        levels = [
            f"{level}: {within['accuracy']:.1%} of {within['labels']:,}"
            for level, within in found["levels"].items()
        ]
        yield "", "the model within " + _some(levels, 6, between="; ")


def _copies(copies: list[Part], key: str) -> Iterator[tuple[str, str]]:
    pairs = [
        " and ".join(pair["ids"]) + ("" if pair["view"] == "all" else f" in {pair['view']}")
        for pair in copies
    ]
    yield "Copies", f"nearly the same, so kept in one fold: {key} {_some(pairs, _FEW, 0, '; ')}"


def _giveaways(names: list[str]) -> str:
    return f"each alone gives the label away, so check for a leak: {_some(names)}"


def _suspects(suspects: Part, key: str) -> Iterator[tuple[str, str]]:
    if suspects["count"]:
        yield "Check", f"labels that differ from the out-of-fold answer: {suspects['count']:,}"
    for one in suspects["first"][:_FEW]:
        doubt = f"looks like {one['looks_like']} ({one['confidence']:.0%})"
        yield "", f"{key} {one['id']} is labelled {one['label']}, and {doubt}"


def _explained(rows: list[Part], key: str) -> Iterator[tuple[str, str]]:
    for row in rows:
        drivers = [f"{d['id']} ({d['label']}, {d['influence']:.0%})" for d in row["labelled"][:5]]
        because = f", from the labels of {key} {', '.join(drivers)}" if drivers else ""
        yield "Why", f"{key} {row['id']} is {row['class']}{because}"
        if len(row["views"]) > 1:
            yield "", "views: " + _some([f"{v} {share:.0%}" for v, share in row["views"].items()])


def _importance(ranked: Part, _: str) -> Iterator[tuple[str, str]]:
    several = len(ranked["views"]) > 1
    where = "{view}: " * several
    forms = {"views": "{view}", "nodes": where + "{node}", "edges": where + "{source} – {target}"}
    for part, form in forms.items():
        if ranked[part] and (several or part != "views"):
            form += " (rank {best_rank:g} to {worst_rank:g})"
            yield f"Top {part}", "; ".join(form.format(**item) for item in ranked[part][:_FEW])


def _columns(columns: Part, _: str) -> Iterator[tuple[str, str]]:
    """A line a column; of a wide table, the first ones and then those that are out of the way."""
    odd = [n for n, c in columns.items() if c["kind"] != "number" or c["unused"] or c["fault"]]
    shown = set(list(dict.fromkeys([*list(columns)[:20], *odd]))[:60])
    for at, (name, column) in enumerate(item for item in columns.items() if item[0] in shown):
        kind = column["kind"]
        parts = [f"vectors of {kind:,}" if isinstance(kind, int) else kind]
        parts += [f"{column[what]:,} {what}" for what in ("distinct", "missing") if column[what]]
        verdict = f"; not a feature ({column['unused']})" if column["unused"] else ""
        yield "" if at else "Columns", f"{name}: {', '.join(parts)}{verdict}"
        if column["fault"]:
            yield "Fault", column["fault"]
    if len(columns) > len(shown):
        yield "", f"and {len(columns) - len(shown):,} more, which --json lists"


def _matrices(matrices: Part, _: str) -> Iterator[tuple[str, str]]:
    for name, matrix in matrices.items():
        use = "used by default" if matrix["default"] else "used if a --view names it"
        yield "Matrix", f"{name}: {matrix['columns']:,} columns, {use}"


_Say = Callable[[Any, str], Iterable[tuple[str, str]]]


def _line(title: str, say: Callable[[Any], str]) -> _Say:
    return lambda part, _: [(title, say(part))]


_PARTS: dict[str, _Say] = {
    "data": _line("Data", str),
    "dialect": _line("Read as", lambda found: ", ".join(f"{k} {v!r}" for k, v in found.items())),
    "files": _line("Files", "{:,}".format),
    "rows": _line("Rows", "{:,}".format),
    "graphs": _line("Graphs", "{:,}".format),
    "columns": _columns,
    "matrices": _matrices,
    "view_names": _line("Views", _some),
    "nodes": _line("Nodes", lambda n: " to ".join(f"{k:,}" for k in sorted(set(n.values())))),
    "likely_ids": _line("IDs", lambda names: f"for --id, perhaps {_some(names, _FEW)}"),
    "likely_labels": _line("Labels", lambda names: f"for --target, perhaps {_some(names, 5)}"),
    "labelled": _line("Labelled", lambda given: f"{sum(given.values()):,}: {_tally(given)}"),
    "views": _line("Views", _views),
    "view_weights": _line("Views", _weights),
    "masked": _line("Masked", lambda nodes: f"graphs that lack a region: {_tally(nodes)}"),
    "predicted": _line("Predicted", _tally),
    "unassigned": _line("Unassigned", _unassigned),
    "sets": _line("Plausible", _sets),
    "dimensions": _line("Embedding", "{:,} dimensions".format),
    "cluster": _line(
        "Clusters", lambda sizes: ", ".join(f"{n:,} in {k}" for k, n in sizes.items())
    ),
    "estimate": _estimate,
    "hidden": _line("Accuracy", "{0[accuracy]:.1%} on the {0[rows]} hidden labels".format),
    "confounds": _confounds,
    "near_copies": _copies,
    "giveaways": _line("Giveaway", _giveaways),
    "suspects": _suspects,
    "importance": _importance,
    "explained": _explained,
    "out": _line("Wrote", str),
    "sheet": _line("Sheet", _sheet),
    "model": _line("Model", str),
    "report": _line("Report", str),
    "folds": _line("Folds", str),
    "hypergraph": _line("Hypergraph", str),
    "notes": lambda notes, _: [("Note", note) for note in notes],
}
