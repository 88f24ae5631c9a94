"""Asking a person for more labels: `--suggest`, `--audit` and `--sheet`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manyview.errors import InputError

if TYPE_CHECKING:
    from manyview.arrays import Array
    from manyview.io.cohort import Cohort


@dataclass(frozen=True)
class Asking:
    """How many instances to put on a sheet, and where."""

    suggest: int | None = None
    audit: int | None = None
    sheet: Path | None = None

    def __post_init__(self) -> None:
        if self.sheet and not (self.suggest or self.audit):
            raise InputError("--sheet needs --suggest N or --audit N, to say what goes on it.")

    def path(self, cohort: "Cohort", out: Path | None, busy: Sequence[Path | None]) -> Path | None:
        """The sheet's file, if one is wanted; an error if it could not be written or read back."""
        from manyview.io.sheets import sheet_path
        from manyview.io.write import check_outputs

        if not (out and (self.suggest or self.audit)):
            return None
        if not cohort.n_unlabelled:
            raise InputError("Everything is labelled already. Leave out --suggest and --audit.")
        cohort.check_names()
        path = sheet_path(self.sheet, out, cohort.target, {p.resolve() for p in busy if p})
        check_outputs(path, [out], busy)
        return path

    def choose(self, model: Any, cohort: "Cohort") -> dict[str, "Array"]:
        """The table's rows for each reason. The audit goes first, so that it stays random."""
        import numpy as np

        from manyview.io.sheets import AUDIT, SUGGESTED

        audit = best = np.empty(0, int)
        if self.audit:
            audit = model.draw_audit_set(min(self.audit, cohort.n_unlabelled))
        if self.suggest:
            best = model.suggest(min(self.suggest + len(audit), cohort.n_unlabelled))
            best = best[~np.isin(best, audit)][: self.suggest]
        return {SUGGESTED: cohort.rows[best], AUDIT: cohort.rows[audit]}
