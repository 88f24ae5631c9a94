import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from manyview.threads import by_rows, one_blas_thread, pieces, shares


@pytest.mark.parametrize(("count", "most"), [(0, 5), (1, 5), (10, 5), (11, 5), (1000, 7)])
def test_pieces_cover_every_row_once(count, most):
    for cut in (pieces(count, most), shares(count, 2, most)):
        parts = [range(count)[piece] for piece in cut]
        assert [row for part in parts for row in part] == list(range(count))
        assert all(0 < len(part) <= most for part in parts)


def test_the_blas_threads_come_back_when_the_last_caller_leaves():
    def counts():
        return {
            p["num_threads"] for p in threadpool_info() if p.get("threading_layer") == "pthreads"
        }

    with threadpool_limits(2, "blas"):
        before = counts()
        with one_blas_thread:
            with one_blas_thread:
                assert counts() <= {1}
            assert counts() <= {1}
        assert counts() == before


def test_threads_fill_rows_in_order_and_leave_the_thread_counts_alone(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    x, before = np.random.default_rng(0).random((1000, 3), np.float32), threadpool_info()
    np.testing.assert_array_equal(by_rows(lambda piece: 2 * x[piece], x.shape, 2**18), 2 * x)
    assert threadpool_info() == before
