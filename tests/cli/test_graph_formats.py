import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def cells(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_molecules(run):
    rows = [f"{'C' * n}{end},{end}\n" for n in range(1, 9) for end in "ON"]
    Path("m.csv").write_text("".join(["smiles,kind\n", "C1C,O\n", *rows]))
    assert "'1: C1C'" in run("classify m.csv --out out.csv --model m --quick --importance i.csv")
    assert cells("out.csv")["predicted"].tolist() == ["", *"ON" * 8]
    assert cells("i.csv")[["kind", "view", "importance"]].values.tolist() == [
        ["view", "graph", "1"]
    ]
    Path("new.csv").write_text("smiles\nCC(C)CN\nC1C\nCC(C)CO\n")
    run("predict m new.csv --out out.csv")
    assert cells("out.csv")["predicted"].tolist() == ["N", "", "O"]
    run("embed m new.csv --out out.csv")
    assert cells("out.csv")["smiles"].tolist() == ["CC(C)CN", "C1C", "CC(C)CO"]


def test_an_edge_list_and_its_importances(run):
    rng, lines = np.random.default_rng(0), ["graph,source,target,weight,label\n"]
    for g in range(20):
        for a, b in ["ab", "ac", "ad", "bc", "bd", "cd"]:
            lines.append(
                f"g{g},{a},{b},{1 + rng.random() + 5 * (g % 2) * (a + b == 'bd')},{g % 2}\n"
            )
    Path("e.csv").write_text("".join(lines))
    line = "classify e.csv --out out.csv --quick"
    run(f"{line} --model m --importance i.csv --report r.html")
    assert "label in e.csv" in Path("r.html").read_text("utf-8")
    ranked = pd.read_csv("i.csv").groupby("kind")
    assert ranked.size().to_dict() == {"view": 1, "node": 4, "edge": 6}
    assert ranked["importance"].sum().tolist() == pytest.approx([1, 1, 1])
    assert ranked.first().loc["edge", ["source", "target"]].tolist() == ["b", "d"]
    run("predict m e.csv --out new.csv")
    assert cells("new.csv")["predicted"].tolist() == ["0", "1"] * 10

    assert "also an input" in run(f"{line} --importance e.csv", code=1)
    assert "default method" in run(f"{line} --importance i.csv --method rsea", code=1)
    assert "for an XCP-D folder" in run(f"{line} --atlas Gordon", code=1)


def test_sessions_of_one_person_are_in_one_fold(run):
    rng = np.random.default_rng(0)
    for person, session in np.ndindex(12, 2):
        folder = Path(f"xcp/sub-{person}/ses-{session}/func")
        folder.mkdir(parents=True)
        values = rng.random((4, 4)) / 10
        values[0, 1] += person % 2
        name = f"sub-{person}_ses-{session}_task-rest_seg-Tian_stat-pearsoncorrelation_relmat.tsv"
        frame = pd.DataFrame(values + values.T, list("abcd"), list("abcd"))
        for atlas in ("Tian", "HCP"):
            frame.to_csv(folder / name.replace("Tian", atlas), sep="\t", index_label="Node")
    people = "".join(f"sub-{person}\t{person % 2}\n" for person in range(12))
    Path("xcp/participants.tsv").write_text("participant_id\till\n" + people)
    summary = run(
        "classify xcp --atlas HCP --out out.csv --folds folds.csv --model m --quick --json"
    )
    assert json.loads(summary)["labelled"] == {"0": 12, "1": 12}
    folds = cells("folds.csv")
    assert set(folds.groupby(folds["scan"].str[:-6])["fold"].nunique()) == {1}
    run("predict m xcp --out new.csv")
    assert cells("new.csv")["predicted"].tolist() == list("0011" * 6)
