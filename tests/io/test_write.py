import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from manyview import InputError
from manyview.io import write
from manyview.io.answers import answer_columns, with_columns
from manyview.io.read import read_table
from manyview.io.write import check_outputs, write_table

ODD = ',id,a,a\nr1,007,NA, 1.50\nr2,"x,""y""\nz",,=1+1\n'


def answered(read, given=None):
    proba = np.array([[0.25, 0.75], [0.1, 0.9]], "f4")
    columns = answer_columns(np.array(["cat", "dog"]), proba, np.array([0.5, 0.123456]), given)
    return with_columns(read, columns)


def test_cells_are_written_back_as_they_were(table, tmp_path):
    write_table(table(ODD), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == ODD


@pytest.mark.parametrize("name", ["out.tsv", "out.csv.gz", "out.parquet"])
def test_other_formats_hold_the_same_cells(table, tmp_path, name):
    write_table(table(ODD), tmp_path / name)
    assert read_table(tmp_path / name).cells == table(ODD).cells


def test_a_given_label_stands_and_a_spreadsheets_marks_are_kept(table, tmp_path):
    read = table("x;y\n1,5;cat\n2,5;\n".encode("utf-16"))
    write_table(answered(read, np.array(["cat", None])), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "\ufeffx;y;predicted;confidence;uncertainty",
        "1,5;cat;cat;0,25;0,5",
        "2,5;;dog;0,9;0,1235",
    ]


def test_a_users_column_is_not_clobbered(table):
    result = answered(table("x,Confidence\n1,high\n2,low\n"))
    assert result.names == ["x", "Confidence", "predicted_2", "confidence_2", "uncertainty_2"]


def test_parquet_keeps_its_types_and_can_become_text(tmp_path):
    cells = pa.table({"n": [1, None], "v": [[0.5, 1.0], None]})
    pq.write_table(cells, tmp_path / "in.parquet")
    read = read_table(tmp_path / "in.parquet")
    write_table(read, tmp_path / "out.parquet")
    write_table(read, tmp_path / "out.csv")
    assert pq.read_table(tmp_path / "out.parquet") == cells
    assert (tmp_path / "out.csv").read_text() == 'n,v\n1,"[0.5, 1.0]"\n,\n'


def test_an_interrupted_write_leaves_the_earlier_output(table, file, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    read, out = table(ODD), file("earlier", "out.csv")
    monkeypatch.setattr(write, "_text", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_table(read, out)
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "table.csv"]


@pytest.mark.parametrize(
    ("out", "model", "message"),
    [
        ("table.csv", "m", "also an input"),
        ("link.csv", "m", "also an input"),
        ("out.csv", "table.csv", "also an input"),
        ("out.csv", "out.csv", "also another output"),
        ("nowhere/out.csv", "m", "no folder"),
        ("out.csv", ".", "is a folder"),
        ("out.doc", "m", "ends in .csv"),
    ],
)
def test_bad_outputs_are_refused(file, tmp_path, out, model, message):
    source = file(ODD)
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(InputError, match=message):
        check_outputs(tmp_path / out, [tmp_path / model], [source])
