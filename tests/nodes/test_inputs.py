"""The forms that X and its links come in."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from manyview import InputError, NodeClassifier, load
from manyview.nodes.encoding import RowEncoder
from tests.samples import blobs, keep


def fit(X, y, views=None, **links):
    return NodeClassifier(views=views, max_epochs=40, random_state=0).fit(X, y, **links)


@pytest.fixture(scope="module")
def frame():
    X, y = blobs(width=3)
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    table.loc[::9, "a"] = np.nan
    table["kind"] = pd.Categorical(np.array(["x", "y", "z"])[y])
    table["count"] = pd.array([None, *(5 * y[1:])], dtype="Int64")
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(y, "D")
    return table, y


def test_a_frame_is_matched_by_name_after_saving(frame, tmp_path):
    table, y = frame
    model = fit(table, keep(y, 3))
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert (model.transduction_ == y).all()
    shuffled = table[table.columns[::-1]].assign(extra=1)
    np.testing.assert_array_equal(loaded.predict_proba(shuffled), model.predict_proba(table))
    assert (loaded.predict(table.assign(kind="unseen")) == y).mean() > 0.95
    with pytest.raises(InputError, match="missing: 'b'"):
        loaded.predict(table.drop(columns="b"))
    with pytest.raises(InputError, match="'b' held numbers"):
        loaded.predict(table.assign(b="tall"))


def test_polars_is_read_as_pandas_is(frame):
    polars = pytest.importorskip("polars")
    ours, theirs = (RowEncoder.fit(t, None)[1] for t in (frame[0], polars.from_pandas(frame[0])))
    np.testing.assert_array_equal(ours["features"].values, theirs["features"].values)


def test_views_by_columns_equal_a_dict_in_any_order():
    X, y = blobs(spread=3)
    by_columns = fit(X, keep(y, 5), views={"left": slice(2), "right": range(2, 6)})
    by_dict = fit({"right": X[:, 2:], "left": X[:, :2]}, keep(y, 5))
    swapped = by_dict.predict_proba({"left": X[:, :2], "right": X[:, 2:]})
    np.testing.assert_allclose(by_columns.predict_proba(X), swapped, atol=1e-3)


def test_a_row_may_lack_a_view():
    (left, y), right = blobs(), blobs(seed=1)[0]
    left[1::7] = right[2::7] = np.nan
    assert (fit({"left": left, "right": right}, keep(y, 4)).transduction_ == y).all()


def test_a_large_offset_loses_no_precision():
    X, y = blobs()
    assert (fit(X + 1e12, keep(y, 3)).transduction_ == y).all()


@pytest.mark.parametrize("kind", ["lists", "incidence", "graph"])
def test_links_label_rows_whose_features_say_little(kind):
    X, y = blobs(width=20, spread=1.5)
    rng = np.random.default_rng(0)
    lists = [rng.choice(np.flatnonzero(y == label), 6, replace=False) for label in np.tile(y, 2)]
    H = sp.csr_array(np.array([np.isin(np.arange(180), edge) for edge in lists], float).T)
    links = {
        "lists": {"hyperedges": [*lists, []]},
        "incidence": {"hyperedges": H},
        "graph": {"graphs": {"g": H @ H.T > 0}},
    }[kind]
    assert (fit(X, keep(y, 8), **links).transduction_ == y).mean() > 0.9
    assert (fit(X, keep(y, 8)).transduction_ == y).mean() < 0.75


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hyperedges": [[0, 180]]}, "from 0 to 179"),
        ({"hyperedges": sp.eye_array(5)}, r"shape \(5, 5\)"),
        ({"graphs": {"g": np.full((180, 180), np.nan)}}, "NaN"),
        ({"validation": np.ones(180, bool)}, "mark labelled rows"),
        ({"X": pd.DataFrame({"id": [f"r{i}" for i in range(180)]})}, "never repeats"),
        ({"views": {"v": ["nope"]}}, "X lacks"),
        ({"X": {"a": np.ones((180, 2)), "b": np.ones((3, 2))}}, "same rows"),
        ({"X": pd.DataFrame({"t": ["a"] * 180, "r": [1, np.inf] * 90})}, "column 'r' of row 1"),
    ],
)
def test_bad_input_is_refused_with_the_cause(change, cause):
    X, y = blobs()
    with pytest.raises(InputError, match=cause):
        fit(**{"X": X, "y": keep(y, 3)} | change)
