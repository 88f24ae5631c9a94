import numpy as np
import pandas as pd
import pytest

from manyview import InputError
from manyview.estimator.labels import encode_groups, encode_labels


@pytest.mark.parametrize("blank", [-1, "", None, np.nan, pd.NA])
@pytest.mark.parametrize("wrap", [list, pd.Series, lambda y: np.array(y, object)])
@pytest.mark.parametrize("pair", [("cat", "dog"), (3, 7)])
def test_every_kind_of_blank_is_unlabelled(blank, wrap, pair):
    classes, codes = encode_labels(wrap([pair[1], blank, pair[0]]), 3, "auto")
    assert (classes.tolist(), codes.tolist()) == (list(pair), [1, -1, 0])


@pytest.mark.parametrize(
    ("y", "unlabelled", "classes"),
    [
        (np.array(["cat", "dog", -1]), "auto", ["cat", "dog"]),
        ([-1, 1, 1], "auto", [-1, 1]),
        ([-1, 1, np.nan], "auto", [-1, 1]),
        ([-1, 0, 1], None, [-1, 0, 1]),
        ([-1, 0, 1], 0, [-1, 1]),
        (pd.Series([True, None, False], dtype="boolean"), "auto", [False, True]),
        (pd.Categorical(["b", None, "a"]), "auto", ["a", "b"]),
    ],
)
def test_the_classes(y, unlabelled, classes):
    assert encode_labels(y, 3, unlabelled)[0].tolist() == classes


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([2, 2, -1], "only 1 class"),
        ([None] * 3, "no label"),
        ([0.5, 1, 2], "continuous"),
        (["a", 1, 2], "mix text and numbers"),
        ([0, 1], "2 labels for 3"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(y, cause):
    with pytest.raises(InputError, match=cause):
        encode_labels(y, 3, "auto")


def test_instances_without_a_group_are_each_alone():
    assert encode_groups(["a", None, "a", None], 4).tolist() == [0, 1, 0, 2]
