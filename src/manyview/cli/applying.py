"""Running a saved model of either kind on new data, for `predict` and `embed`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import manyview
from manyview import progress
from manyview.arrays import Array
from manyview.cli.summary import Summary, graphs_summary
from manyview.errors import InputError
from manyview.evidence import Answers
from manyview.io.answers import weight_columns
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.h5ad import result_arrays
from manyview.io.matrices import take_rows
from manyview.io.new_rows import read_new_rows
from manyview.io.read import read_table
from manyview.io.table import Column, Table
from manyview.io.write import check_outputs


@dataclass(frozen=True)
class Applied:
    """The model's answers for each row of `table`, and what only graphs add to the output."""

    table: Table
    model: Any
    answers: Answers
    notes: list[str]
    weights: dict[str, Column]
    summary: Summary
    rows: Array | None = None  # those answered, if not all

    @property
    def arrays(self) -> dict[str, Array]:
        found = [self.answers.proba, self.answers.embedding]
        if self.rows is not None:
            origin = pd.Index(self.rows).get_indexer(range(len(self.table)))
            found = [take_rows(values, origin, self.table) for values in found]
        return result_arrays(self.model.classes_, *found)


def apply_model(
    model_file: Path,
    at: Location,
    view_files: Mapping[str, Path],
    out: Path,
    device: str,
    allow_missing: bool,
) -> Applied:
    """Read the data as rows or as graphs, whichever the model was fitted on, and answer."""
    check_outputs(out, [], [model_file, at.path, at.nodes, *view_files.values()])
    model = manyview.load(model_file, device)
    with progress.shown():
        if isinstance(model, manyview.GraphClassifier):
            if view_files:
                raise InputError(f"{model_file} is a model of graphs. Leave out --view.")
            source = read_graphs(at.as_fitted(model.metadata_))
            check_outputs(out, [], source.files)
            answers = model.answer(source.readable_graphs())
            opinions = answers.opinions
            extras = weight_columns(opinions), graphs_summary(source, opinions)
            return Applied(source.table, model, answers, list(source.notes), *extras, source.rows)
        if at.nodes or at.subject_axis or at.path.is_dir():
            raise InputError(f"{model_file} is a model of a table's rows, and cannot take graphs.")
        table, recipe = read_table(at.path, at.dialect), model.metadata_.get("recipe")
        rows, notes = read_new_rows(
            table, recipe, view_files, at.id_column, at.dialect, allow_missing
        )
        return Applied(table, model, model.answer(rows), [*table.notes, *notes], {}, {})
