"""The row job: a table with a few labels in, the other labels out."""

from manyview.nodes.classifier import NodeClassifier

__all__ = ["NodeClassifier"]
