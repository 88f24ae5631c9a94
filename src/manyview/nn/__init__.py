"""The papers' layers and losses as plain modules: tensors in, tensors out."""

from manyview.nn.attention import DensityAwareAttention, hyperedge_density, node_density
from manyview.nn.batch import GraphBatch
from manyview.nn.dirichlet import Evidence, evidential_loss, opinion, view_weights
from manyview.nn.dualhgnn import DualHGNN, DualHGNNOutput, DualHGNNSettings, Scaffold
from manyview.nn.enhancement import enhancement_order
from manyview.nn.hypergraph import Hypergraph
from manyview.nn.rsea import RSEA, RSEALayer, RSEALayerOutput, RSEASettings
from manyview.nn.structure import HypergraphLearner, StructureLoss, structure_loss

__all__ = [
    "RSEA",
    "DensityAwareAttention",
    "DualHGNN",
    "DualHGNNOutput",
    "DualHGNNSettings",
    "Evidence",
    "GraphBatch",
    "Hypergraph",
    "HypergraphLearner",
    "RSEALayer",
    "RSEALayerOutput",
    "RSEASettings",
    "Scaffold",
    "StructureLoss",
    "enhancement_order",
    "evidential_loss",
    "hyperedge_density",
    "node_density",
    "opinion",
    "structure_loss",
    "view_weights",
]
