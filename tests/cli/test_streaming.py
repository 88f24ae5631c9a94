import json
import signal
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import manyview
from manyview.cli import applying
from manyview.io import chunks


def names(folder="."):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


@pytest.fixture
def sizes(monkeypatch):
    """Makes chunks small, and lists the number of rows in each call to the model."""
    monkeypatch.setattr(chunks, "MOST_ROWS", 40)
    seen, answer = [], manyview.NodeClassifier.answer

    def counted(self, X):
        seen.append(len(X["table"]))
        return answer(self, X)

    monkeypatch.setattr(manyview.NodeClassifier, "answer", counted)
    return seen


@pytest.mark.parametrize(
    "line",
    [
        "predict m new.csv --out out.tsv.gz --precision 0.9 --coverage 0.9",
        "predict m new.parquet --out out.parquet",
        "embed m new.parquet --out out.parquet --clusters 1",
    ],
)
def test_streaming_gives_what_the_whole_file_gives(run, saved, sizes, monkeypatch, line):
    def result():
        summary = json.loads(run(f"{line} --json"))
        if "parquet" in line:
            return summary, pq.read_schema("out.parquet"), pd.read_parquet("out.parquet")
        return summary, None, pd.read_csv("out.tsv.gz", sep="\t", dtype={"id": str})

    *streamed, cells = result()
    monkeypatch.setattr(applying, "reads_in_chunks", lambda _: False)
    *whole, whole_cells = result()
    assert sizes == [40, 40, 10, 90]
    assert streamed == whole
    pd.testing.assert_frame_equal(cells, whole_cells, atol=2e-4)
    assert cells["id"].tolist() == saved["id"].tolist()


def test_a_late_fault_leaves_the_earlier_output(run, saved, sizes):
    saved.assign(a=[*saved["a"][:-1], "x"]).to_csv("new.csv", index=False)
    Path("out.csv").write_text("earlier")
    assert "column 'a', data row 90: 'x'" in run("predict m new.csv --out out.csv", 1)
    assert sizes == [40, 40]
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob(".*"))


def test_sigterm_removes_the_draft(run, saved, sizes, monkeypatch):
    deliver = applying.deliver

    def end_midway(*arguments):
        if any(Path().glob(".manyview-*/out.csv")):
            signal.raise_signal(signal.SIGTERM)
        return deliver(*arguments)

    monkeypatch.setattr(applying, "deliver", end_midway)
    assert not run("predict m new.csv --out out.csv", 143)
    assert not [*Path().glob(".*"), *Path().glob("out.*")]


def test_many_files_get_an_output_each(run, saved, shards):
    one = json.loads(run("predict m new.parquet --out one.parquet --coverage 0.9 --json"))
    many = json.loads(run("predict m in --out out --coverage 0.9 --json"))
    assert many == one | {"files": 3, "out": "out"}
    assert names("out") == shards
    joined = pd.concat([pd.read_parquet(f"out/{name}") for name in shards], ignore_index=True)
    pd.testing.assert_frame_equal(joined, pd.read_parquet("one.parquet"), atol=2e-4)
    assert "Files      2" in run("predict m in/a.parquet in/day=2/c.parquet --out two")
    assert names("two") == ["a.parquet", "c.parquet"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in --out out.parquet", "--out is a folder"),
        ("in --out in/out", "within the input"),
        ("in/a.parquet in/b.parquet --out in", "also an input"),
        ("in in/a.parquet --out out", "would both be answered"),
        ("in new.csv --out out", "not Parquet"),
        ("in absent --out out", "does not exist"),
    ],
)
def test_many_files_are_checked_before_any_is_written(run, shards, line, message):
    before = sorted(Path().rglob("*"))
    assert message in run(f"predict m {line}", 1)
    assert sorted(Path().rglob("*")) == before
