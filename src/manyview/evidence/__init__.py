"""Opinions, their fusion, and estimates of how good the answers are."""

from manyview.evidence.estimate import Estimate
from manyview.evidence.opinions import Answers, Opinions

__all__ = ["Answers", "Estimate", "Opinions"]
