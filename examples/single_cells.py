"""Spread a few cell-type labels over an AnnData. Needs `pip install "manyview[singlecell]"`.

    python examples/single_cells.py [cells.h5ad] [--target cell_type]

Your file needs `obsm["X_pca"]`, as scanpy leaves it, and a column of `obs` that is empty for
the unlabelled cells. Without a file, the cells are simulated.
"""

import argparse

import anndata
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from manyview import NodeClassifier


def simulate(target: str) -> anndata.AnnData:
    """Poisson counts of 200 genes in 600 cells of four types. About one in ten is labelled."""
    rng = np.random.default_rng(0)
    kind = rng.choice(4, 600, p=[0.45, 0.3, 0.15, 0.1])
    counts = rng.poisson(np.exp(rng.normal(size=200) + 0.25 * rng.normal(size=(4, 200))[kind]))
    names = pd.Series(np.array(["T cell", "monocyte", "B cell", "NK cell"])[kind])
    obs = pd.DataFrame({target: names.where(rng.random(600) < 0.1).astype("category")})
    obs.index = pd.Index([f"cell{i}" for i in range(600)])
    pca = PCA(20, random_state=0).fit_transform(np.log1p(counts))
    return anndata.AnnData(counts, obs, obsm={"X_pca": pca})


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("file", nargs="?")
parser.add_argument("--target", default="cell_type")
args = parser.parse_args()
source = args.file or "simulated cells"
cells = anndata.read_h5ad(args.file) if args.file else simulate(args.target)

model = NodeClassifier(random_state=0).fit(cells.obsm["X_pca"], cells.obs[args.target])

cells.obs["predicted"] = pd.Categorical(model.transduction_)
cells.obs["uncertainty"] = model.opinions_.uncertainty
cells.obsm["X_manyview"] = model.embedding_  # for scanpy.pp.neighbors(use_rep="X_manyview")
cells.obs.to_csv("single_cells_labelled.csv")
model.report(cells.obs_names, f"Cell types: {source}").save("single_cells.html")

print("Data:", source)
print(model.estimate_)
print("Label next:", ", ".join(cells.obs_names[model.suggest(5)]))
print("Wrote single_cells_labelled.csv and single_cells.html")
