"""A small AnnData file, for the tests of readers and of commands."""

import warnings

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

TYPES = ["B"] * 20 + ["T"] * 20


def write_cells(path, genes="abcdef", counts=True):
    """Two types of cell, a quarter of them labelled. Genes past `f` are noise."""
    means = np.hstack([np.repeat([[30, 1] * 3, [1, 30] * 3], 20, axis=0), np.full((40, 20), 90)])
    X = np.random.default_rng(0).poisson(means)[:, [ord(gene) - ord("a") for gene in genes]]
    # Some versions of anndata cannot write the type of text that pandas 3 infers.
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        labels = pd.Categorical([kind if i % 4 == 0 else None for i, kind in enumerate(TYPES)])
        data = anndata.AnnData(
            sparse.csr_matrix(X if counts else X / 7, dtype="f4"),
            pd.DataFrame({"type": labels, "age": np.arange(40) % 3}, [f"c{i}" for i in range(40)]),
            pd.DataFrame(index=list(genes)),
            {"lab": "ours"},
            layers={"scaled": X / 7, "counts": X},
            obsm={"X_pca": X[:, :2] - 0.5},
        )
        data.raw = data
        data.write_h5ad(path)
    return path
