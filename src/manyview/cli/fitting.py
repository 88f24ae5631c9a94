"""What `label` and `classify` share: check the outputs, fit, and write what was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manyview import progress
from manyview.cli.asking import Asking
from manyview.cli.doubt import Doubt
from manyview.cli.findings import findings, sheet_caveats
from manyview.cli.results import arrays_for, deliver
from manyview.cli.summary import Summary, counts
from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.io.cohort import Cohort
    from manyview.io.table import Column, Table


@dataclass(frozen=True)
class Outputs:
    """The files to write, and what goes into them."""

    table: Path | None
    model: Path | None = None
    doubt: Doubt = field(default_factory=Doubt)
    asking: Asking = field(default_factory=Asking)
    report: Path | None = None
    folds: Path | None = None
    hypergraph: Path | None = None

    @property
    def extras(self) -> dict[str, Path]:
        """The files that are wanted beside the table, by their option's name."""
        names = ("model", "report", "folds", "hypergraph")
        return {name: path for name in names if (path := getattr(self, name))}

    def check(self, inputs: Sequence[Path | None]) -> None:
        from manyview.io.write import check_outputs

        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"Cannot write {self.report}: wanted a name that ends in .html.")
        check_outputs(self.folds, [], [])
        check_outputs(self.table, self.extras.values(), inputs)


@dataclass(frozen=True)
class Fitting:
    """One run of an estimator on a cohort that was read from `inputs`."""

    model: Any
    cohort: "Cohort"
    inputs: Sequence[Path | None]
    outputs: Outputs

    def fit(self, data: Any, **structure: Any) -> None:
        """Fit, unless an output could not be written afterwards."""
        from manyview.io.write import check_room

        model, cohort = self.model, self.cohort
        check_room(cohort.table, self.outputs.table)
        if self.outputs.hypergraph:
            cohort.check_names()
        self.outputs.check(self.inputs)
        self._sheet()
        wanted = self.outputs.doubt.asked or self.outputs.report or self.outputs.folds
        if wanted or cohort.confounds or cohort.audit_set is not None:
            model.set_params(estimate=True)
        with progress.shown():
            model.fit(
                data, cohort.labels, groups=cohort.groups, audit_set=cohort.audit_set, **structure
            )

    def deliver(
        self, notes: Sequence[str], labels_stand: bool, extra: Mapping[str, "Column"]
    ) -> tuple["Table", Summary]:
        """Write the answers, the sheet and the other files, once all of them are ready.

        A labelled instance is answered out of fold, or with its own label if `labels_stand`.
        """
        from manyview.io.answers import suspect_column
        from manyview.io.hif import write_hif
        from manyview.io.sheets import make_sheet
        from manyview.io.write import write_table

        model, cohort, outputs = self.model, self.cohort, self.outputs
        proba, held_out = model.label_distributions_.copy(), getattr(model, "held_out_", None)
        if held_out is not None:
            proba[held_out.index] = held_out.proba
        elif outputs.folds:
            raise InputError("There are too few labels to make folds. Leave out --folds.")
        given = cohort.labels if labels_stand else None
        columns, summary = outputs.doubt.columns(model, proba, model.opinions_, given)
        if held_out is not None:
            columns |= suspect_column(model.classes_, proba, cohort.labels)
        summary |= {"labelled": counts(cohort.labels)} | findings(model, cohort, proba)
        asked = outputs.asking.choose(model, cohort)
        if sheet := self._sheet():  # looked at again: someone may have filled it in meanwhile
            write_table(make_sheet(*cohort.keyed, cohort.target, asked), sheet)
            summary["sheet"] = {"file": str(sheet)} | {why: len(asked[why]) for why in asked}
        answered, written = deliver(
            cohort.table,
            {**columns, **extra},
            outputs.table,
            notes,
            cohort.rows,
            arrays_for(
                outputs.table, cohort.table, cohort.rows, model.classes_, proba, model.embedding_
            ),
        )
        if outputs.model:
            model.save(outputs.model)
        if outputs.folds:
            write_table(cohort.fold_table(model.held_out_), outputs.folds)
        if outputs.hypergraph:
            write_hif(model.hypergraph_, cohort.names(), outputs.hypergraph)
        if outputs.report:
            title = f"{cohort.target} in {cohort.table.path.resolve().name}"
            caveats = sheet_caveats(model, cohort)
            model.report(cohort.names(), title, cohort.confounds, caveats).save(outputs.report)
        files = {"model": None} | {name: str(path) for name, path in outputs.extras.items()}
        return answered, written | summary | files

    def _sheet(self) -> Path | None:
        outputs = self.outputs
        busy = [*self.inputs, *outputs.extras.values()]
        return outputs.asking.path(self.cohort, outputs.table, busy)
