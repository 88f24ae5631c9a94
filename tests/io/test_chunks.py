"""A file read in chunks gives what it gives when read whole: cells, notes, values and errors."""

import gzip
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from manyview import InputError
from manyview.io import chunks
from manyview.io.new_rows import read_new_rows
from manyview.io.read import read_table
from manyview.io.streaming import stream
from manyview.io.table import Dialect

RECIPE = {"layout": {"table": {"a": "number", "b": "number"}}, "files": [], "id": None}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "MOST_BYTES", 400)
    monkeypatch.setattr(chunks, "MOST_ROWS", 50)


def text(changed=(), row="r{0},{0}.5,{0}", header="name,a,b", end="\n"):
    """200 rows, some of them changed."""
    return end.join([header, *(dict(changed).get(i, row.format(i)) for i in range(200))]) + end


def both_ways(path, recipe=RECIPE):
    """What the chunks give and what the whole gives, and the number of chunks."""
    features = partial(read_new_rows, recipe=recipe, sources={}, id_column=None, dialect=Dialect())
    count = []

    def use(pieces):
        tables, values, notes = zip(*pieces, strict=True)
        count.append(len(tables))
        frame = pd.concat([v["table"] if recipe else v for v in values], ignore_index=True)
        cells, last = pa.concat_tables([table.cells for table in tables]), tables[-1]
        return cells, frame.to_csv(), last.header, last.dialect, last.notes, notes[-1]

    def outcome(read):
        try:
            return read()
        except InputError as error:
            return str(error)

    streamed = outcome(lambda: stream(path, Dialect(), recipe, features, use))
    whole = outcome(lambda: use([(table := read_table(path), *features(table))]))
    return streamed, whole, max(count, default=0)


READABLE = {
    "plain": text(),
    "no last newline": text()[:-1],
    "Windows lines": text(end="\r\n"),
    "old Mac lines": text(end="\r"),
    "a title": "A survey\n\n" + text(),
    "lines within cells": text(row='"r{0}\n""x"",\n\ny",{0}.5,{0}'),
    "stray quotes": text(row='5" r{0},{0}.5,{0}'),
    "empty rows": text({70: ",,", 120: "", 150: ","}) + ",,\n" * 400,
    "a total": text() + "Total,,19900\n",
    "late cp1252": text({190: "é,1.5,1"}).encode("cp1252"),
    "UTF-16": text({190: "😀,1.5,1"}).encode("utf-16"),
    "marked UTF-8": text({190: "é,1.5,1"}).encode("utf-8-sig"),
    "decimal commas": text(row="r{0};{0},5;{0}", header="name;a;b"),
    "a late sign of a column's own mark": text(
        {5: 'r,1.5,"1,250"', 190: 'r,1.5,"1,5"'}, row="r{0},{0}.5,{0}"
    ),
}
FAULTY = {
    "a word": (text({170: "r,x,1"}), "data row 171: 'x' is not a number"),
    "two words": (text({90: "r,1,y", 170: "r,x,1"}), "column 'a', data row 171"),
    "infinity": (text({80: ",,", 170: "r,inf,1"}), "data row 170: 'inf' is infinite"),
    "mixed marks": (text({190: 'r,"1,5",1'}), "data row 191: '1,5' is not a number"),
    "ragged": (text({70: "r,x,1", 80: ",", 90: "", 170: "r,1"}), "'r,1' has 2 cells"),
    "open quote": (text({120: 'r,1,"1'}), "data row 121: a quote is never closed"),
    "binary": (text({190: "\0,1,1"}), "is not text"),
    "no encoding": (text().encode() + b"\xe9,1,1\n" * 200 + b"\x81,1,1\n", "is not text"),
    "a missing column": (text({170: "r,x,1"}, header="name,a,c"), "lacks columns"),
    "no rows": ("name,a,b\n", "no rows"),
    "nothing": ("", "is empty"),
}


@pytest.mark.parametrize("content", READABLE.values(), ids=READABLE)
def test_chunks_give_the_whole_files_rows(file, content):
    streamed, whole, count = both_ways(file(content))
    assert streamed == whole
    assert count > 3


@pytest.mark.parametrize(("content", "message"), FAULTY.values(), ids=FAULTY)
def test_chunks_give_the_whole_files_error(file, content, message):
    streamed, whole, _ = both_ways(file(content))
    assert streamed == whole
    assert message in whole


def test_a_packed_file_is_read_in_chunks(file):
    streamed, whole, count = both_ways(file(gzip.compress(text().encode()), "table.csv.gz"))
    assert streamed == whole
    assert count > 3


@pytest.mark.parametrize(("changed", "whole_file"), [({}, False), ({190: "r,1.5,007"}, True)])
def test_without_a_recipe_a_late_cell_decides_a_columns_kind(file, changed, whole_file):
    streamed, whole, count = both_ways(file(text(changed)), None)
    assert streamed == whole
    assert (count == 1) == whole_file


@pytest.mark.parametrize("last", [0.0, np.inf])
def test_parquet_keeps_its_types_and_row_numbers(tmp_path, last):
    columns = {"a": np.r_[np.arange(199.0), last], "b": pa.array([1, None] * 100, pa.int8())}
    pq.write_table(pa.table(columns | {"v": [[1.0]] * 9 + [[]] * 191}), tmp_path / "t.parquet", 70)
    recipe = RECIPE | {"layout": {"table": {"a": "number", "b": "number", "v": 1}}}
    streamed, whole, count = both_ways(tmp_path / "t.parquet", recipe)
    assert streamed == whole
    assert "data row 200" in whole if last else count > 3
