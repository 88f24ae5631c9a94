import numpy as np

from manyview import NodeClassifier, load
from manyview.nn import DualHGNNSettings
from tests.samples import blobs, keep


def model(max_epochs=None, **settings):
    chosen = DualHGNNSettings(**settings)
    return NodeClassifier(
        "dualhgnn", settings=chosen, max_epochs=max_epochs, random_state=0, device="cpu"
    )


def test_the_hypergraph_is_the_learned_one_added_to_the_original(tmp_path):
    X, y = blobs()
    model(60).fit(X, keep(y, 3)).save(tmp_path / "model")
    H = load(tmp_path / "model").hypergraph_
    assert H.shape == (180, 180)
    assert (H.diagonal() > 0.5).all()
    member, centre = H.nonzero()
    assert len(member) > 5 * 180
    assert (y[member] == y[centre]).all()
    original = model(1, similarities=()).fit(X, keep(y, 3)).hypergraph_
    assert set(original.data) == {1}
    assert (H[original.nonzero()] >= 0.5).all()
    assert model(30, refresh_every=1).fit(X, keep(y, 3)).hypergraph_.nnz > original.nnz


def test_given_hyperedges_stand_beside_the_learned_ones():
    X, y = blobs()
    given = [np.flatnonzero(y == c) for c in range(3)]
    H = model(1).fit(X, keep(y, 3), hyperedges=given).hypergraph_
    np.testing.assert_array_equal(H[:, 180:].toarray(), np.eye(3)[y] / 2)


def test_validation_labels_stop_training_and_teach_nothing():
    X, y = blobs()
    held = (keep(y, 20) >= 0) & (keep(y, 3) < 0)
    wrong = np.where(held, (y + 1) % 3, keep(y, 3))
    assert model(patience=7).fit(X, wrong, validation=held).n_iter_ < 15
    assert model(30, patience=7).fit(X, keep(y, 20), validation=held).n_iter_ == 30
    with_them = model(20).fit(X, keep(y, 20), validation=held).label_distributions_
    np.testing.assert_array_equal(with_them, model(20).fit(X, keep(y, 3)).label_distributions_)
