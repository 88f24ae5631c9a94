import pytest

from manyview import InputError
from manyview.io.links import read_graph, read_hyperedges


@pytest.fixture
def read(table):
    rows = table("id,x\na,1\nb,2\nc,3\n", "rows.csv")
    return lambda reader, text: reader(table(text), rows, "id")[0].toarray().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "id,club,share\na,big g,2\nb,big g,3\nc,h,4\n",
        "id,club,share,\na,big g,2,\nb,big\xa0g,3,\nc,h,4,\n",
        "Weight,club,ID\n2,big g,a\n3,ｂｉｇ g,b\n4,h,c\n",
        "remark,id,group,weight\nok,a,big g,2\nok,b,big g,3\n,c,h,4\n",
        "Members,,Values\nid,group,weight\n,,kg\na,big g,2\nb,big g,3\nc,h,4\nTotal,,9\n",
    ],
)
def test_hyperedges_however_their_columns_lie(read, text):
    assert read(read_hyperedges, text) == [[2, 0], [3, 0], [0, 4]]


def test_a_graphs_columns_are_found_by_their_headings(read):
    assert read(read_graph, "weight,target,source\n2,b,a\n") == [[0, 2, 0], [2, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,group,weight\na,,1\nb,,2\n", "column 'group' is blank"),
        ("id,weight\na,1\nb,2\n", "Wanted a row's ID, its group"),
        ("id,u,v,w\na,1,1,1\n", "Wanted a row's ID, its group"),
    ],
)
def test_hyperedges_without_a_clear_group_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(read_hyperedges, text)
