"""Running a saved model of either kind on new data, for `predict` and `embed`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import manyview
from manyview import progress
from manyview.arrays import Array
from manyview.cli.results import arrays_for, deliver
from manyview.cli.summary import Summary, counts, graphs_summary
from manyview.cli.totals import totalled
from manyview.errors import InputError
from manyview.evidence import Answers
from manyview.io.answers import weight_columns
from manyview.io.chunks import reads_in_chunks
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.new_rows import read_new_rows
from manyview.io.read import read_table
from manyview.io.streaming import Piece, stream
from manyview.io.table import Column, Table
from manyview.io.write import check_outputs, writes_in_chunks, writing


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


@dataclass(frozen=True)
class Application:
    """A model, and what a command makes of its answers: columns, and their part of the summary."""

    model: Any
    model_file: Path
    columns: Callable[[Applied], tuple[dict[str, Column], Summary]]
    view_files: Mapping[str, Path]
    allow_missing: bool
    row_by_row: bool = True  # whether `columns` can do without the other rows
    drafts: Path | None = None  # the folder for unfinished outputs, if not their own

    @property
    def of_graphs(self) -> bool:
        return isinstance(self.model, manyview.GraphClassifier)

    def check(self, at: Location, out: Path) -> None:
        check_outputs(out, [], [self.model_file, at.path, at.nodes, *self.view_files.values()])

    def run(self, at: Location, out: Path) -> Summary:
        """Read rows or graphs, whichever the model was fitted on, and write the answers."""
        if self.of_graphs:
            return self._write([self._graphs(at, out)], out)
        if at.nodes or at.subject_axis or at.path.is_dir():
            raise InputError(
                f"{self.model_file} is a model of a table's rows, and cannot take graphs."
            )
        recipe = self.model.metadata_.get("recipe")
        features = partial(
            read_new_rows,
            recipe=recipe,
            sources=self.view_files,
            id_column=at.id_column,
            dialect=at.dialect,
            allow_missing=self.allow_missing,
        )

        def use(pieces: Iterable[Piece]) -> Summary:
            return self._write(map(self._rows, progress.track(pieces, "Answering")), out)

        # A join needs every ID, and whether a matrix holds counts is judged on all of it.
        alone = self.row_by_row and not self.view_files and not (recipe or {}).get("matrices")
        if alone and reads_in_chunks(at.path) and writes_in_chunks(out):
            return stream(at.path, at.dialect, recipe, features, use)
        table = read_table(at.path, at.dialect)
        return use([(table, *features(table))])

    def _rows(self, piece: Piece) -> Applied:
        table, values, notes = piece
        return Applied(table, self.model, self.model.answer(values), [*table.notes, *notes], {}, {})

    def _graphs(self, at: Location, out: Path) -> Applied:
        if self.view_files:
            raise InputError(f"{self.model_file} is a model of graphs. Leave out --view.")
        source = read_graphs(at.as_fitted(self.model.metadata_))
        check_outputs(out, [], source.files)
        answers = self.model.answer(source.readable_graphs())
        extras = weight_columns(answers.opinions), graphs_summary(source, answers.opinions)
        return Applied(source.table, self.model, answers, list(source.notes), *extras, source.rows)

    def _write(self, parts: Iterable[Applied], out: Path) -> Summary:
        summaries: list[Summary] = []
        seen: Counter[object] = Counter()
        with writing(out, self.drafts) as write:
            for new in parts:
                columns, more = self.columns(new)
                answered, summary = deliver(new.table, columns, None, new.notes, new.rows)
                found = self.model.classes_, new.answers.proba, new.answers.embedding
                write(answered, arrays_for(out, new.table, new.rows, *found))
                summaries.append(summary | more)
                name, first = next(iter(columns.items()))
                seen.update(first.to_pylist())
        return totalled(summaries) | {name: counts(seen), "out": str(out)}
