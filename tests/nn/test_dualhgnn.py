import pytest
import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from manyview.nn import DualHGNN, DualHGNNSettings, Hypergraph, Scaffold
from manyview.nn.hypergraph import neighbour_pattern
from tests.reference import dualhgnn as dense

N = 11
SMALL = {"embedding_size": 4, "hidden_size": 3, "similarity_threshold": 0.2, "learned_share": 0.7}


def problem(device, share=0.6):
    """More hyperedges than nodes, unequal weights, an empty hyperedge and a node in none."""
    torch.manual_seed(0)
    H0 = torch.rand(N, 14).double() * (torch.rand(N, 14) < 0.3)
    H0[:, 2] = H0[5] = 0
    candidates = (torch.rand(N, N) < share) | torch.eye(N, dtype=torch.bool)
    x, H0, candidates = (t.to(device) for t in (torch.randn(N, 5).double(), H0, candidates))
    original = Hypergraph.from_index(H0.nonzero().T, N, 14, H0[H0 > 0])
    return x, H0, candidates, Scaffold(neighbour_pattern(candidates.nonzero().T, N), original)


@pytest.mark.parametrize(("share", "same_hyperedges"), [(0.6, False), (1.0, False), (0.6, True)])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"similarities": ()},
        {"density_threshold": None},
        {"embedding_size": 8, "hidden_size": 2},
        {"similarities": ("inner", "inner", "cosine"), "heads": 3, "n_layers": 3},
        {"similarities": ("cosine",), "label_weight": 1.7, "connectivity": 0.4, "n_layers": 1},
    ],
)
def test_values_and_gradients_match_the_equations(device, changes, share, same_hyperedges):
    x, H0, candidates, scaffold = problem(device, share)
    if same_hyperedges:
        H0, pattern = H0[:, :N] * candidates, scaffold.candidates
        scaffold = Scaffold(pattern, Hypergraph(pattern, H0[pattern.col, pattern.row]))
    model = DualHGNN(5, 3, DualHGNNSettings(**SMALL | changes)).double().to(device)
    nodes, labels = torch.tensor([[0, 3, 5, 9], [0, 1, 2, 1]], device=device)

    output = model(x, scaffold)
    loss = model.loss(output, nodes, labels)
    logits, structure = dense.forward(model, x, candidates, H0)
    expected = structure + model.settings.label_weight * F.cross_entropy(logits[nodes], labels)

    torch.testing.assert_close(output.logits, logits)
    torch.testing.assert_close(loss, expected)
    gradients = [torch.autograd.grad(value, list(model.parameters())) for value in (loss, expected)]
    torch.testing.assert_close(*gradients)


def test_the_cross_entropy_reaches_the_structure(device):
    x, _, _, scaffold = problem(device)
    model = DualHGNN(5, 3, DualHGNNSettings(**SMALL)).double().to(device)
    F.cross_entropy(model(x, scaffold).logits, torch.arange(N, device=device) % 3).backward()
    assert all(parameter.grad.abs().max() > 1e-6 for parameter in model.learner.parameters())


def test_permuting_the_nodes_permutes_the_output(device):
    x, H0, candidates, _ = problem(device)
    model = DualHGNN(5, 3, DualHGNNSettings(**SMALL)).double().to(device)
    order = torch.randperm(N, device=device)
    before = model(x, candidates.nonzero().T, H0.nonzero().T, 14).logits
    after = model(
        x[order], candidates[order][:, order].nonzero().T, H0[order].nonzero().T, 14
    ).logits
    torch.testing.assert_close(after, before[order])


def test_nothing_is_nodes_by_nodes_in_either_direction():
    n, largest = 2000, []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            result = func(*args, **kwargs or {})
            if isinstance(result, torch.Tensor) and result.layout == torch.strided:
                largest.append(result.numel())
            return result

    centre = torch.arange(n).repeat(4)
    pairs = torch.stack([(centre + torch.arange(4).repeat_interleave(n)) % n, centre])
    model = DualHGNN(5, 3)
    with Watch():
        model.loss(model(torch.randn(n, 5), pairs), torch.arange(3), torch.arange(3)).backward()
    assert max(largest) <= 2 * n * 128  # hyperedges by hidden units
