"""Subjective logic in RSEA-MVGNN: evidence (Eq. 7), opinions (5), weights (11) and loss (14)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Evidence(nn.Module):
    """Eq. 7, as K softplus(xW + b - log K) for K classes.

    Certainty needs evidence well above K, which a plain softplus is too slow to reach when
    there are many classes. Scaled like this it still starts near 1.
    """

    def __init__(self, in_channels: int, num_classes: int) -> None:
        super().__init__()
        self.linear = nn.Linear(in_channels, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.activate(self.linear(x))

    @staticmethod
    def activate(logits: Tensor) -> Tensor:
        classes = logits.shape[-1]
        return classes * F.softplus(logits - math.log(classes))


def opinion(evidence: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 5: belief (..., classes) and uncertainty (...), which sum to 1."""
    classes = evidence.shape[-1]
    strength = evidence.sum(-1) + classes
    return evidence / strength[..., None], classes / strength


def view_weights(evidence: Tensor, present: Tensor) -> Tensor:
    """Eq. 11, var(b) / u, as shares of the views present: (views, n, classes) -> (views, n).

    It is near zero before training, which would stop learning, so a small constant is added.
    """
    belief, uncertainty = opinion(evidence)
    variance = (belief - belief.mean(-1, keepdim=True)).square().mean(-1)
    quality = (variance / uncertainty + 0.01 / evidence.shape[-1]) * present
    return quality / quality.sum(0).clamp_min(1e-12)


def evidential_loss(evidence: Tensor, labels: Tensor) -> Tensor:
    """Eq. 14, ψ(S) - ψ(α_y), for each instance: (..., n, classes), (n,) -> (..., n)."""
    alpha = evidence + 1
    own = alpha.gather(-1, labels.expand(alpha.shape[:-1])[..., None])[..., 0]
    return torch.digamma(alpha.sum(-1)) - torch.digamma(own)
