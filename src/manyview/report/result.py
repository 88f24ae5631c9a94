"""Everything that a report is made from, with no model behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from manyview.arrays import Array
from manyview.evidence import Estimate, Opinions
from manyview.evidence.audit import Audit
from manyview.evidence.estimate import Confound


@dataclass(frozen=True, eq=False)
class Result:
    title: str
    noun: str  # "row" or "graph"
    ids: Array | None  # (n,); without them, instances go by their positions
    classes: list[str]
    labels: Array  # (n,) positions in classes, or -1
    answers: Array  # (n,) positions in classes; a given label is kept
    proba: Array  # (n, classes)
    embedding: Array  # (n, width)
    opinions: Opinions
    audit: Audit
    estimate: Estimate | None
    held_out: Estimate | None  # for all labels, audit set or not
    caveats: Sequence[str]  # on the estimate, beside its own
    confounds: Mapping[str, Confound]
    suspects: Array  # labelled instances, the most doubtful first
    suggestions: Array  # unlabelled instances, the most useful first
    importance: Mapping[str, Mapping[str, Array]]  # columns of the "nodes" and "edges" tables
    settings: Mapping[str, str]
    versions: Mapping[str, str]

    def name(self, instance: int) -> str:
        return str(instance if self.ids is None else self.ids[instance])
