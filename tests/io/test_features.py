import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.features import choose_features, feature_frame
from manyview.io.read import read_table
from manyview.io.table import Dialect
from manyview.io.views import view_frames


def features(read):
    return feature_frame(read, choose_features(read, read.names)[0])


@pytest.mark.parametrize("missing", ["NA", "n/a", "?", "", " ", "#N/A", "NaN"])
def test_a_missing_cell_leaves_the_column_numeric(table, missing):
    frame = features(table(f"x,y\n1.5,a\n{missing},a\n4,b\n"))
    assert_array_equal(frame["x"], [1.5, np.nan, 4])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("−2e3", -2000),
        ("($5.50)", -5.5),
        ("45%", 45),
        ("１２", 12),
        ("TRUE", 1),
    ],
)
def test_numbers_as_people_write_them(table, cell, value):
    assert features(table(f"x\ty\n{cell}\ta\n{cell}\ta\n"))["x"].tolist() == [value, value]


def test_a_thousands_mark_is_settled_by_the_file_or_the_user_and_never_guessed(table):
    assert features(table("x;y\n3.750;1,5\n4.200;2,5\n"))["x"].tolist() == [3750, 4200]
    doubtful = "x;y\n3,750;a\n4,200;a\n"
    with pytest.raises(InputError, match=r"'3,750' could be 3750 or 3\.75\. Give --decimal"):
        features(table(doubtful))
    assert features(table(doubtful, dialect=Dialect(decimal=",")))["x"].tolist() == [3.75, 4.2]


@pytest.mark.parametrize(
    ("cell", "problem"), [("about 3", "is not a number"), ("10²", "is not"), ("inf", "is infinite")]
)
def test_a_bad_cell_among_numbers_is_named(table, cell, problem):
    with pytest.raises(InputError, match=f"column 'x', data row 2: '{cell}' {problem}"):
        features(table(f"x,y\n1.5,a\n{cell},a\n2.5,b\n"))


def test_columns_that_would_leak_are_not_features(table):
    read = table(
        ",n,user_id,name,zip,none,predicted,confidence,x\n"
        "a,3,90,Ann,02139,,cat,0.5,10\n"
        "b,1,12,Bob,02139,,cat,0.7,25\n"
        "c,2,55,Cy,10001,,dog,0.9,17\n"
    )
    kinds, notes = choose_features(read, read.names)
    assert kinds == {"zip": "category", "x": "number"}
    assert notes == [
        "Not a feature (an unnamed index): 'Unnamed: 0'.",
        "Not a feature (a row number or ID): 'n', 'user_id'.",
        "Not a feature (text that hardly repeats): 'name'.",
        "Not a feature (empty): 'none'.",
        "Not a feature (output of manyview): 'predicted', 'confidence'.",
    ]


def test_a_row_number_with_gaps_is_not_a_feature_but_a_users_confidence_is(table):
    read = table("n,confidence\n" + "".join(f"{i * i},0.{i}\n" for i in range(30)))
    assert choose_features(read, read.names)[0] == {"confidence": "number"}


def test_columns_are_matched_by_name_and_read_as_they_were(table):
    kinds = {"x": "number", "code": "category"}
    frame = feature_frame(table("extra,code,x\nq,7,1.5\n"), kinds)
    assert frame.to_dict("records") == [{"x": 1.5, "code": "7"}]
    with pytest.raises(InputError, match="needs: 'code'"):
        view_frames(table("x,y\n1,2\n"), {"view": kinds}, {})


def test_a_list_column_is_a_vector(tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"v": [[1.0, 2.0], None, [3.0, None]], "w": [[1], [1, 2], []]}), path)
    read = read_table(path)
    frame = feature_frame(read, choose_features(read, ["v"])[0])
    assert list(frame) == ["v[0]", "v[1]"]
    assert_array_equal(frame, [[1, 2], [np.nan, np.nan], [3, np.nan]])
    with pytest.raises(InputError, match=r"'w', data row 1: .* has 1 numbers, where 2"):
        features(read)


def test_spellings_of_a_category_are_one_level_in_every_file(table):
    read = table("sex,x\nMale,1.5\nmale,2\nmale ,3\nF,4\n,5\nF,6\n")
    kinds, notes = choose_features(read, ["sex"])
    assert feature_frame(read, kinds)["sex"].cat.codes.tolist() == [1, 1, 1, 0, -1, 0]
    assert notes == ["Spellings taken as one category in 'sex': 'Male/male'."]
    assert (
        feature_frame(table("sex\nMALE\n"), kinds)["sex"][0] == feature_frame(read, kinds)["sex"][0]
    )


def test_earlier_view_weights_are_not_features(table):
    read = table("predicted,view_weight_FA,weight\na,0.5,1.5\na,0.7,2.5\n")
    assert choose_features(read, read.names)[0] == {"weight": "number"}


@pytest.mark.parametrize("unit", [" mm", "mm", " °C"])
def test_a_unit_beside_each_measure_is_named(table, unit):
    read = table("x,dose\n" + "".join(f"{i}.5{unit},{i % 2} mg\n" for i in range(12)))
    with pytest.raises(InputError, match=r"column 'x'.*Move the column's unit to its heading"):
        read.features()
    assert read.features("x")["dose"].cat.categories.tolist() == ["0 mg", "1 mg"]
