import numpy as np
import pytest
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.task import Request, read_task

MAIN = "id,y,p1,p2,q,site\n007,a,1.5,2.5,3.5,u\n7,,4.5,5.5,6.5,u\n8,b,7.5,8.5,9.5,v\n"


@pytest.fixture
def task(file):
    def read(target="y", id_column="id", **options):
        return read_task(Request(file(MAIN), id_column, target=target, **options))

    return read


def test_target_id_group_and_ignored_columns_are_not_features(task):
    read = task(group="site", ignore=["p*"])
    assert list(read.views["table"]) == ["q"]
    assert read.cohort.groups.tolist() == [0, 0, 1]


@pytest.mark.parametrize("columns", ["p1,p2", "p*", "p1:p2", "id:p2"])
def test_views_of_columns(task, columns):
    read = task(views={"p": columns, "q": "q"}, categories=["q"])
    assert read.recipe["layout"] == {"p": {"p1": "number", "p2": "number"}, "q": {"q": "category"}}
    assert read.notes == ["Not a feature (in no view): 'site'."]


def test_a_view_file_is_joined_by_id(task, file):
    read = task(views={"z": str(file("z,id\n0.8,8\n0.9,9\n0.1,007\n", "z.csv"))})
    assert_array_equal(read.views["z"]["z"], [0.1, np.nan, 0.8])
    assert read.notes == [
        "z.csv: skipped IDs that table.csv lacks: '9'.",
        "Rows that lack the view 'z': 1.",
    ]


@pytest.mark.parametrize(
    ("id_column", "content", "message"),
    [
        (None, "id,z\n007,0.1\n7,0.2\n8,0.3\n", "with --id"),
        ("id", "id,z\n7,0.1\n7,0.2\n", "'7' is a repeated ID"),
        ("id", "id,z\nx,0.1\ny,0.2\n", "No ID in"),
        ("id", "ids,z\n7,0.1\n8,0.2\n", "no column 'id'. Did you mean 'ids'"),
    ],
)
def test_a_join_is_never_guessed(task, file, id_column, content, message):
    with pytest.raises(InputError, match=message):
        task(id_column=id_column, views={"z": str(file(content, "z.csv"))})


def test_labels_from_a_file(task, file):
    read = task(target=None, labels=[file("id,kind\n8,dog\n007,cat\n", "l.csv")])
    assert read.cohort.labels.tolist() == ["cat", None, "dog"]
    assert read.cohort.table.column("kind").to_pylist() == ["cat", None, "dog"]


def test_an_array_takes_labels_by_position_or_by_row_number(tmp_path, file):
    x, y = tmp_path / "x.npy", tmp_path / "y.npy"
    np.save(x, np.asfortranarray([[1, 2], [3, 4], [5, 6]], ">f2"))
    np.save(y, [5, -1, 6])
    read = read_task(Request(x, labels=[y], unlabelled=["-1"]))
    assert read.cohort.labels.tolist() == [5, None, 6]
    assert_array_equal(read.views["table"], [[1, 2], [3, 4], [5, 6]])
    few = file("row,y\n2,b\n0,a\n")
    assert read_task(Request(x, "row", [few], target="y")).cohort.labels.tolist() == [
        "a",
        None,
        "b",
    ]
    with pytest.raises(InputError, match=r"has 3 rows and .* has 2"):
        read_task(Request(x, labels=[file("y\na\nb\n")]))


def test_an_array_is_not_matched_by_position_to_row_numbers_that_say_otherwise(tmp_path, file):
    np.save(tmp_path / "x.npy", [[1.5], [2.5]])
    read = read_task(Request(tmp_path / "x.npy", labels=[file("row,y\n1,b\n0,a\n")]))
    assert read.cohort.labels.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "content", ["club,id\ng,8\ng,007\nh,7\nh,7\nh,99\n", "8,g\n007,g\n7,h\n99,h\n"]
)
def test_hyperedges(task, file, content):
    read = task(hyperedges=file(content, "h.csv"))
    assert read.hyperedges.toarray().tolist() == [[1, 0], [0, 1], [1, 0]]
    assert "lacks: '99'" in read.notes[-1]


def test_a_graph_sums_repeats_and_mirrors_edges_listed_one_way(task, file):
    edges = file("from,to,w\n007,8,1\n007,8,0.5\n7,8,-2\n8,7,-2\n", "g.csv")
    graph = task(graphs={"g": edges}).graphs["g"]
    assert graph.toarray().tolist() == [[0, 0, 1.5], [0, 0, -2], [1.5, -2, 0]]


@pytest.mark.parametrize("content", ["ID,KIND\n8,dog\n007,cat\n", "id,kind,\n8,dog,\n007,cat,\n"])
def test_a_label_file_may_differ_in_case_or_have_an_empty_column(task, file, content):
    for target in (None, "kind"):
        read = task(target=target, labels=[file(content, "l.csv")])
        assert read.cohort.labels.tolist() == ["cat", None, "dog"]


def test_a_column_may_be_named_in_another_case(task):
    read = task(target="Y", id_column="ID", group="Site")
    assert (read.cohort.target, read.recipe["id"]) == ("y", "id")
    assert list(read.views["table"]) == ["p1", "p2", "q"]
