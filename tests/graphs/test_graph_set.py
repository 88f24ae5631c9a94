from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch

from manyview import GraphSet, InputError
from manyview.graphs.node_features import adjacency_of, local_structure


def dense(graphs, view="v"):
    return adjacency_of(graphs.views[view], graphs.node_ptr).toarray().tolist()


def test_an_undirected_edge_may_be_listed_one_way_or_both():
    one_way = GraphSet.from_edges([0, 3], {"v": [[0, 2], [1, 1]]}, weights={"v": [2, -3]})
    both = GraphSet.from_edges([0, 3], {"v": [[0, 1, 1], [1, 0, 2]]}, weights={"v": [2, 2, -3]})
    assert dense(one_way) == dense(both) == [[0, 2, 0], [2, 0, -3], [0, -3, 0]]


def test_directed_edges_keep_their_direction_and_repeats_add_up():
    graphs = GraphSet.from_edges(
        [0, 2], {"v": [[0, 0, 1], [1, 1, 1]]}, None, {"v": [1, 2, 9]}, directed=True
    )
    assert dense(graphs) == [[0, 3], [0, 0]]


def test_indexing_takes_nodes_edges_and_their_features_along():
    edges, features = {"v": [[4, 0], [3, 1]]}, {"v": [0.5, 0.25]}
    graphs = GraphSet.from_edges([0, 2, 2, 5], edges, np.arange(5), edge_features=features)[
        [2, 1, 0]
    ]
    assert graphs.node_ptr.tolist() == [0, 3, 3, 5]
    assert graphs.nodes.numbers[:, 0].tolist() == [2, 3, 4, 0, 1]
    assert graphs.views["v"].numbered(graphs.node_ptr).T.tolist() == [
        [1, 2],
        [2, 1],
        [3, 4],
        [4, 3],
    ]
    assert graphs.views["v"].features.numbers[:, 0].tolist() == [0.5, 0.5, 0.25, 0.25]
    assert [len(graphs[key]) for key in (0, slice(1, None), np.array([True, False, True]))] == [
        1,
        2,
        2,
    ]


def test_padding_is_dropped():
    graphs = GraphSet.from_dense(np.ones((2, 1, 3, 3)), view_names=["v"], n_nodes=[1, 2])
    assert dense(graphs) == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_missing_views_and_regions_are_masked_and_the_diagonal_ignored():
    A = np.ones((2, 2, 3, 3))
    A[0, 1] = A[1, 0, 2] = A[1, 0, :, 2] = np.nan
    A[:, :, range(3), range(3)] = np.inf
    graphs = GraphSet.from_dense(A)
    assert graphs.present.tolist() == [[True, False], [True, True]]
    assert graphs.views["view0"].mask[1].tolist() == [True, True, False]
    assert graphs.views["view0"].values[1].tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    A[1, 1, 0, 2] = -np.inf
    with pytest.raises(InputError, match=r"'view1' of instance 1 .* row 0, column 2"):
        GraphSet.from_dense(A)


def test_the_structure_of_a_triangle_with_a_tail():
    graphs = GraphSet.from_edges([0, 4], {"v": [[0, 1, 2, 2], [1, 2, 0, 3]]})
    structure = local_structure(graphs.views["v"], graphs.node_ptr)
    np.testing.assert_allclose(np.expm1(structure[:, 0]), [2, 2, 3, 1], rtol=1e-5)
    np.testing.assert_allclose(structure[:, 5], [1, 1, 1 / 3, 0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"node_ptr": [1, 4]}, "start at 0"),
        ({"edges": {"v": [[0], [4]]}}, "from 0 to 3"),
        ({"edges": {"v": [[1], [2]]}}, "joins two graphs"),
        ({"edges": {"v": [[0, 1]] * 3}}, r"\(2, E\)"),
        ({"weights": {"v": [1, 2]}}, "directed=True"),
        ({"weights": {"w": [1, 2]}}, "'w' are not among"),
        ({"node_features": np.ones(3)}, "in 4 rows"),
    ],
)
def test_bad_edges_are_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        GraphSet.from_edges(**{"node_ptr": [0, 2, 4], "edges": {"v": [[0, 1], [1, 0]]}} | change)


def test_from_networkx():
    first = nx.MultiGraph([("a", "b", {"weight": 2, "bond": 1}), ("a", "b", {"bond": 1})])
    second = nx.DiGraph([(5, 3, {"bond": 2})])
    nx.set_node_attributes(first, {"a": 6, "b": 8}, "element")
    nx.set_node_attributes(second, 7, "element")
    graphs = GraphSet.from_networkx([first, second], ["element"], ["bond"], categorical=True)
    assert dense(graphs, "graph") == [[0, 3, 0, 0], [3, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert graphs.nodes.codes.ravel().tolist() == [6, 8, 7, 7]
    assert graphs.views["graph"].features.codes.ravel().tolist() == [1, 1, 2]
    with pytest.raises(InputError, match=r"Every node must have 'mass'.*'element'"):
        GraphSet.from_networkx([first], ["mass"])
    with pytest.raises(InputError, match="item 0 is not"):
        GraphSet.from_networkx(first)


def test_networkx_views_on_shared_nodes():
    people = [
        {"v": nx.Graph([("a", "b")]), "w": nx.Graph([("c", "a")])},
        {"v": nx.Graph([("c", "b", {"weight": 4})])},
    ]
    graphs = GraphSet.from_networkx(people, shared_nodes=True)
    assert graphs.node_names == ("a", "b", "c")
    assert graphs.views["v"].values[1].tolist() == [[0, 0, 0], [0, 0, 4], [0, 4, 0]]
    assert graphs.views["v"].mask[1].tolist() == [False, True, True]
    assert graphs.present.tolist() == [[True, True], [True, False]]
    assert GraphSet.from_networkx(people).present.tolist() == graphs.present.tolist()


def test_from_pyg():
    def data(edges, weights, x):
        index, weight = torch.tensor(edges), torch.tensor(weights, requires_grad=True)
        return SimpleNamespace(edge_index=index, edge_weight=weight, x=x, num_nodes=len(x))

    first = data([[0, 1], [1, 0]], [2.0, 2.0], torch.tensor([[6], [8]]))
    second = data([[1], [0]], [3.0], torch.tensor([[7], [7]]))
    graphs = GraphSet.from_pyg([first, second])
    assert dense(graphs, "graph") == [[0, 2, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 3, 0]]
    assert graphs.nodes.codes.ravel().tolist() == [6, 8, 7, 7]
    assert GraphSet.from_pyg([{"v": first}], categorical=False).nodes.widths == (1, 0)
    second.x = None
    with pytest.raises(InputError, match="Either no graph has x"):
        GraphSet.from_pyg([first, second])
