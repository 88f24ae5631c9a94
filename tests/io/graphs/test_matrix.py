import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.graphs.folder import read_matrix
from manyview.io.table import Dialect

VALUES = [[0, 0.5, -2], [1.5, 0, 30], [-4, 0.25, 0]]
PLAIN = "0,0.5,-2\n1.5,0,30\n-4,0.25,0\n"
ABC = ("a", "b b", "c")
nan = np.nan


@pytest.fixture
def read(file):
    return lambda text, name="m.csv", **given: read_matrix(file(text, name), Dialect(**given))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (PLAIN, None),
        (PLAIN.replace(",", "\t"), None),
        (PLAIN.replace(",", ", "), None),
        (PLAIN.replace("\n", ",\r\n"), None),
        (PLAIN.replace(",", ";").replace(".", ","), None),
        (PLAIN.replace(",", " ").replace(".", ","), None),
        (PLAIN.encode("utf-16"), None),
        ("   0  5e-1  -2\n 1.5     0  30\n  -4  0.25   0 ", None),
        ("# command_history: tck2connectome a, b\n" + PLAIN + "\n# end\n", None),
        ("Subject 1,,\n,,\n" + PLAIN + ",,\n", None),
        ("a,b b,c\n" + PLAIN, ABC),
        ("a,0,0.5,-2\nb b,1.5,0,30\nc,-4,0.25,0\n", ABC),
        ("Node\ta\tb b\tc\na\t0\t0.5\t-2\nb b\t1.5\t0\t30\nc\t-4\t0.25\t0\n", ABC),
        ('"a" "b.b" "c"\n"a" 0 0.5 -2\n"b b" 1.5 0 30\n"c" -4 0.25 0\n', ABC),
        (",c,a,b b\na,-2,0,0.5\nb b,30,1.5,0\nc,0,-4,0.25\n", ABC),
        (",a,b b,c\n0,0,0.5,-2\n1,1.5,0,30\n2,-4,0.25,0\n", ABC),
        (",0,1,2\n0,0,0.5,-2\n1,1.5,0,30\n2,-4,0.25,0\n", ("0", "1", "2")),
        (",A,B B,C\na,0,0.5,-2\nb\xa0b,1.5,0,30\nc,-4,0.25,0\n", ABC),
        ("c,b b,a,Node\n-2,0.5,0,a\n30,0,1.5,b b\n0,0.25,-4,c\n", ABC),
        ("```csv\n" + PLAIN + "```\n", None),
        ("7,11,12\n" + PLAIN, ("7", "11", "12")),
    ],
)
def test_every_way_of_writing_gives_the_same_array(read, text, names):
    matrix = read(text)
    assert_array_equal(matrix.values, VALUES)
    assert matrix.names == names


def test_gzip(read):
    assert_array_equal(read(gzip.compress(PLAIN.encode()), "m.csv.gz").values, VALUES)


@pytest.mark.parametrize("missing", ["n/a", "NaN", "-nan", "", "#N/A"])
def test_a_missing_first_region_is_not_taken_for_names(read, missing):
    matrix = read("?,?,?\n?,1,2\n?,2,1\n".replace("?", missing))
    assert_array_equal(matrix.values, [[nan] * 3, [nan, 1, 2], [nan, 2, 1]])


@pytest.mark.parametrize(("written", "value"), [("", nan), ("inf", np.inf), ("0", 0)])
def test_rising_counts_beside_a_diagonal_are_not_taken_for_names(read, written, value):
    matrix = read("?,1,2\n1,?,3\n2,3,?\n".replace("?", written))
    assert_array_equal(matrix.values, [[value, 1, 2], [1, value, 3], [2, 3, value]])


def test_a_triangle_of_short_lines(read):
    lower = np.array([[0, nan, nan], [5, 0, nan], [2, 3, 0]])
    assert_array_equal(read("0\n5 0\n2 3 0\n").values, lower)
    assert_array_equal(read("0 5 2\n0 3\n0\n").values, lower.T)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("30", "3O"), r"m.csv, row 2, column 3: '3O' is not a number"),
        (PLAIN.replace("0.5", "x"), r"m.csv, row 1, column 2: 'x' is not a number"),
        ("0,0.5,-2\n1.5,0,30\n", "2 rows of 3 cells"),
        ("0,0.5,-2\n1.5,0\n-4,0.25,0\n", "3 rows of 2 or 3 cells"),
        ("5\n2 3\n", "square matrix"),
        ("", "is empty"),
        (",a,b\na,0,1\nb,1,0\nTotal,1,1\n", "4 rows of 3 cells.*no node: 'row Total'"),
        (",a,b,Sum\na,0,1,1\nb,1,0,1\nSum,1,1,2\n", "Remove that row and column of totals"),
        (",a,b,Notes\na,0,1,ok\nb,1,0,ok\n", "no node: 'column Notes'"),
        ("Node,a,b\n,0,1\n,1,0\n", "first column is blank"),
        ("Lobe,front,\n,a,b\na,0,1\nb,1,0\n", "Keep one row of names"),
        ("a,a,c\n" + PLAIN, "repeats the names 'a'"),
        (",a,b\na,0,1\nz,1,0\n", "row 'z' where the column is 'b'"),
        ("0;1,234\n1,234;0\n", "row 1, column 2: '1,234' could be 1234 or 1.234"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
