from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from manyview import InputError, store


@store.record("test-pair")
@dataclass(frozen=True)
class Pair:
    left: object
    right: object


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
dtypes = st.sampled_from(["f4", "f8", "i1", "i8", "u2", "u8", "?", "M8[s]"])
leaves = (
    scalars
    | arrays(dtypes, array_shapes(min_side=0)).map(np.transpose)
    | arrays("U3", st.integers(0, 3))
    | st.slices(9)
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(scalars, inner, max_size=3)
        | st.builds(Pair, inner, inner)
    ),
    max_leaves=8,
)


@given(trees)
def test_reading_gives_back_what_was_written(tmp_path_factory, value):
    path = tmp_path_factory.mktemp("store") / "model"
    store.write(path, value)
    assert repr(store.read(path)) == repr(value)


def test_a_sparse_matrix_survives_and_a_shared_array_is_kept_once(tmp_path):
    big, matrix = np.arange(10_000.0), sp.random_array((5, 7), density=0.3, rng=0)
    store.write(tmp_path / "model", [big, big, matrix])
    assert (tmp_path / "model").stat().st_size < 1.1 * big.nbytes
    assert (store.read(tmp_path / "model")[2] != matrix).nnz == 0


def test_a_cut_off_file_and_a_newer_one_are_refused_with_the_cause(tmp_path, monkeypatch):
    path = tmp_path / "model"
    store.write(path, np.arange(100))
    monkeypatch.setattr(store.file, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="Upgrade manyview"):
        store.read(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(InputError, match="cut off"):
        store.read(path)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    store.write(tmp_path / "model", "first")
    with pytest.raises(InputError, match="cannot hold"):
        store.write(tmp_path / "model", object())
    assert store.read(tmp_path / "model") == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
