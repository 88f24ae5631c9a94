"""RSEA-MVGNN for one instance, with Algorithm 1 as the paper's loop. It shares no code with the
package, and reads the parameters of a `manyview.nn.RSEA`."""

import math

import torch
import torch.nn.functional as F


def sigma(x):
    x = F.relu(x)
    return x / (1 + (x**2).mean(-1, keepdim=True) / 4).sqrt()


def evidence_of(head, x):
    K = head.linear.out_features
    return K * F.softplus(head.linear(x) - math.log(K))


def belief_and_uncertainty(e):
    S = (e + 1).sum(-1)
    return e / S[..., None], e.shape[-1] / S


def algorithm_1(A, X, uncertainty_of):
    """The enhanced, normalised adjacency, and the nodes enhanced."""
    n, identity = len(A), torch.eye(len(A), dtype=A.dtype, device=A.device)
    A = A / A.abs().max() if A.any() else A
    phi = A.abs().sum(1) / max(n - 1, 1) + X.var(1, unbiased=False)
    log_phi = phi.clamp_min(1e-12).log()
    A = A + identity
    A = A / A.abs().sum(1, keepdim=True).sqrt() / A.abs().sum(0, keepdim=True).sqrt()
    top = (A * (1 - identity)).abs().max()
    T, R, U, picked, accepted = max(int(0.05 * n), 1), 0, math.inf, [], None
    while (U_new := uncertainty_of(A)) <= U:
        U, R, accepted = U_new, R + T, (A.clone(), list(picked))
        if len(picked) == n:
            break
        for _ in range(min(R, n - len(picked))):
            index = int(log_phi.argmax())
            picked.append(index)
            A[index] = torch.where(identity[index] > 0, A[index], top * A[index].sign())
            log_phi = log_phi + (1 - F.cosine_similarity(X, X[index, None])).clamp_min(1e-3).log()
            log_phi[index] = -math.inf
    return accepted


def forward(model, As, Xs, label, pooled=True):
    """Eq. 15 without its regulariser, the embedding, and each layer's enhanced nodes by view.

    `As` and `Xs` are dicts by the number of each view that is present.
    """
    loss, chosen = 0, []

    def pool(x):
        return x.mean(0) if pooled else x

    def ace(e):
        Y = F.one_hot(label, e.shape[-1])
        return (
            (Y * (torch.digamma((e + 1).sum(-1, keepdim=True)) - torch.digamma(e + 1)))
            .sum(-1)
            .mean()
        )

    for layer in model.layers:
        hidden, p, picks = {}, {}, {}
        for j, A in As.items():

            def convolve(A, layer=layer, j=j, X=Xs[j]):
                out = sigma(A @ X @ layer.intra[j] + layer.bias[j])
                return out, evidence_of(layer.view_evidence[j], pool(out))

            def uncertainty_of(A, convolve=convolve):
                return belief_and_uncertainty(convolve(A)[1])[1].mean()

            with torch.no_grad():
                enhanced, picks[j] = algorithm_1(A, Xs[j], uncertainty_of)
            hidden[j], e = convolve(enhanced)
            b, u = belief_and_uncertainty(e)
            p[j] = b.var(-1, unbiased=False) / u + 0.01 / len(b.T if b.ndim > 1 else b)
            loss = loss + ace(e)
        share = {j: (len(p) * p[j] / sum(p.values()))[..., None] for j in p}
        Xs = {j: F.relu(sum(layer.inter[j, v] * share[v] * hidden[v] for v in As)) for j in As}
        Z = pool(sum(Xs.values()) / len(Xs))
        loss = loss + ace(evidence_of(layer.evidence, Z))
        chosen.append(picks)
    return loss, Z, chosen
