import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from manyview.nn import RSEA, GraphBatch, RSEASettings, enhancement, opinion, view_weights
from tests.reference import rsea as literal


def instances(sizes, device):
    """Signed, directed graphs in three views. The second lacks view 1; the last has no edge."""
    torch.manual_seed(0)
    As = [
        torch.randn(3, n, n).double() * (torch.rand(3, n, n) < 0.3) * (1 - torch.eye(n))
        for n in sizes
    ]
    As[-1].zero_()
    As[1][1] = 0
    present = torch.ones(len(sizes), 3, dtype=torch.bool, device=device)
    present[1, 1] = False
    return (
        [A.to(device) for A in As],
        [torch.randn(3, n, 5).double().to(device) for n in sizes],
        present,
    )


def batched(As, present, kind):
    if kind == "dense":
        return GraphBatch.from_dense(
            torch.stack(As), present[:, :, None].expand(-1, -1, As[0].shape[1])
        )
    whole = [torch.block_diag(*(A[v] for A in As)) for v in range(3)]
    batch = torch.cat([torch.full(A.shape[2:], i) for i, A in enumerate(As)]).to(present.device)
    index = [A.nonzero().T.flip(0) for A in whole]
    return GraphBatch.from_edges(
        index, batch, len(As), [A[A != 0] for A in whole], present[batch].T
    )


def network(device, pooled=True, **changes):
    settings = RSEASettings(hidden_size=16, regularisation=0, **changes)
    return RSEA(5, 3, 4, settings, pooled).double().to(device)


@pytest.mark.parametrize(
    ("kind", "sizes", "pooled"),
    [
        ("dense", [43] * 5, True),
        ("sparse", [7, 62, 1, 39, 20, 4], True),
        ("sparse", [45, 30, 3], False),
    ],
)
def test_the_batch_agrees_with_the_papers_loop_on_each_graph(device, kind, sizes, pooled):
    As, Xs, present = instances(sizes, device)
    model, graphs = network(device, pooled), batched(As, present, kind)
    labels = torch.arange(len(sizes) if pooled else sum(sizes), device=device) % 4
    outputs = model(torch.cat(Xs, 1), graphs)

    expected, embeddings, counts = 0, [], set()
    for i, label in enumerate(labels if pooled else labels.split(sizes)):
        views = present[i].nonzero()[:, 0].tolist()
        parts = ({v: part[i][v] for v in views} for part in (As, Xs))
        loss, Z, chosen = literal.forward(model, *parts, label, pooled)
        expected = expected + loss * label.numel() / len(labels)
        embeddings.append(Z)
        for output, picks in zip(outputs, chosen, strict=True):
            for v in views:
                found = output.enhanced[v, graphs.batch == i].nonzero()[:, 0].tolist()
                assert found == sorted(picks[v])
                counts.add(len(found))
    assert len(counts) >= 4  # the stop came after different rounds

    loss = model.loss(outputs, labels)
    torch.testing.assert_close(outputs[-1].embedding, torch.vstack(embeddings))
    torch.testing.assert_close(loss, expected)
    gradients = [torch.autograd.grad(value, list(model.parameters())) for value in (loss, expected)]
    torch.testing.assert_close(*gradients)


def test_the_order_follows_the_graph_even_where_features_repeat():
    n, hubs = 12, [2, 7, 11]
    stars = torch.zeros(3, 1, n, n)
    for graph, hub in enumerate(hubs):
        stars[graph, 0, hub] = stars[graph, 0, :, hub] = 1
        stars[graph, 0, hub, hub], stars[graph, 0, hub - 1, hub - 2] = 0, 1
    order = enhancement.enhancement_order(torch.ones(1, 3 * n, 2), GraphBatch.from_dense(stars))
    assert order.view(3, n).argsort()[:, :2].tolist() == [[hub, hub - 1] for hub in hubs]


def test_a_large_graph_picks_every_node_once(device, monkeypatch):
    As, Xs, present = instances([45, 33], device)
    monkeypatch.setattr(enhancement, "_STEPS", 8)
    order = enhancement.enhancement_order(torch.cat(Xs, 1), batched(As, present, "sparse"))
    assert sorted(order[0, 45:].tolist()) == list(range(33))


def test_the_ablations(device):
    As, Xs, present = instances([40] * 3, device)
    model = network(device, enhancement="fixed", reliable_aggregation=False)
    output = model(torch.cat(Xs, 1), batched(As, present, "dense"))[0]
    assert output.enhanced.view(3, 3, 40).sum(2).T.tolist() == (6 * present).tolist()
    assert output.weight[:, 1].tolist() == [0.5, 0, 0.5]


def test_the_papers_example_of_an_inclined_view():
    evidence = torch.tensor([[[0.4, 0.1, 0.1]], [[0.2, 0.2, 0.2]]]) * 3 / 0.4
    belief, uncertainty = opinion(evidence)
    torch.testing.assert_close(belief[0, 0], torch.tensor([0.4, 0.1, 0.1]))
    assert uncertainty.flatten().tolist() == pytest.approx([0.4, 0.4])
    assert view_weights(evidence, torch.ones(2, 1))[0] > 0.9


@given(st.lists(st.floats(0, 1e6), min_size=6, max_size=6), st.booleans())
def test_opinions_and_weights_sum_to_one(values, second_is_present):
    evidence = torch.tensor(values).view(2, 1, 3)
    belief, uncertainty = opinion(evidence)
    torch.testing.assert_close(belief.sum(-1) + uncertainty, torch.ones(2, 1))
    weight = view_weights(evidence, torch.tensor([[True], [second_is_present]]))
    assert weight.sum().item() == pytest.approx(1)
    assert (weight[1] > 0) == second_is_present
