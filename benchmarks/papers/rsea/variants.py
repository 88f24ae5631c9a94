"""The models that are compared: the paper's, its ablations, and other rules of fusion."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from torch import Tensor

from manyview.nn import RSEA, RSEALayerOutput

# From the views' evidence (views, n, classes) and presence (views, n) to the joint evidence.
Rule = Callable[[Tensor, Tensor], Tensor]


def dempster(evidence: Tensor, present: Tensor) -> Tensor:
    """TMC's rule (Han et al.). With b/u = e/K for K classes, it multiplies the views' 1 + e/K."""
    classes = evidence.shape[-1]
    return classes * ((1 + evidence * present[..., None] / classes).prod(0) - 1)


def averaging(evidence: Tensor, present: Tensor) -> Tensor:
    """ECML's rule (Xu et al.): each view in turn is averaged with the evidence so far."""
    joint, started = evidence[0] * present[0, :, None], present[0, :, None]
    for own, there in zip(evidence[1:], present[1:, :, None], strict=True):
        joint = ((joint + own) / 2).where(started, own).where(there, joint)
        started = started | there
    return joint


@dataclass(frozen=True)
class Variant:
    title: str
    method: str | None = "rsea"  # None fits nothing, and gives random embeddings
    changes: dict[str, Any] = field(default_factory=dict)  # to `RSEASettings`
    rule: Rule | None = None


_EQUAL_VIEWS = {"reliable_aggregation": False}
VARIANTS = {
    "rsea": Variant('`"rsea"`'),
    "auto": Variant('`"auto"`', "auto"),
    "noise": Variant("Noise", None),
    "fixed": Variant("RSEA-1: 15% of nodes enhanced", changes={"enhancement": "fixed"}),
    "plain": Variant("No node enhanced", changes={"enhancement": "fixed", "fixed_rounds": 0}),
    "equal": Variant("RSEA-2: views weigh the same", changes=_EQUAL_VIEWS),
    "tmc": Variant("TMC's rule", changes=_EQUAL_VIEWS, rule=dempster),
    "ecml": Variant("ECML's rule", changes=_EQUAL_VIEWS, rule=averaging),
}


@contextmanager
def fusing_by(rule: Rule | None) -> Iterator[None]:
    """Inside the block, `method="rsea"` takes each layer's joint opinion from `rule`."""

    class Fused(RSEA):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options)
            # No loss reaches the last mixing now, so the penalty would shrink the embedding away.
            self.layers[-1].inter.requires_grad_(False)

        def forward(self, *args: Any) -> list[RSEALayerOutput]:
            outputs = super().forward(*args)
            return [out._replace(evidence=rule(out.view_evidence, out.present)) for out in outputs]

    network = Fused if rule else RSEA
    with (
        patch("manyview.estimator.rsea.RSEA", network),
        patch("manyview.graphs.rsea.RSEA", network),
    ):
        yield
