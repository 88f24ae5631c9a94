"""Two sparse products, each the other's gradient. Neither makes anything rows by columns.

Gathers use `index_select` throughout: the gradient of plain indexing adds in an order that
varies between runs on the CPU.
"""

import warnings
from typing import Any, cast

import torch
import torch.nn.functional as F
from torch import Tensor

from manyview.sparse.pattern import Pattern


def weighted_sum(pattern: Pattern, values: Tensor, x: Tensor) -> Tensor:
    """The sparse matrix times `x`: (entries,), (columns, d) -> (rows, d)."""
    return cast(Tensor, _WeightedSum.apply(pattern, values, x))  # type: ignore[no-untyped-call]


def pair_dots(pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
    """The entries of `left @ right.T` in the pattern: (rows, d), (columns, d) -> (entries,)."""
    return cast(Tensor, _PairDots.apply(pattern, left, right))  # type: ignore[no-untyped-call]


def row_sums(pattern: Pattern, values: Tensor) -> Tensor:
    """The sum of each row's values: (entries,) -> (rows,)."""
    return values.new_zeros(pattern.shape[0]).scatter_add_(0, pattern.row, values)


def scale_pairs(pattern: Pattern, values: Tensor, factor: Tensor) -> Tensor:
    """A square matrix's values, each times the `factor` of its row and of its column."""
    return values * factor.index_select(0, pattern.row) * factor.index_select(0, pattern.col)


def row_softmax(pattern: Pattern, scores: Tensor) -> Tensor:
    """A softmax over each row's entries: (entries,) -> (entries,)."""
    return cast(Tensor, _RowSoftmax.apply(pattern, scores))  # type: ignore[no-untyped-call]


class _RowSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, scores: Tensor) -> Tensor:
        top = torch.segment_reduce(scores, "max", offsets=pattern.offsets, unsafe=True)
        # The floor keeps denormal numbers, which are slow, out of later products.
        shares = (scores - top.index_select(0, pattern.row)).clamp_min_(-50).exp_()
        shares /= row_sums(pattern, shares).index_select(0, pattern.row)
        ctx.pattern = pattern
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        (shares,), pattern = ctx.saved_tensors, ctx.pattern
        mean = row_sums(pattern, grad * shares).index_select(0, pattern.row)
        return None, (grad - mean) * shares


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor, x: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(values, x)
        # Detached inputs take embedding_bag's forward-only kernel.
        return F.embedding_bag(
            pattern.col,
            x.detach().contiguous(),
            pattern.offsets,
            mode="sum",
            per_sample_weights=values.detach().contiguous(),
            include_last_offset=True,
        )

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        values, x = ctx.saved_tensors
        pattern: Pattern = ctx.pattern
        _, for_values, for_x = ctx.needs_input_grad
        return (
            None,
            pair_dots(pattern, grad, x) if for_values else None,
            weighted_sum(*pattern.transpose(values), grad) if for_x else None,
        )


class _PairDots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(left, right)
        zeros = left.new_zeros(len(pattern.col))
        if 1 < left.shape[1] < 8:  # these widths are several times slower than 8
            left, right = (F.pad(x, (0, 8 - x.shape[1])) for x in (left, right))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            mask = torch.sparse_csr_tensor(
                pattern.offsets, pattern.col, zeros, pattern.shape, check_invariants=False
            )
        dots: Tensor = torch.sparse.sampled_addmm(mask, left.contiguous(), right.contiguous().T)
        return dots.values()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        left, right = ctx.saved_tensors
        pattern: Pattern = ctx.pattern
        _, for_left, for_right = ctx.needs_input_grad
        return (
            None,
            weighted_sum(pattern, grad, right) if for_left else None,
            weighted_sum(*pattern.transpose(grad), left) if for_right else None,
        )
