"""The graph job: instances that are each a graph in several views."""

from manyview.graphs.classifier import GraphClassifier
from manyview.graphs.graph_set import GraphSet

__all__ = ["GraphClassifier", "GraphSet"]
