import numpy as np
import pandas as pd
import pytest

from manyview import InputError
from manyview.io.answers import earlier_answers
from manyview.io.sheets import make_sheet, sheet_path
from manyview.io.task import Request, read_task
from manyview.io.write import write_table

MAIN = "id,y,p\n007,cat,1.5\n7,,4.5\n8,dog,7.5\n9,?,2.5\n10,,3.5\n"


@pytest.fixture
def joined(file):
    def read(*sheets, id_column="id", main=MAIN):
        labels = [file(sheet, f"s{i}.csv") for i, sheet in enumerate(sheets)]
        return read_task(Request(file(main), id_column, labels, target="y", unlabelled=["?"]))

    return read


def test_files_add_to_the_labels_in_the_table(joined):
    task = joined(
        "id,y,chosen_as\n7,Cat ,suggested\n10,,audit\n",
        "id,y,chosen_as\n9,bird,audit\n",
        "id,y,chosen_as\n10,,suggested\n",
        "y,id\nDOG,8\n",
    )
    assert task.cohort.labels.tolist() == ["cat", "cat", "dog", "bird", None]
    assert task.cohort.audit_set.tolist() == [False, False, False, True, False]
    assert task.cohort.table.column("y").to_pylist() == ["cat", "", "dog", "?", ""]
    assert "s0.csv: rows not filled in: 1 of 2." in task.notes


def test_a_clash_names_the_row_and_both_files(joined):
    with pytest.raises(InputError, match=r"id '7' is labelled 'cat' in .*s0.csv and 'dog' in .*s1"):
        joined("id,y\n7,cat\n", "id,y\n7,dog\n")


@pytest.mark.parametrize(("answer", "labels"), [("2", [1, 2, 2]), ("new", ["1", "new", "2"])])
def test_typed_labels_keep_their_type_if_the_sheet_fits_it(tmp_path, file, answer, labels):
    pd.DataFrame({"y": [1, np.nan, 2], "p": [0.5, 1.5, 2.5]}).to_parquet(tmp_path / "t.parquet")
    sheet = file(f"row,y,chosen_as,p\n1,{answer},audit,1.50\n")
    task = read_task(Request(tmp_path / "t.parquet", labels=[sheet]))
    assert task.cohort.labels.tolist() == labels


def test_a_sheet_of_row_numbers_is_refused_once_the_rows_have_moved(joined):
    sheet = "row,y,chosen_as,id,p\n4,dog,audit,10,3.5\n1,cat,audit,7,4.5\n"
    assert joined(sheet, id_column=None).cohort.labels[[1, 4]].tolist() == ["cat", "dog"]
    with pytest.raises(InputError, match="cells differ"):
        joined(sheet, id_column=None, main=MAIN.replace("007,cat,1.5\n", "") + "007,cat,1.5\n")


def test_a_sheet_hides_the_answers_and_takes_the_place_of_an_empty_one_only(joined, tmp_path):
    main = "row,y,p,predicted\nx,a,1.5,a\nx,,2.5,b\ny,b,3.5,b\n"
    cohort = joined(id_column=None, main=main).cohort
    out, first = tmp_path / "out.csv.gz", tmp_path / "out-sheet-1.csv"
    write_table(make_sheet(*cohort.keyed, "y", {"audit": np.array([1])}), first)
    assert first.read_text() == "row_2,y,chosen_as,row,p\n1,,audit,x,2.5\n"
    assert sheet_path(None, out, "y", ()) == first
    first.write_text(first.read_text().replace(",,", ",b,"))
    assert sheet_path(None, out, "y", ()).name == "out-sheet-2.csv"
    assert joined(first.read_text(), id_column=None, main=main).cohort.labels[1] == "b"
    with pytest.raises(InputError, match="never overwritten"):
        sheet_path(first, out, "y", ())


def test_added_columns_are_told_from_the_users_own():
    own = ["conflict", "cluster", "age", "embedding_0"]
    added = ["predicted_2", "conflict_2", "plausible_2", "cluster_2", "embedding_0_2"]
    assert earlier_answers(own + added) == set(added)
