"""The default method's answers for new rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from manyview.arrays import Array, Sparse
from manyview.evidence import Answers
from manyview.evidence.opinions import outvoted
from manyview.nodes.atlas import Atlas, Coordinates
from manyview.nodes.attach import Attaching, familiarity
from manyview.nodes.encoding import Rows, count_rows, in_chunks
from manyview.sources.forest import Columns
from manyview.sources.verdict import Verdict
from manyview.store import record


@record("panel-for-rows")
@dataclass(frozen=True, eq=False)
class FittedPanel(Attaching):
    atlas: Atlas
    verdict: Verdict
    points: Array  # the fitted rows in the main chart
    support: Array  # of each fitted row, from 0 where no label reaches it to 1
    radius: float  # that holds all fitted rows' coordinates
    spacing: float  # within which most fitted rows have a neighbour, squared
    tree_views: list[str]

    def answer(self, data: Rows, device: torch.device) -> Answers:
        return Answers.joined([self.attach(chunk, device)[0] for chunk in in_chunks(data)])

    def attach(self, data: Rows, device: torch.device) -> tuple[Answers, Sparse]:
        """The answers, and each row's weights on the fitted rows.

        A view that all the others contradict is reported, and otherwise taken as missing.
        """
        atlas, verdict = self.atlas, self.verdict
        coordinates, present = atlas.coordinates(data, {}), atlas.presence(data, {})
        familiar = familiarity(coordinates["all"], self.radius)
        alone = {member.features for member in verdict.members.values() if member.view}
        scores = verdict.read(self._charted(alone, coordinates), present, device)
        heard = present
        if len(data) > 3:
            dropped = outvoted(
                verdict.voices(scores, count_rows(data)), np.stack([*present.values()], 1)
            )
            heard = {
                view: has & ~out
                for (view, has), out in zip(present.items(), dropped.T, strict=True)
            }
            if dropped.any():
                data = {view: replace(block, present=heard[view]) for view, block in data.items()}
                coordinates = atlas.coordinates(data, {})

        wanted = {member.features for member in verdict.members.values()} - alone
        features, points = self._charted(wanted, coordinates), atlas.on_sphere("main", coordinates)
        features["neighbours"], gap = self.attachment(points, device)
        if "cells" in wanted:
            features["cells"] = cells(data, self.tree_views)
        scores |= verdict.read(features, present, device)
        answers = verdict.combine(scores, present, points, heard)
        close = np.maximum(gap / (self.spacing + 1e-6), 1) ** -4
        near = features["neighbours"]
        return answers.doubted(near @ self.support * close).tempered(familiar), near

    def _charted(self, names: set[str], coordinates: Coordinates) -> dict[str, Any]:
        charted = names & self.atlas.charts.keys()
        return {name: self.atlas.features(name, coordinates) for name in charted}


def cells(rows: Rows, views: list[str]) -> Columns:
    """The columns themselves, for trees."""
    blocks = (rows[view] for view in views)
    return [b.values if b.present.all() else b.values * b.present[:, None] for b in blocks]
