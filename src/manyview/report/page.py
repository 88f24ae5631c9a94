"""Filling the template, and keeping or showing the page."""

import math
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from manyview.evidence import Estimate
from manyview.files import replacing
from manyview.report import layout, plots, scores, tables
from manyview.report.result import Result


@dataclass(frozen=True)
class Report:
    """One HTML page, which needs no other file and no network."""

    html: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page. If that fails, an earlier file stays as it was."""
        with replacing(path) as draft:
            draft.write_text(self.html, encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        """A frame, so that the page and the notebook keep their styles to themselves."""
        return (
            f'<iframe sandbox="allow-same-origin" title="Report" srcdoc="{escape(self.html)}"'
            ' style="width: 100%; height: 800px; border: 0"></iframe>'
        )


def render(result: Result) -> Report:
    """The report on a result."""
    templates = Environment(
        loader=PackageLoader("manyview.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": _percent, "count": "{:,}".format}
    palette = plots.colours(len(result.classes))
    templates.globals |= {"result": result, "palette": palette, "most": tables.MOST}
    page = templates.get_template("page.html").render(
        noun=result.noun,
        total=len(result.labels),
        labelled=int((result.labels >= 0).sum()),
        numbered=len(result.classes) > plots.MOST_NAMED,
        estimate=result.estimate,
        scored=result.estimate and _scored(result.estimate),
        confounds=result.estimate and tables.confounds(result, result.estimate),
        map=_map(result, palette),
        classes=tables.classes(result),
        views=tables.views(result),
        clashes=np.count_nonzero(np.diff(result.labels[result.audit.near_copies])),
        suspects=result.held_out and tables.suspects(result, result.held_out),
        least_sure=tables.unlabelled(result, tables.least_sure(result)),
        suggestions=tables.unlabelled(result, result.suggestions),
        nodes=tables.ranked(result, "nodes"),
        edges=tables.ranked(result, "edges"),
    )
    return Report(page)


def _percent(share: float, decimals: int = 1) -> str:
    return "–" if math.isnan(share) else f"{share:.{decimals}%}"


def _scored(estimate: Estimate) -> dict[str, Any]:
    confusion = scores.confusion(estimate)
    return {
        "over_majority": scores.lead(estimate, np.asarray(confusion.sum(1).argmax())),
        "over_logistic": scores.lead(estimate, estimate.baseline.argmax(1)),
        "confusion": confusion,
        "confusion_plot": len(confusion) > plots.MOST_NAMED and plots.confusion(confusion),
        "mistakes": tables.mistakes(confusion),
        "confidence": float(estimate.proba.max(1).mean()),
        "calibration_plot": plots.calibration(estimate),
        "kept_plot": plots.kept(estimate),
    }


def _map(result: Result, palette: list[str]) -> dict[str, Any]:
    shown = layout.sample(result.answers)
    points, method = layout.flatten(result.embedding[shown])
    labelled = result.labels[shown] >= 0
    return {
        "shown": len(shown),
        "method": method,
        "by_class": plots.class_map(points, result.answers[shown], labelled, palette),
        "by_uncertainty": plots.uncertainty_map(points, result.opinions.uncertainty[shown]),
        "scale": plots.uncertainty_scale(),
    }
