import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from manyview.cli.summary import show

TRUTH = np.array(["cat", "dog"] * 45)
LABEL = "label pets.csv --target kind --quick --out out.csv"


@pytest.fixture
def pets(tmp_path):
    """Two classes far apart, with the first 60 of 90 rows labelled."""
    values = np.random.default_rng(0).normal(size=(90, 8)) + 2.5 * (TRUTH == "dog")[:, None]
    frame = pd.DataFrame(values.round(3), columns=list("abcdefgh"))
    frame["kind"] = np.where(np.arange(90) < 60, TRUTH, "")
    frame.to_csv(tmp_path / "pets.csv", index=False)
    return frame


def cells(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_the_suggest_loop_needs_no_id_column(run, pets):
    assert "--labels out-sheet-1.csv" in run(f"{LABEL} --suggest 6")
    first = cells("out-sheet-1.csv")
    rows = first["row"].astype(int)
    assert list(first) == ["row", "kind", "chosen_as", *"abcdefgh"]
    assert (len(set(rows)), rows.min() >= 60, set(first["kind"])) == (6, True, {""})
    assert first["a"].tolist() == cells("pets.csv")["a"][rows].tolist()
    first.assign(kind=[*TRUTH[rows[:4]], "", ""]).to_csv("out-sheet-1.csv", index=False)
    filled = Path("out-sheet-1.csv").read_text()

    more = "--confound a --report r.html"
    text = run(f"{LABEL} --labels out-sheet-1.csv --audit 10 --suggest 3 {more}")
    page = Path("r.html").read_text("utf-8")
    assert "no fair sample. --audit N" in page
    assert "<td>a alone</td>" in page
    assert "Labelled   64" in text
    assert "no fair sample. --audit N" in text
    assert Path("out-sheet-1.csv").read_text() == filled
    second = cells("out-sheet-2.csv")
    assert second["chosen_as"].tolist() == ["suggested"] * 3 + ["audit"] * 10
    second.assign(kind=TRUTH[second["row"].astype(int)]).to_csv("out-sheet-2.csv", index=False)

    again = (
        "label out.csv --quick --out again.csv --labels out-sheet-1.csv --labels out-sheet-2.csv"
    )
    summary = strict(run(f"{again} --json"))
    assert sum(summary["labelled"].values()) == 77
    assert (summary["estimate"]["labels"], summary["estimate"]["on_audit_set"]) == (10, True)
    assert list(summary["views"]["table"]) == list("abcdefgh")


def test_the_summary_names_rows_and_columns(run, pets, capsys):
    pets.iloc[10] = pets.iloc[8]
    pets.loc[4, "kind"] = "dog"
    pets.assign(id=[f"p{i}" for i in range(90)], site=["u", "u", "v"] * 30).to_csv(
        "pets.csv", index=False
    )
    options = "--id id --confound site --explain p71 --permutations 3 --view x=a:d --view y=e:h"
    summary = strict(run(f"{LABEL} {options} --json"))
    assert summary["estimate"]["p_value"] == 0.25
    assert summary["estimate"]["recall"]["dog"]["recall"] == pytest.approx(30 / 31)
    assert [sorted(pair["ids"]) for pair in summary["near_copies"]] == [["p10", "p8"]]
    levels = summary["confounds"]["site"]["levels"]
    assert {name: level["labels"] for name, level in levels.items()} == {"u": 40, "v": 20}
    assert summary["explained"][0]["labelled"][0]["label"] == "dog"
    out = cells("out.csv")
    assert out["looks_like"].tolist() == [""] * 4 + ["cat"] + [""] * 85
    assert out["predicted"][4] == "dog"
    assert out["conflict"].astype(float).between(0, 1).all()
    show(summary, as_json=False)
    text = capsys.readouterr().out
    assert "id p4 is labelled dog, and looks like cat" in text
    assert "id p71 is dog, from the labels of id p" in text


def test_doubtful_rows_are_left_blank(run, pets):
    between = [*range(20), 89]  # the classes overlap there, so that some answers are wrong
    pets.loc[between, list("abcdefgh")] = 1.25 + np.random.default_rng(1).normal(0, 0.3, (21, 8))
    pets.to_csv("pets.csv", index=False)
    doubt = "--precision 0.95 --coverage 0.9 --json"
    for line in (f"{LABEL} --model m {doubt}", f"predict m pets.csv --out out.csv {doubt}"):
        summary, out = strict(run(line)), cells("out.csv")[60:]
        low = out["confidence"].astype(float) < summary["unassigned"]["threshold"] - 1e-4
        assert low[89]
        assert set(out["predicted"][low]) == {""}
        assert summary["unassigned"]["rows"] == (cells("out.csv")["predicted"] == "").sum()
        assert (out["plausible"] == TRUTH[60:]).mean() > 0.8


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--precision 95", 2, "between 0 and 1"),
        ("--by-class", 1, "needs --coverage"),
        ("--sheet s.csv", 1, "needs --suggest"),
        ("--suggest 3 --sheet out.csv", 1, "also another output"),
        ("--suggest 3 --sheet pets.csv", 1, "never overwritten"),
        ("--suggest 3 --sheet s.doc", 1, "wanted a name"),
        ("--suggest 3 --id kind", 1, "repeated ID"),
        ("--explain 90", 1, "no row '90'"),
        ("--confound site", 1, "no column 'site'"),
        ("--confound kind", 1, "names the labels"),
    ],
)
def test_bad_options_are_refused_before_the_fit(run, pets, monkeypatch, options, code, message):
    monkeypatch.setattr("manyview.NodeClassifier.fit", None)
    assert message in run(f"{LABEL} {options}", code=code)
    assert [path.name for path in Path().iterdir()] == ["pets.csv"]
