"""What `label` and `classify` share: check the outputs, fit, and write what was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manyview import progress
from manyview.cli.asking import Asking
from manyview.cli.doubt import Doubt
from manyview.cli.findings import findings
from manyview.cli.results import deliver
from manyview.cli.summary import Summary, counts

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

    def check(self, inputs: Sequence[Path | None]) -> None:
        from manyview.io.write import check_outputs

        check_outputs(self.table, [self.model], inputs)


@dataclass(frozen=True)
class Fitting:
    """One run of an estimator on a cohort that was read from `inputs`."""

    model: Any
    cohort: "Cohort"
    inputs: Sequence[Path | None]
    outputs: Outputs

    def fit(self, data: Any, **structure: Any) -> None:
        """Fit, unless an output could not be written afterwards."""
        model, cohort = self.model, self.cohort
        self.outputs.check(self.inputs)
        self._sheet()
        if self.outputs.doubt.asked or cohort.confounds or cohort.audit_set is not None:
            model.set_params(estimate=True)
        with progress.shown():
            model.fit(
                data, cohort.labels, groups=cohort.groups, audit_set=cohort.audit_set, **structure
            )

    def deliver(
        self, notes: Sequence[str], labels_stand: bool, extra: Mapping[str, "Column"]
    ) -> tuple["Table", Summary]:
        """Write the answers, the sheet and the model, once all of them are ready.

        A labelled instance is answered out of fold, or with its own label if `labels_stand`.
        """
        from manyview.io.answers import suspect_column
        from manyview.io.sheets import make_sheet
        from manyview.io.write import write_table

        model, cohort, outputs = self.model, self.cohort, self.outputs
        proba, held_out = model.label_distributions_.copy(), getattr(model, "held_out_", None)
        if held_out is not None:
            proba[held_out.index] = held_out.proba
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
            cohort.table, {**columns, **extra}, outputs.table, notes, cohort.rows
        )
        if outputs.model:
            model.save(outputs.model)
        return answered, written | summary | {"model": outputs.model and str(outputs.model)}

    def _sheet(self) -> Path | None:
        outputs = self.outputs
        return outputs.asking.path(self.cohort, outputs.table, [*self.inputs, outputs.model])
