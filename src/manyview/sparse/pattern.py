"""Where a sparse matrix has entries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from manyview.arrays import Sparse


@dataclass(frozen=True, eq=False)
class Pattern:
    """The positions of a sparse matrix's entries, sorted by row. Values travel separately."""

    row: Tensor
    col: Tensor
    shape: tuple[int, int]

    @classmethod
    def sort(cls, row: Tensor, col: Tensor, shape: tuple[int, int]) -> tuple["Pattern", Tensor]:
        """The pattern of unsorted pairs, and the order that sorts their values to match."""
        order = torch.argsort(row.long() * shape[1] + col, stable=True)
        return cls(row[order].long(), col[order].long(), shape), order

    @classmethod
    def from_scipy(cls, matrix: Sparse, device: torch.device) -> tuple["Pattern", Tensor]:
        """The pattern of a SciPy matrix, and its values in single precision."""
        entries = sp.csr_array(matrix).sorted_indices().tocoo()
        row, col = (torch.tensor(i.astype(np.int64), device=device) for i in entries.coords)
        values = torch.tensor(entries.data, dtype=torch.float32, device=device)
        return cls(row, col, entries.shape), values

    def to_scipy(self, values: Tensor) -> Sparse:
        """The matrix with these values, zeros left out."""
        data, row, col = (t.detach().cpu().numpy() for t in (values, self.row, self.col))
        matrix = sp.csr_array((data, (row, col)), shape=self.shape)
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def offsets(self) -> Tensor:
        """(rows + 1,) where each row's entries start."""
        return torch.searchsorted(self.row, torch.arange(self.shape[0] + 1, device=self.row.device))

    @cached_property
    def _flipped(self) -> tuple["Pattern", Tensor]:
        order = torch.argsort(self.col, stable=True)
        return Pattern(self.col[order], self.row[order], self.shape[::-1]), order

    def transpose(self, values: Tensor) -> tuple["Pattern", Tensor]:
        """The transposed pattern, and `values` in its order."""
        pattern, order = self._flipped
        return pattern, values.index_select(0, order)
