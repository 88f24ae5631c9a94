"""Models that a release saved must open, whole, and answer as they did. Never rewrite them."""

from pathlib import Path

import numpy as np
import pytest

import manyview

FOLDER = Path(__file__).with_name("version-1")


def new_instances(name):
    """From arrays kept beside the models, so that nothing depends on a random generator."""
    data = np.load(FOLDER / "data.npz")
    if name.startswith("rows"):
        return {"dense": data["X"], "counts": data["counts"]}
    if name.startswith("matrices"):
        return data["A"]
    return manyview.GraphSet.from_edges(
        data["node_ptr"], {"bonds": data["edges"]}, data["atoms"], categorical=True
    )


@pytest.mark.parametrize(
    "name",
    ["rows-auto", "rows-dualhgnn", "rows-rsea", "matrices-auto", "matrices-rsea", "edges-auto"],
)
def test_a_released_model_answers_as_it_did(name):
    model = manyview.load(FOLDER / f"{name}.model", device="cpu")
    answers, expected = model.answer(new_instances(name)), np.load(FOLDER / "answers.npz")[name]
    found = np.c_[answers.proba, answers.opinions.uncertainty, answers.opinions.weight]
    np.testing.assert_allclose(found, expected, atol=2e-3)
    assert "accuracy" in model.report().html.lower()
