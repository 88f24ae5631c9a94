import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task

TU = {
    "A": "1, 2\n2, 1\n3, 5\n5, 3\n",
    "graph_indicator": "1\n1\n2\n2\n2\n3\n",
    "graph_labels": "\n-1\n1\n",
    "node_labels": "0\n1\n2\n0\n1\n2\n",
    "node_attributes": "".join(f"{i}.5, {i}\n" for i in range(6)),
    "edge_labels": "3\n3\n1\n1\n",
}
OGB = {
    "edge": "0,1\n0,2\n",
    "num-node-list": "2\n3\n1\n",
    "num-edge-list": "1\n1\n0\n",
    "node-feat": "5,0\n" * 6,
    "edge-feat": "3,0\n1,1\n",
    "graph-label": "0,1.0\n1,\n0,0.0\n",
}


@pytest.fixture
def tu(file, tmp_path):
    def read(**changed):
        for part, text in (TU | changed).items():
            file(text, f"TOY_{part}.txt")
        return read_graph_task(GraphRequest(Location(tmp_path)))

    return read


@pytest.fixture
def ogb(file, tmp_path):
    def read(**changed):
        for part, text in (OGB | changed).items():
            file(gzip.compress(text.encode()), f"raw/{part}.csv.gz")
        return read_graph_task(GraphRequest(Location(tmp_path), target="label_1"))

    return read


def test_tu(tu):
    task = tu()
    arrays = task.source.arrays
    assert_array_equal(arrays["node_ptr"], [0, 2, 5, 6])
    assert_array_equal(arrays["edges"]["graph"], [[0, 1, 2, 4], [1, 0, 4, 2]])
    assert_array_equal(arrays["node_features"][2], [2, 2.5, 2])
    assert arrays["categorical"] == [0]
    assert arrays["edge_features"]["graph"].tolist() == [[3], [3], [1], [1]]
    assert task.cohort.labels.tolist() == [None, -1, 1]
    assert task.cohort.table.column("graph").to_pylist() == [1, 2, 3]
    assert len(task.source.graphs()) == 3


def test_blank_lines_after_tu_labels_are_no_graphs(tu):
    assert tu(graph_labels="1\n2\n\n\n\n").cohort.labels.tolist() == [1, 2, None]


def test_tu_nodes_out_of_graph_order(tu):
    arrays = tu(graph_indicator="2\n2\n1\n3\n1\n3\n").source.arrays
    assert_array_equal(arrays["edges"]["graph"], [[2, 3, 0, 1], [3, 2, 1, 0]])
    assert_array_equal(arrays["node_features"][:, 2], [2, 4, 0, 1, 3, 5])


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"A": "0, 1\n"}, "line 1: 0 is not between 1 and 6"),
        ({"A": "1, 2\n2, 3\n"}, "line 2: the edge joins two graphs"),
        ({"A": "1 2\n"}, "only numbers"),
        ({"node_labels": "0\n"}, "1 lines, where 6 are wanted"),
        ({"graph_labels": "1\n2\n"}, "line 6: 3 is not between 1 and 2"),
    ],
)
def test_faults_in_a_tu_folder(tu, changed, message):
    with pytest.raises(InputError, match=message):
        tu(**changed)


def test_ogb(ogb):
    task = ogb()
    arrays = task.source.arrays
    assert_array_equal(arrays["node_ptr"], [0, 2, 5, 6])
    assert_array_equal(arrays["edges"]["graph"], [[0, 2], [1, 4]])
    assert_array_equal(arrays["edge_features"]["graph"], [[3, 0], [1, 1]])
    assert arrays["categorical"] == [0, 1]
    assert task.cohort.labels.tolist() == [1, None, 0]
    assert len(task.source.graphs()) == 3


def test_an_ogb_edge_must_stay_in_its_graph(ogb):
    with pytest.raises(InputError, match="line 1: 2 is not between 0 and 1"):
        ogb(edge="0,2\n0,1\n")


def test_ogbs_binary_files_give_the_same(ogb, tmp_path):
    text, folder = ogb(), tmp_path / "binary"
    folder.mkdir()
    sizes = {"num_nodes_list": [2, 3, 1], "num_edges_list": [1, 1, 0]}
    features = {"node_feat": [[5, 0]] * 6, "edge_feat": [[3, 0], [1, 1]]}
    np.savez(folder / "data.npz", edge_index=[[0, 0], [1, 2]], **sizes, **features)
    np.savez(folder / "graph-label.npz", graph_label=[[0, 1], [1, np.nan], [0, 0]])
    binary = read_graph_task(GraphRequest(Location(folder), target="label_1"))
    np.testing.assert_equal(binary.source.arrays, text.source.arrays)
    assert binary.cohort.labels.tolist() == [1, None, 0]
