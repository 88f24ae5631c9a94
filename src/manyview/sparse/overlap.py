"""Inner products of sparse rows with a fixed set of them, such as molecules' fingerprints."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from manyview.arrays import Array, Sparse
from manyview.sparse.pattern import Pattern
from manyview.sparse.products import weighted_sum

_COMMON = 0.01  # the share of the fixed rows from which a column is quicker dense
_BLOCK = 128  # fixed rows whose common columns stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Overlap:
    """The few common columns are held dense, and the many rare ones stay sparse."""

    common: Array
    blocks: list[Array]  # each (common, fixed rows)
    rare: Sparse  # (columns, fixed rows), empty in the common columns

    @classmethod
    def of(cls, fixed: Sparse) -> "Overlap":
        count = fixed.shape[0]
        is_common = np.bincount(fixed.indices, minlength=fixed.shape[1]) > _COMMON * count
        common, rare = np.flatnonzero(is_common), fixed.astype(np.float32)
        dense = rare[:, common]
        blocks = [dense[at : at + _BLOCK].T.toarray("C") for at in range(0, count, _BLOCK)]
        rare.data[is_common[rare.indices]] = 0
        rare.eliminate_zeros()
        return cls(common, blocks, rare.T.tocsr())

    def __call__(self, rows: Sparse, device: torch.device) -> Tensor:
        """(rows, fixed rows)."""
        inner = torch.as_tensor((rows @ self.rare).toarray(), dtype=torch.float32, device=device)
        pattern, values = Pattern.from_scipy(rows[:, self.common], device)
        for part, block in zip(inner.split(_BLOCK, 1), self.blocks, strict=False):
            part += weighted_sum(pattern, values, torch.as_tensor(block, device=device))
        return inner
