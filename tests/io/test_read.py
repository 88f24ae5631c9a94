import gzip

import numpy as np
import pytest

from manyview import InputError
from manyview.io.delimited import read_blocks
from manyview.io.numbers import require_numbers
from manyview.io.read import read_table
from manyview.io.table import Dialect

CLEAN = "ville,prix,poids\nZürich,1.5,20.25\nMálaga,-2.25,3.5\ncafé €,30,4.5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", ", "),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed newlines": CLEAN.replace("\n", "\r\n", 2),
    "no last newline": CLEAN.rstrip(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "title": "Prices\n\n" + SEMICOLONS,
    "padded title": "Prices;;\n;;\n" + SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "comment": "# towns, prices\n" + CLEAN,
    "totals": CLEAN + "Total,29.25,\nMean:,,9.4\n,,\n",
    "units": CLEAN.replace("\n", "\n,EUR,kg/m2\n", 1),
    "units as symbols": CLEAN.replace("\n", "\n,€,%\n", 1),
    "units in brackets": CLEAN.replace("\n", "\n[-],[€],[-]\n", 1),
    "groups of columns": "Place,Measures,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(table, form):
    read = table(FORMS[form])
    assert read.names == ["ville", "prix", "poids"]
    assert read.text("ville").to_pylist() == ["Zürich", "Málaga", "café €"]
    assert require_numbers(read, "prix").tolist() == [1.5, -2.25, 30]


def test_gzip(table):
    assert table(gzip.compress(b"a\tb\n1\t2\n"), "t.tsv.gz").cells.to_pylist() == [
        {"a": "1", "b": "2"}
    ]


def test_decimal_commas_are_not_delimiters(table):
    assert require_numbers(table("a;b\n1,5;2,5\n3,5;4,5\n"), "b").tolist() == [2.5, 4.5]


def test_what_was_skipped_is_noted(table):
    assert table("Prices,,\n" + FORMS["units"] + ",,\nTotal,29.25,\n").notes == (
        "table.csv: skipped above the header: 'Prices'.",
        "table.csv: skipped as units: 'EUR, kg/m2'.",
        "table.csv: skipped as totals: 'Total, 29.25'.",
        "table.csv: empty rows skipped: 1.",
    )


@pytest.mark.parametrize(
    "rows",
    [
        "total,1,\npartial,2,a\ntotal,3,\n",
        "x,1,a\ny,2,a\ntotal,3,b\n",
        ",NA,\nx,1,a\ny,2,b\n",
        ",about 3,\nx,1,a\ny,2,b\n",
        "w,%,\nx,1,a\ny,2,b\n",
    ],
)
def test_data_is_not_taken_for_units_or_totals(table, rows):
    assert len(table("kind,x,y\n" + rows)) == 3


def test_totals_are_found_alone_in_the_last_block(tmp_path):
    blocks = [CLEAN.encode(), b"Total,29.25,\n", b",,\n"]
    parts = read_blocks(tmp_path / "t.csv", blocks, "utf_8", Dialect())
    assert [len(part) for part in parts] == [3, 0, 0]


def test_cells_stay_as_written(table):
    read = table('id,kind\n007,NA\n#8,None\n"9,""x""\ny",\n')
    assert read.column("id").to_pylist() == ["007", "#8", '9,"x"\ny']
    assert read.column("kind").to_pylist() == ["NA", "None", ""]


def test_row_names_without_a_heading_and_repeated_names(table):
    read = table("a\ta\nr1\t1\t2\nr2\t3\t4\n")
    assert read.cells.to_pylist()[0] == {"Unnamed: 0": "r1", "a": "1", "a.1": "2"}


def test_an_empty_line_in_one_column_is_a_blank_cell(table):
    assert table("y\na\n\nb\n").text("y").to_pylist() == ["a", None, "b"]


def test_a_given_dialect_is_obeyed(table):
    read = table("город n\nОмск 1\n".encode("cp1251"), dialect=Dialect("cp1251", " "))
    assert read.cells.to_pylist() == [{"город": "Омск", "n": "1"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 2: '4,5' has 2 cells"),
        ("t.csv", "a,b\n1,2\n3,4,5\n6,7\n", "row 2: '3,4,5' has 3 cells"),
        ("t.csv", 'a,b\n1,"x\n2,y\n3,z\n', "never closed"),
        ("t.csv", "word,x\nadd,1\nsum,2\n", "ends with the row 'sum, 2'. Remove it if"),
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", b"PK\x03\x04\x00\x00", "--encoding"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:30], "Cannot read"),
        ("t.parquet", "a,b\n", "Cannot read"),
        ("t.doc", "a,b\n", "ends in .csv"),
    ],
)
def test_a_damaged_file_is_refused(table, name, content, message):
    with pytest.raises(InputError, match=message):
        table(content, name)


def test_a_pickled_array_is_refused(tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}, {}], dtype=object))
    with pytest.raises(InputError, match="pickle"):
        read_table(tmp_path / "x.npy")
