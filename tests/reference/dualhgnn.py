"""DualHGNN with dense matrices, equation by equation. It shares no code with the package."""

import torch
import torch.nn.functional as F


def unit(x):
    return x / x.norm(dim=1, keepdim=True).clamp_min(1e-12)


def root(degree):
    return torch.diag(torch.where(degree > 0, degree, 1) ** -0.5)


def learn(X0, P, view_weights, kinds, delta1, candidates):
    """Eq. 1 to 5. Column j of H is the hyperedge centred on node j."""
    X = X0 @ P
    Hs = []
    for w, kind in zip(view_weights, kinds, strict=True):
        Z = unit(X * w) if kind == "cosine" else unit(X) * w
        S = Z @ Z.T
        own = torch.eye(len(X), dtype=torch.bool, device=X.device)
        Hs.append(torch.where(candidates & (own | (delta1 <= S)), S, 0))
    H = sum(Hs) / len(Hs)
    return X, H, sum(((Hv - H) ** 2).sum() for Hv in Hs) / len(Hs)


def equation_7(X, H, consistency, n_candidates, n_entries):
    Dv, De = root(H.sum(1)), root(H.sum(0))
    operator = Dv @ H @ De @ De @ H.T @ Dv
    n, Z = len(X), unit(X)
    identity = torch.eye(n, device=X.device)
    return (
        torch.trace(Z.T @ (identity - operator) @ Z) / n,
        (H**2).sum() / n_entries,
        -torch.log(H.sum(1) * operator.sum(1) + 1e-6).sum() / n,
        consistency / n_candidates,
    )


def attend(scores, member, density):
    """A softmax down each column, over members, of the scores plus each row's density."""
    scores = F.leaky_relu(scores, 0.2)
    if density is not None:
        top = scores[member].max().detach().clamp_min(0)
        spread = (density.max() - density.min()).clamp_min(1e-6)
        scores = scores + ((density - density.min()) / spread * top)[:, None]
    powers = scores.exp() * member
    return powers / powers.sum(0).clamp_min(1e-100)


def layer(X, H, neighbours, W, alphas, delta2, first, last):
    """Eq. 8 to 19."""
    Dv, De = root(H.sum(1)), root(H.sum(0))
    E = De @ H.T @ Dv @ X
    if first:
        X = Dv @ H @ De @ E
    member, rho_x, rho_e = H > 0, None, None
    if delta2 is not None:
        cosine = (unit(X @ W) @ unit(X @ W).T).detach().fill_diagonal_(0)
        rho_x = (cosine * (cosine > delta2) * neighbours).sum(0)
        rho_e = member.T.double() @ rho_x
    sigma = (lambda x: x) if last else F.elu
    heads = []
    for Wt, (alpha_x, alpha_e) in zip(W.chunk(len(alphas), 1), alphas, strict=True):
        WX, WE = X @ Wt, E @ Wt
        pairs = torch.cat(torch.broadcast_tensors(WX[:, None], WE[None]), 2)
        DA_x = attend(pairs @ alpha_x.flatten(), member, rho_x)
        DA_e = attend((pairs @ alpha_e.flatten()).T, member.T, rho_e)
        heads.append(sigma(DA_e.T @ sigma(DA_x.T @ WX)))
    return torch.cat(heads, 1)


def forward(model, X0, candidates, H0):
    """The logits and Eq. 7, from the parameters of a `manyview.nn.DualHGNN`.

    A square H0 has the learned hypergraph's own hyperedges.
    """
    s, H, loss = model.settings, H0, 0
    if s.similarities:
        P, weights = model.learner.embed.weight.T, model.learner.view_weight
        X, H, consistency = learn(
            X0, P, weights, s.similarities, s.similarity_threshold, candidates
        )
        eta, entries = s.learned_share, candidates.sum()
        if H0.shape == H.shape:
            H = eta * H + (1 - eta) * H0
        else:
            H, entries = torch.cat([eta * H, (1 - eta) * H0], 1), entries + (H0 > 0).sum()
        terms = equation_7(X, H, consistency, candidates.sum(), entries)
        factors = s.smoothness, s.sparsity, s.connectivity, s.consistency
        loss = sum(factor * term for factor, term in zip(factors, terms, strict=True))
    X = X0
    for depth, part in enumerate(model.layers):
        last = depth == len(model.layers) - 1
        W = part.project.weight.T
        X = layer(X, H, candidates, W, part.attention, s.density_threshold, depth == 0, last)
        X = X if last else unit(X)
    return s.logit_scale * X, loss
