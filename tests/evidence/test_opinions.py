import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from manyview.evidence import Answers, Opinions
from manyview.evidence.opinions import belief_from


def opinions_of(proba):
    belief = belief_from(proba)
    return Opinions(1 - belief[:, 0].sum(1), ("a", "b", "c"), belief, np.ones(proba.shape[:2]) / 3)


@given(arrays(float, (4, 3, 5), elements=st.floats(1e-6, 1)), st.floats(0, 1))
def test_the_algebra_stays_within_its_bounds(mass, familiarity):
    proba = mass / mass.sum(2, keepdims=True)
    before = opinions_of(proba)
    after = Answers(proba[:, 0], proba[:, 0], before).tempered(np.full(4, familiarity))
    np.testing.assert_allclose(after.proba.sum(1), 1)
    np.testing.assert_allclose(after.opinions.belief.sum(2) + after.opinions.view_uncertainty, 1)
    np.testing.assert_allclose(after.opinions.conflict, familiarity * before.conflict, atol=1e-12)
    np.testing.assert_allclose(before.ordered(["c", "a"]).conflict, before.conflict, atol=1e-12)
    assert (after.opinions.uncertainty >= before.uncertainty - 1e-12).all()
    assert ((before.conflict >= 0) & (before.conflict <= 1 + 1e-12)).all()


def test_conflict_takes_two_certain_and_opposed_views():
    one, other, guess = [1, 0], [0, 1], [0.5, 0.5]
    proba = np.array([[one, one, one], [one, guess, guess], [one, guess, other]])
    assert opinions_of(proba).conflict.tolist() == [0, 0, 1]
