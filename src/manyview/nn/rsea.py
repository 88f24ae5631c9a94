"""RSEA-MVGNN whole: reliable structural enhancement, then reliable aggregation, layer by layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from manyview.errors import InputError
from manyview.nn.batch import GraphBatch
from manyview.nn.dirichlet import Evidence, evidential_loss, view_weights
from manyview.nn.enhancement import enhancement_order, round_of, rounds_kept, uncertainty_by_round
from manyview.store import record


@record("rsea-settings")
@dataclass(frozen=True)
class RSEASettings:
    """The model and its training; see docs/methods.md."""

    hidden_size: int = 64
    n_layers: int = 2
    enhancement: Literal["reliable", "fixed"] = "reliable"  # "fixed" is the ablation RSEA-1
    fixed_rounds: int = 2  # under "fixed": 15% of the nodes; 0 enhances none
    reliable_aggregation: bool = True  # False is the ablation RSEA-2
    regularisation: float = 0.02  # λ
    refresh_every: int = 10  # epochs between new orders of the nodes in later layers
    learning_rate: float = 0.01
    halve_every: int = 25
    patience: int = 25
    max_epochs: int = 60

    def __post_init__(self) -> None:
        if self.n_layers < 1 or self.enhancement not in ("reliable", "fixed"):
            raise InputError(
                f"RSEA needs n_layers above 0, and enhancement 'reliable' or 'fixed'; got {self}."
            )


class RSEALayerOutput(NamedTuple):
    """An instance is a graph, or a node in a node task."""

    x: Tensor  # (views, nodes, width): Eq. 12
    embedding: Tensor  # (instances, width): Eq. 13
    evidence: Tensor  # (instances, classes), of all views together
    view_evidence: Tensor  # (views, instances, classes); 0 for a missing view
    weight: Tensor  # (views, instances): Eq. 11
    order: Tensor  # (views, nodes): the turn at which Algorithm 1 picks each node
    enhanced: Tensor  # (views, nodes): those that it enhanced
    uncertainty_by_round: Tensor  # (views, graphs, rounds + 1)
    present: Tensor  # (views, instances)


class RSEALayer(nn.Module):
    """Eq. 6 to 13. Each view has its own weights, which all instances share.

    `pooled=False` gives each node its own opinions, for a node task.
    """

    def __init__(
        self,
        in_channels: int,
        num_views: int,
        num_classes: int,
        settings: RSEASettings,
        pooled: bool = True,
    ) -> None:
        super().__init__()
        self.settings, self.pooled, width = settings, pooled, settings.hidden_size
        self.intra = nn.Parameter(
            torch.randn(num_views, in_channels, width) * (2 / in_channels) ** 0.5
        )
        self.bias = nn.Parameter(torch.zeros(num_views, 1, width))
        self.view_evidence = nn.ModuleList(Evidence(width, num_classes) for _ in range(num_views))
        self.inter = nn.Parameter(torch.eye(num_views) / 2 + 1 / (2 * num_views))
        self.evidence = Evidence(width, num_classes)

    def forward(
        self, x: Tensor, graphs: GraphBatch, order: Tensor | None = None
    ) -> RSEALayerOutput:
        """`x` is (views, nodes, in_channels). An earlier call's `order` saves finding it again."""
        order = enhancement_order(x, graphs) if order is None else order
        plain, raised = graphs.adjacency.products(x @ self.intra)
        rounds = round_of(order, graphs)
        with torch.no_grad():
            logits = (self._logits(self._activate(z)) for z in (plain, raised))
            trace = uncertainty_by_round(next(logits), next(logits), rounds, graphs, self.pooled)
        kept: Tensor | int = self.settings.fixed_rounds
        if self.settings.enhancement == "reliable":
            kept = rounds_kept(trace).flatten()[graphs.owner]
        enhanced = (rounds <= kept) & graphs.mask
        x = self._activate(plain.lerp(raised, enhanced[..., None].to(x.dtype)))  # Eq. 6

        present = graphs.sizes > 0 if self.pooled else graphs.mask
        view_evidence = Evidence.activate(self._logits(self._pool(x, graphs))) * present[..., None]
        count = present.sum(0).clamp_min(1)
        weight = present.to(x.dtype) / count
        if self.settings.reliable_aggregation:
            weight = view_weights(view_evidence, present)
        factor = (weight * count).index_select(1, graphs.batch) if self.pooled else weight * count
        weighted = x * (factor * graphs.mask)[..., None]
        x = F.relu(self.inter @ weighted.flatten(1)).view_as(x)  # Eq. 12
        embedding = (self._pool(x, graphs) * present[..., None]).sum(0) / count[:, None]  # Eq. 13
        evidence = self.evidence(embedding) * present.any(0)[:, None]
        return RSEALayerOutput(
            x, embedding, evidence, view_evidence, weight, order, enhanced, trace, present
        )

    def _activate(self, x: Tensor) -> Tensor:
        """Eq. 6's σ: a ReLU, squashed to a mean square below 4.

        Eq. 9 can multiply a hub's output by its degree, which unsquashed would drown the rest.
        """
        x = F.relu(x + self.bias)
        return x * torch.rsqrt(1 + torch.linalg.vecdot(x, x)[..., None] / (4 * x.shape[-1]))

    def _logits(self, x: Tensor) -> Tensor:
        return torch.stack([head.linear(z) for head, z in zip(self.view_evidence, x, strict=True)])  # type: ignore[operator]

    def _pool(self, x: Tensor, graphs: GraphBatch) -> Tensor:
        return graphs.mean(x) if self.pooled else x


class RSEA(nn.Module):
    """A stack of `RSEALayer`s. Each enhances the original adjacency, not the last layer's.

    >>> ring = torch.tensor([[0, 1, 2, 3, 4], [1, 2, 0, 4, 3]])
    >>> graphs = GraphBatch.from_edges([ring, ring.flip(0)], torch.tensor([0, 0, 0, 1, 1]), 2)
    >>> model = RSEA(4, num_views=2, num_classes=3)
    >>> layers = model(torch.randn(5, 4), graphs)
    >>> model.loss(layers, torch.tensor([2, 0])).backward()
    >>> layers[-1].embedding.shape
    torch.Size([2, 64])
    """

    def __init__(
        self,
        in_channels: int,
        num_views: int,
        num_classes: int,
        settings: RSEASettings | None = None,
        pooled: bool = True,
    ) -> None:
        super().__init__()
        self.settings = s = settings or RSEASettings()
        widths = [in_channels] + [s.hidden_size] * (s.n_layers - 1)
        self.layers = nn.ModuleList(RSEALayer(w, num_views, num_classes, s, pooled) for w in widths)

    def forward(
        self, x: Tensor, graphs: GraphBatch, orders: Sequence[Tensor] = ()
    ) -> list[RSEALayerOutput]:
        """`x` is (nodes, d) or (views, nodes, d). `orders` are the first layers' known orders."""
        x, outputs = x.expand(*graphs.mask.shape, -1), []
        for depth, layer in enumerate(self.layers):
            outputs.append(layer(x, graphs, orders[depth] if depth < len(orders) else None))
            x = outputs[-1].x
        return outputs

    def loss(
        self, outputs: Sequence[RSEALayerOutput], labels: Tensor, weight: Tensor | None = None
    ) -> Tensor:
        """Eq. 15, averaged over instances by their `weight`. An unlabelled one weighs 0."""
        total = outputs[0].x.new_zeros(())
        weight = total.new_ones(len(labels)) if weight is None else weight
        for layer, output in zip(self.layers, outputs, strict=True):
            by_view = evidential_loss(output.view_evidence, labels) * output.present
            each = evidential_loss(output.evidence, labels) + by_view.sum(0)
            size = torch.cat([parameter.flatten() for parameter in layer.parameters()]).norm()
            total = (
                total + each @ weight / weight.count_nonzero() + self.settings.regularisation * size
            )
        return total
