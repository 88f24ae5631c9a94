import numpy as np
import pytest
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task

WHOLE = [[0, 5, 2], [5, 0, 3], [2, 3, 0]]
TEXT = "0,5,2\n5,0,3\n2,3,0\n"
nan = np.nan


@pytest.fixture
def read(file, tmp_path):
    def call(*texts, nodes=None):
        for i, text in enumerate(texts):
            file(text, f"FA/{i}.csv")
        return read_graphs(Location(tmp_path, nodes=nodes and file(nodes, "nodes.csv")))

    return call


@pytest.fixture
def study(file, tmp_path):
    for name in ["FA/0000.csv", "FA/0001.csv", "FA/0002.csv", "RS/0000_RS.txt", "RS/0002_RS.txt"]:
        file(TEXT.replace("5", name[6]), name)
    file("junk", "FA/._0000.csv")
    file(",region_id,region_name\n0,1,a\n1,2,b\n2,3,c\n", "nodes.csv")

    def call(labels, id_column=None, **given):
        file(labels, "people.csv")
        return read_graph_task(GraphRequest(Location(tmp_path, id_column), **given))

    return call


def test_labels_are_joined_by_id_and_the_unmatched_are_listed(study):
    task = study(",id,mstype\n0,0002,-1\n1,0009,0\n2,0000,0\n")
    assert task.source.arrays["view_names"] == ["FA", "RS"]
    assert_array_equal(task.source.arrays["A"][:, :, 0, 1], [[0, 0], [1, nan], [2, 2]])
    assert task.cohort.labels.tolist() == ["0", None, "-1"]
    assert task.cohort.table.column("id").to_pylist() == ["0002", "0009", "0000", "0001"]
    assert task.cohort.rows.tolist() == [2, 3, 0]
    assert task.notes[1:] == [
        "In people.csv, but without a graph (1): '0009'.",
        "Not in people.csv, so unlabelled (1): '0001'.",
        "Without the view 'RS' (1): '0001'.",
    ]
    assert not task.source.masked


def test_groups_follow_the_graphs(study):
    task = study("id,who,y\n0002,ann,a\n0001,bo,b\n0000,bo,a\n", group="who")
    assert task.cohort.groups.tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("labels", "given", "message"),
    [
        ("id,y\n0,a\n1,b\n", {"target": "y"}, "No ID of the graphs.*leading zeros"),
        ("id,y\n0000,a\n0000,b\n", {}, "repeated ID"),
        ("id,age,sex\n0000,1,a\n", {}, "--target: 'age', 'sex'"),
        ("id,twin,y\n0000,0001,a\n0001,0000,b\n", {}, "--id: 'id', 'twin'"),
        ("id,y\n0000,a\n0001,b\n0002,NA\n", {}, "--unlabelled='NA'"),
        ("id,y\n0000,a\n", {"id_column": "ID"}, "no column 'ID'"),
    ],
)
def test_faults_in_the_label_table(study, labels, given, message):
    with pytest.raises(InputError, match=message):
        study(labels, **given)


def test_minus_one_is_a_class(study):
    assert study("id,y\n0000,-1\n0001,0\n0002,2\n").cohort.labels.tolist() == ["-1", "0", "2"]


def test_triangles_are_mirrored_not_halved(read):
    source = read("0,5,2\n0,0,3\n0,0,0\n", "1,,\n5,1,\n2,3,1\n", TEXT)
    assert_array_equal(source.arrays["A"][:, 0], [WHOLE, WHOLE + np.eye(3), WHOLE])
    assert source.notes == ["Matrices of 'FA' mirrored from one triangle: 2."]


def test_a_view_of_directed_graphs_is_not_mirrored(read):
    A = read("0,5\n0,0\n", "0,5\n1,0\n").arrays["A"]
    assert_array_equal(A[:, 0, 1, 0], [0, 1])


def test_regions_are_aligned_by_name_and_masked_where_absent(read):
    source = read("c,a\n0,2\n0,0\n", "a,b,c\n" + TEXT, "a,b,c\n1,n/a,2\nn/a,1,n/a\n2,n/a,1\n")
    without_b = [[0, nan, 2], [nan] * 3, [2, nan, 0]]
    assert_array_equal(source.arrays["A"][:, 0], [without_b, WHOLE, without_b + np.eye(3)])
    assert source.arrays["node_names"] == ["a", "b", "c"]
    assert source.masked == {"b": 2}


def test_an_infinite_diagonal_is_ignored(read):
    assert_array_equal(read(TEXT.replace("0", "Inf")).arrays["A"][0, 0], WHOLE)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([TEXT, TEXT.replace("3", "inf")], r"1.csv, row 2, column 3: inf is infinite"),
        ([TEXT, "0,1\n1,0\n", TEXT], r"3 nodes, except '\S*1.csv \(2\)'\."),
        (["V1,V2,V3\n" + TEXT, "V1,V2\n0,1\n1,0\n"], r"except '\S*1.csv"),
        (["a,b,c\n" + TEXT, "x,y,z\n" + TEXT], "names of one atlas"),
        (["a,b,c\n" + TEXT, "b,a,c\n" + TEXT, TEXT], "2.csv does not name its nodes"),
        ([], "holds no graphs"),
    ],
)
def test_faults_in_the_matrices(read, texts, message):
    with pytest.raises(InputError, match=message):
        read(*texts)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        (TEXT, ",region_id,region_name\n0,1,a\n1,2,b\n2,3,c\n"),
        (TEXT, "a\nb\nc\n"),
        ("7,8,12\n" + TEXT, "index,name\n12,c\n7,a\n9,z\n8,b\n"),
    ],
)
def test_the_node_table_names_the_regions(read, text, nodes):
    assert read(text, nodes=nodes).arrays["node_names"] == ["a", "b", "c"]


def test_a_node_table_of_another_length(read):
    with pytest.raises(InputError, match="names 2 nodes, but the matrices have 3"):
        read(TEXT, nodes="name\na\nb\n")


def test_a_folder_of_matrices_is_one_view(file, tmp_path):
    np.save(tmp_path / "s10.npy", WHOLE)
    file(TEXT, "s2.csv")
    labels = file("who,y\ns10,a\ns2,b\n", "labels.csv")
    task = read_graph_task(GraphRequest(Location(tmp_path), [labels]))
    assert_array_equal(task.source.arrays["A"], [[WHOLE]] * 2)
    assert task.cohort.labels.tolist() == ["b", "a"]


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_mrtrix_marks_no_edge_with_nan_and_keeps_loops(file, delimiter):
    """As `tck2connectome -stat_edge min` writes it: the lower triangle is zeros all the same."""
    path = file("7 nan 1e+06\n0 nan 2.5\n0 0 4\n".replace(" ", delimiter), "dti/01.csv")
    matrix = read_graphs(path.parent).arrays["A"][0, 0]
    assert_array_equal(matrix, [[7, np.nan, 1e6], [np.nan, np.nan, 2.5], [1e6, 2.5, 4]])
