import pytest

from manyview import InputError
from manyview.io.labels import read_groups, read_labels


@pytest.fixture
def column(table):
    return lambda *cells: table("x,y\n" + "".join(f"1,{cell}\n" for cell in cells))


def test_only_blanks_are_unlabelled(column):
    labels, notes = read_labels(column("NA", "", "None", " ", "-1", "007"), "y")
    assert labels.tolist() == ["NA", None, "None", None, "-1", "007"]
    assert "Taken as a class: 'NA', '-1'" in notes[0]


@pytest.mark.parametrize("value", ["-1", "NA", "?", "unknown"])
def test_a_stand_in_for_a_blank_is_ambiguous_until_settled(column, value):
    read = column("a", value, "b")
    with pytest.raises(InputError) as error:
        read_labels(read, "y")
    assert f"--unlabelled='{value}'" in str(error.value)
    assert read_labels(read, "y", [value])[0].tolist() == ["a", None, "b"]
    assert read_labels(read, "y", [""])[0].tolist() == ["a", value, "b"]


def test_minus_one_and_one_are_two_classes(column):
    assert read_labels(column("-1", "+1"), "y")[0].tolist() == ["-1", "+1"]


def test_spellings_of_a_class_are_merged_and_noted(column):
    labels, notes = read_labels(column("Cat", "cat", "cat ", "cat", "1", "1.0", "1.5"), "y")
    assert labels.tolist() == ["cat"] * 4 + ["1", "1", "1.5"]
    assert notes[0] == "Taken as one class, 'cat': 'cat', 'Cat', 'cat '."


def test_width_and_a_last_period_do_not_make_a_class(column):
    labels, _ = read_labels(column("ｃａｔ", "cat.", "cat", "ｲﾇ", "イヌ", "10²", "102"), "y")
    assert labels.tolist() == ["cat"] * 3 + ["イヌ"] * 2 + ["10²", "102"]


def test_no_label_at_all(column):
    with pytest.raises(InputError, match="has no label"):
        read_labels(column("", ""), "y")


def test_rows_with_a_blank_group_are_not_grouped_together(column):
    a, blank, again, other_blank = read_groups(column("a", "", "a", ""), "y")
    assert a == again
    assert len({a, blank, other_blank}) == 3
