"""Classify rows and graphs seen through several views, and say how far to trust each answer."""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.graphs import GraphClassifier, GraphSet
    from manyview.nodes import NodeClassifier

__all__ = ["GraphClassifier", "GraphSet", "InputError", "NodeClassifier", "load"]

# Imported on first use, so that `manyview --help` does not wait for torch.
_HOMES = {"GraphClassifier": "graphs", "GraphSet": "graphs", "NodeClassifier": "nodes"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'manyview' has no attribute {name!r}")
    return getattr(import_module(f"manyview.{_HOMES[name]}"), name)


def load(path: str | PathLike[str], device: str = "auto") -> "NodeClassifier | GraphClassifier":
    """Open a model that `save` wrote, to run on `device`. Nothing in the file is executed."""
    from manyview.estimator.base import restore
    from manyview.graphs import GraphClassifier
    from manyview.nodes import NodeClassifier

    kinds: list[type[NodeClassifier | GraphClassifier]] = [NodeClassifier, GraphClassifier]
    return restore(path, kinds, device)
