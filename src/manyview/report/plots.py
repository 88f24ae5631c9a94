"""The plots, each as the address of an image that holds its own bytes.

No text of the user's is drawn: the page sets it, in the browser's fonts, which cover any script.
"""

from base64 import b64encode
from io import BytesIO

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, PercentFormatter

from manyview.arrays import Array
from manyview.evidence import Estimate
from manyview.report import scores

MOST_NAMED = 12  # classes; more go by their numbers
_BLUE, _GREY, _INK = "#1f63a8", "#98a2ad", "#46515e"
_COLOURS = "4477aa ee7733 228833 aa3377 66ccee ccbb44 ee6677 332288 44aa99 8c5a2b 999999 222222"
_DOUBT = LinearSegmentedColormap.from_list("doubt", ["#c9d6e2", "#f2b134", "#d1392b", "#4a0d3a"])


def colours(count: int) -> list[str]:
    if count <= MOST_NAMED:
        return [f"#{colour}" for colour in _COLOURS.split()[:count]]
    return [to_hex(colormaps["turbo"](0.05 + 0.9 * (at * 0.618034 % 1))) for at in range(count)]


def class_map(points: Array, classes: Array, labelled: Array, palette: list[str]) -> str:
    axes, colour = _map(), np.array(palette)[classes]
    (x, y), size = points.T, _size(points)
    axes.scatter(x, y, size, colour, alpha=0.7, linewidths=0)
    if not labelled.all():
        axes.scatter(x[labelled], y[labelled], size, colour[labelled], ec="k", linewidths=0.5)
    halo = [withStroke(linewidth=2, foreground="white")]
    for code in np.unique(classes) if len(palette) > MOST_NAMED else ():
        own = points[classes == code]
        x, y = own[np.abs(own - np.median(own, 0)).sum(1).argmin()]
        axes.text(x, y, str(code), size=7, color="k", va="bottom", path_effects=halo)
    return _address(axes)


def uncertainty_map(points: Array, uncertainty: Array) -> str:
    axes, order = _map(), np.argsort(uncertainty)
    x, y = points[order].T
    axes.scatter(x, y, _size(points), _DOUBT(uncertainty[order]), linewidths=0)
    return _address(axes)


def uncertainty_scale() -> list[str]:
    return [to_hex(_DOUBT(share)) for share in np.linspace(0, 1, 9)]


def confusion(counts: Array) -> str:
    axes, end = _axes("Answer (class number)", "Label (class number)"), len(counts) - 0.5
    shares = np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1))
    shade = colormaps["Blues"](shares)
    shade[counts == 0] = 1
    axes.imshow(shade, extent=(-0.5, end, end, -0.5), origin="upper", interpolation="nearest")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return _address(axes)


def calibration(estimate: Estimate) -> str:
    axes = _shares("Confidence", "Accuracy")
    confidence, accuracy, low, high = np.array(scores.calibration(estimate)).T
    least = min(confidence.min(), low.min()) - 0.03
    axes.plot([least, 1], [least, 1], "--", color=_GREY, linewidth=1)
    axes.vlines(confidence, low, high, _BLUE, alpha=0.35, linewidth=2)
    axes.plot(confidence, accuracy, "o-", color=_BLUE, markersize=5, linewidth=1.2)
    return _address(axes)


def kept(estimate: Estimate) -> str:
    axes = _shares("Share kept, the most confident first", "Accuracy of those kept")
    lowest = 0.9
    for scored, colour in ((estimate.logistic, _GREY), (estimate, _BLUE)):
        share, accuracy = scores.kept(scored)
        grid = np.linspace(0.05, 1, 191)
        curve = accuracy[np.searchsorted(share, grid)]
        axes.plot(grid, curve, color=colour, linewidth=2)
        lowest = min(lowest, curve.min())
    axes.set(xlim=(0, 1), ylim=(lowest - 0.02, 1.005))
    return _address(axes)


def _size(points: Array) -> float:
    return float(np.clip(10_000 / len(points), 8, 36))


def _axes(across: str = "", up: str = "", height: float = 4.0) -> Axes:
    axes = Figure((4.8, height), layout="constrained", facecolor="white").add_subplot()
    axes.set_facecolor("white")
    axes.grid(False)
    axes.set_xlabel(across, color=_INK, size=10)
    axes.set_ylabel(up, color=_INK, size=10)
    axes.tick_params(colors=_INK, labelsize=9, length=0)
    axes.spines[:].set_color("#dde2e8")
    return axes


def _map() -> Axes:
    axes = _axes(height=3.7)
    axes.set(xticks=[], yticks=[])
    return axes


def _shares(across: str, up: str) -> Axes:
    axes = _axes(across, up, 3.3)
    axes.grid(True, color="#eef1f4")
    axes.set_axisbelow(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(PercentFormatter(1, 0))
    return axes


def _address(axes: Axes) -> str:
    figure, image = axes.get_figure(), BytesIO()
    assert isinstance(figure, Figure)
    figure.savefig(image, format="png", dpi=170, metadata={"Software": None})
    return "data:image/png;base64," + b64encode(image.getvalue()).decode()
