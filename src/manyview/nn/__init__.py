"""The papers' layers and losses as plain modules: tensors in, tensors out."""

from manyview.nn.attention import DensityAwareAttention, hyperedge_density, node_density
from manyview.nn.dualhgnn import DualHGNN, DualHGNNOutput, DualHGNNSettings, Scaffold
from manyview.nn.hypergraph import Hypergraph
from manyview.nn.structure import HypergraphLearner, StructureLoss, structure_loss

__all__ = [
    "DensityAwareAttention",
    "DualHGNN",
    "DualHGNNOutput",
    "DualHGNNSettings",
    "Hypergraph",
    "HypergraphLearner",
    "Scaffold",
    "StructureLoss",
    "hyperedge_density",
    "node_density",
    "structure_loss",
]
