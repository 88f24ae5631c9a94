import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task
from tests.io.matlab import save_hdf5_mat

A = np.arange(1.0, 73).reshape(4, 2, 3, 3) * (1 - np.eye(3))
MATLAB = {
    "dti": np.moveaxis(A[:, 0], 0, -1),
    "fmri": np.moveaxis(A[:, 1], 0, -1),
    "label": np.array([[-1.0], [1], [np.nan], [1]]),
}


def task(path, labels=None):
    return read_graph_task(GraphRequest(Location(path), [labels] if labels else []))


@pytest.mark.parametrize("save", [savemat, save_hdf5_mat])
def test_both_matlab_versions_give_the_same(tmp_path, save):
    save(tmp_path / "hiv.mat", MATLAB)
    read = task(tmp_path / "hiv.mat")
    assert_array_equal(read.source.arrays["A"], A)
    assert read.source.arrays["view_names"] == ["dti", "fmri"]
    assert read.cohort.labels.tolist() == [-1, 1, None, 1]


@pytest.mark.parametrize("save", [savemat, save_hdf5_mat])
def test_matlab_cells_and_structs(tmp_path, save):
    cells = np.empty(4, object)
    cells[:] = list(A[:, 0])
    ids = np.array(["01", "02", "3", "x"], object)
    save(tmp_path / "s.mat", {"data": {"dti": cells, "id": ids}})
    source = read_graphs(Location(tmp_path / "s.mat"))
    assert_array_equal(source.arrays["A"], A[:, :1])
    assert source.table.column(source.id_column).to_pylist() == ids.tolist()


def test_three_equal_sizes_need_the_subject_axis(tmp_path):
    path = tmp_path / "cube.mat"
    savemat(path, {"dti": MATLAB["dti"][..., :3]})
    with pytest.raises(InputError, match="--subject-axis"):
        read_graphs(Location(path))
    assert_array_equal(read_graphs(Location(path, subject_axis="last")).arrays["A"], A[:3, :1])


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    savemat(tmp_path / "hiv.mat", MATLAB)
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    with pytest.raises(InputError, match=r"pip install 'manyview\[matlab\]'"):
        task(tmp_path / "hiv.mat")


def test_npz_with_names_and_ids(tmp_path, file):
    path, ids = tmp_path / "s.npz", ["00", "01", "02", "03"]
    names = {"view_names": ["FA", "RS"], "node_names": list("abc"), "subject_ids": ids}
    np.savez(path, A=A, y=[0, 1, 0, 1], age=[1.5, 2, 3, 4], extra=np.ones(9), **names)
    read = task(path)
    assert_array_equal(read.source.arrays["A"], A)
    assert read.source.arrays["node_names"] == ["a", "b", "c"]
    assert read.cohort.table.names == ["subject_ids", "y", "age"]
    assert read.cohort.labels.tolist() == [0, 1, 0, 1]
    assert read.notes[-1] == "s.npz: variables not used: 'extra'."
    assert task(path, file("who,ill\n03,no\n00,yes\n")).cohort.labels.tolist() == [
        "yes",
        None,
        None,
        "no",
    ]


def test_graphs_without_ids_are_matched_by_number_or_position(tmp_path, file):
    path = tmp_path / "a.npy"
    np.save(path, A)
    np.save(tmp_path / "y.npy", [5, 6, 5, 5])
    assert task(path, tmp_path / "y.npy").cohort.labels.tolist() == [5, 6, 5, 5]
    assert task(path, file("ill\na\nb\n\na\n")).cohort.labels.tolist() == ["a", "b", None, "a"]
    assert task(path, file("graph,ill\n3,a\n0,b\n")).cohort.labels.tolist() == [
        "b",
        None,
        None,
        "a",
    ]
    with pytest.raises(InputError, match=r"4 graphs and .* has 2 rows"):
        task(path, file("ill\na\nb\n"))


def test_npz_of_edge_lists(tmp_path):
    edges = [[0, 2], [1, 4]]
    np.savez(tmp_path / "m.npz", node_ptr=[0, 2, 5], edges_bonds=edges, x=[[1]] * 5, y=[0, 1])
    read = task(tmp_path / "m.npz")
    assert_array_equal(read.source.arrays["edges"]["bonds"], edges)
    assert read.source.arrays["categorical"] == [0]
    assert len(read.source.graphs()) == 2


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": np.array([{}], object)}, "pickled"),
        ({"A": np.ones((4, 5))}, r"holds 'A \(4, 5\)'"),
        ({"a": A[:, 0], "b": A[:2, 0]}, "differ in their number of subjects"),
        ({"fa": np.where(A == 20, np.inf, A)[:, 0]}, "'fa' of graph 1, row 1, column 2"),
        ({"A": A}, "no labels"),
    ],
)
def test_faults_in_an_archive(tmp_path, variables, message):
    np.savez(tmp_path / "s.npz", **variables)
    with pytest.raises(InputError, match=message):
        task(tmp_path / "s.npz")


def test_a_subjects_matrix_may_be_sparse(tmp_path):
    sparse.save_npz(tmp_path / "01.npz", sparse.csr_array(A[0, 0]))
    assert_array_equal(read_graphs(tmp_path).arrays["A"], A[:1, :1])


def test_a_pickled_matrix_is_refused(tmp_path):
    np.save(tmp_path / "01.npy", np.eye(2, dtype=object))
    with pytest.raises(InputError, match=r"01\.npy: it holds pickled objects"):
        read_graphs(Location(tmp_path))


@pytest.mark.parametrize("kept", [0, 0.1, 0.6])
@pytest.mark.parametrize(
    ("name", "save"),
    [("s.mat", savemat), ("s.mat", save_hdf5_mat), ("s.npz", lambda p, v: np.savez(p, **v))],
)
def test_a_file_that_is_cut_off(tmp_path, name, save, kept):
    path = tmp_path / name
    save(path, MATLAB)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        task(path)
