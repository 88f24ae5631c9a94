import numpy as np
import pytest

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task

HEAD = "graph,source,target,weight\n"


@pytest.fixture
def read(file):
    return lambda text, **given: read_graphs(Location(file(text), **given))


def test_one_graph_an_id_and_repeats_are_summed(read):
    source = read(
        "Graph;View;Source;Target;Weight;label\n"
        "007;bus;b;a;1,5;x\n007;bus;b;a;2;\n007;rail;a;c;1;x\n7;bus;c;b;4;y\n7;bus;a;a;9;y\n"
    )
    assert source.table.cells.to_pydict() == {"Graph": ["007", "7"], "label": ["x", "y"]}
    A = source.arrays["A"]
    assert A[0, 0].tolist() == [[0, 3.5, 0], [3.5, 0, 0], [0, 0, 0]]
    assert A[1, 0].tolist() == [[9, 0, 0], [0, 0, 4], [0, 4, 0]]
    assert source.graphs().node_names == ("a", "b", "c")
    assert source.graphs().present.tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize(
    ("rows", "directed", "expected"),
    [
        ("g,a,b,2\n", None, [2, 2]),
        ("g,a,b,2\ng,b,a,2\n", None, [2, 2]),
        ("g,a,b,2\ng,b,a,3\n", None, [2, 3]),
        ("g,a,b,2\ng,b,a,3\n", False, [5, 5]),
        ("g,a,b,2\n", True, [2, 0]),
    ],
)
def test_direction(read, rows, directed, expected):
    A = read(HEAD + rows, directed=directed).arrays["A"]
    assert [A[0, 0, 0, 1], A[0, 0, 1, 0]] == expected


def test_graphs_that_count_their_own_nodes_share_none(read):
    text = "id,from,to\ng,0,1\ng,1,2\ng,0,1\nh,0,1\nh,2,\nh,3,\n"
    graphs = read(text).graphs()
    assert (graphs.shared_nodes, graphs.node_ptr.tolist()) == (False, [0, 3, 7])
    assert graphs.views["graph"].weight.tolist() == [2, 2, 1, 1, 1, 1]
    assert read(text, shared_nodes=True).arrays["A"].shape == (2, 1, 4, 4)


def test_new_graphs_are_read_as_the_fitted_ones_were(read, file):
    fitted = read(HEAD + "g,a,b,1\ng,b,a,2\ng,b,c,1\n")
    at = Location(file(HEAD + "h,c,b,5\n")).as_fitted({"reading": fitted.settled})
    assert np.argwhere(read_graphs(at).arrays["A"][0, 0]).tolist() == [[2, 1]]


def test_labels_are_joined_by_id_not_position(file):
    edges, labels = file(HEAD + "g,a,b,1\nh,a,b,2\n"), file("name,kind\nh,x\ng,y\n", "y.csv")
    assert read_graph_task(GraphRequest(Location(edges), [labels])).cohort.labels[0] == "y"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "g,a,b,1\ng,a,c,2\ng,b,c,many\n", "data row 3: 'many' is not a number"),
        (HEAD + "g,a,b,inf\n", "is infinite"),
        (HEAD + "g,a,b,1\n,a,b,1\n", "data row 2: '' is blank"),
        ("city,source,target\ng,a,b\n", "with --id: 'city'"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_names_that_look_alike_are_pointed_out(read):
    notes = read(HEAD + "g,Market,b,1\ng,market,b,1\n").notes
    assert "Kept apart, though they may be one name misspelled: 'Market', 'market'." in notes


def test_a_graph_has_one_label_however_spelled(file):
    text = "graph,source,target,label\ng,a,b,Ill\ng,a,c,ill\nh,a,b,well\n"
    task = read_graph_task(GraphRequest(Location(file(text))))
    assert task.cohort.labels.tolist() == ["Ill", "well"]
    with pytest.raises(InputError, match="vary within a graph: 'label'"):
        read_graph_task(GraphRequest(Location(file(text + "h,a,c,ill\n"))))


def test_a_view_or_node_typed_another_way_is_the_same(file):
    rows = "g,bus,Pier,Mall\ng,Bus,Ｐｉｅｒ,Mall\nh,ｂｕｓ,Pier,Mall\n"
    arrays = read_graphs(file("graph,view,source,target\n" + rows)).arrays
    assert (arrays["view_names"], arrays["node_names"]) == (["bus"], ["Mall", "Pier"])
    assert arrays["A"][:, 0, 0, 1].tolist() == [2, 1]
