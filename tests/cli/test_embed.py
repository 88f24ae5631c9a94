from importlib import import_module

import pandas as pd
import pytest


@pytest.mark.parametrize("most", [45, 2])
def test_centres_from_a_sample_cluster_every_row(run, saved, monkeypatch, most):
    run("embed m new.csv --out whole.csv")
    monkeypatch.setattr(import_module("manyview.cli.embed"), "_MOST_CLUSTERED", most)
    run("embed m new.csv --out sampled.csv")
    whole, sampled = (pd.read_csv(f"{name}.csv")["cluster"] for name in ("whole", "sampled"))
    assert sampled.nunique() == 3
    assert pd.crosstab(whole, sampled).max().sum() >= 85
