"""The answer columns, with as much said of their doubt as the user asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from manyview.cli.summary import Summary
from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.arrays import Array
    from manyview.evidence import Opinions
    from manyview.io.table import Column


@dataclass(frozen=True)
class Doubt:
    """`--precision`, `--coverage` and `--by-class`."""

    precision: float | None = None
    coverage: float | None = None
    by_class: bool = False

    def __post_init__(self) -> None:
        if self.by_class and not self.coverage:
            raise InputError("--by-class needs --coverage, such as --coverage 0.9.")

    @property
    def asked(self) -> bool:
        return bool(self.precision or self.coverage)

    def columns(
        self, model: Any, proba: "Array", opinions: "Opinions", given: "Array | None" = None
    ) -> tuple[dict[str, "Column"], Summary]:
        """The columns for these answers, and their part of the summary. `given` labels stand."""
        from manyview.io.answers import answer_columns, conflict_column, set_column

        if self.asked and not hasattr(model, "estimate_"):
            raise InputError(
                "--precision and --coverage need a cross-validated model, and this one is not. "
                "Fit it with one of them, on labels in at least two groups."
            )
        least = model.estimate_.threshold(self.precision) if self.precision else 0.0
        columns = answer_columns(model.classes_, proba, opinions.uncertainty, given, least)
        columns |= conflict_column(opinions)
        summary: Summary = {}
        if self.precision:
            blank = columns["predicted"].null_count
            summary["unassigned"] = {"rows": blank, "precision": self.precision, "threshold": least}
        if self.coverage:
            sets = model.sets_from(proba, coverage=self.coverage, by_class=self.by_class)
            columns |= set_column(model.classes_, sets)
            summary["sets"] = {
                "coverage": self.coverage,
                "by_class": self.by_class,
                "mean_size": float(sets.sum(1).mean()),
            }
        return columns, summary
