"""The default method for rows: learn a structure from the views, and let reliable sources lead."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from manyview.arrays import Array
from manyview.estimator.base import Outcome
from manyview.estimator.task import Task
from manyview.evidence import Answers
from manyview.nodes.atlas import Atlas, cells, local_metric
from manyview.nodes.attach import attachment, familiarity
from manyview.nodes.encoding import Rows, count_rows
from manyview.nodes.links import Links
from manyview.nodes.neighbourhood import Neighbourhood, relearned_diffusion
from manyview.nodes.space import Chart
from manyview.progress import track
from manyview.sources.forest import forest
from manyview.sources.linear import discriminant, taught_discriminant
from manyview.sources.panel import Panel, Verdict
from manyview.sources.protocol import Reading
from manyview.sources.ridge import ridge
from manyview.sources.student import BATCH, Student
from manyview.sources.walk import far_diffusion, near_diffusion, neighbours_vote
from manyview.store import record

ROUNDS = 3  # of self-training
_MOST_TO_RELEARN = 5000  # rows; the graph is searched anew for every copy in every round


@record("panel-for-rows")
@dataclass(frozen=True, eq=False)
class FittedPanel:
    atlas: Atlas
    verdict: Verdict
    points: Array  # the fitted rows in the main chart
    radius: float
    tree_views: list[str]

    def answer(self, data: Rows, device: torch.device) -> Answers:
        atlas, coordinates = self.atlas, self.atlas.coordinates(data, {})
        wanted = {member.features for member in self.verdict.members.values()}
        features: dict[str, Any] = {
            name: atlas.features(name, coordinates) for name in wanted & atlas.charts.keys()
        }
        points = atlas.on_sphere("main", coordinates)
        if "neighbours" in wanted:
            features["neighbours"] = attachment(self.points, points, device)
        if "cells" in wanted:
            features["cells"] = cells(data, self.tree_views)
        answers = self.verdict.answer(features, atlas.presence(data, {}), points, device)
        return answers.tempered(familiarity(coordinates["all"], self.radius))


def fit_auto(rows: Rows, links: Links, quick: bool, task: Task) -> Outcome[Rows]:
    labels, device = task.labels(), task.device
    walks = links.walks(device)
    atlas = Atlas.fit(rows, tuple(walks))
    coordinates, panel = atlas.coordinates(rows, walks), Panel(labels, atlas.presence(rows, walks))

    # Each view speaks alone, and its record decides its part in the shared geometries.
    if len(panel.present) > 1:
        for view, present in panel.present.items():
            name = f"view {view}"
            atlas = atlas.charting(name, name, coordinates, 64, 0.3)
            reading = ridge(
                atlas.features(name, coordinates),
                labels.only(present[labels.index]),
                "gaussian",
                0.1,
            )
            panel.add(name, name, reading, 1 / len(panel.present), view)
    reliability = panel.reliability()
    metric, standard_metric = atlas.emphasis(reliability)
    atlas = atlas.charting("main", "all", coordinates, 64, 0.3, metric)
    points = atlas.on_sphere("main", coordinates)
    near = Neighbourhood.of(points, device)
    walk = near.walk(device)
    local = local_metric(Chart.fit(coordinates["all"], 128, 0, metric), coordinates["all"], walk)
    atlas = atlas.charting("local", "all", coordinates, 64, 0, local)
    atlas = atlas.charting("white", "all", coordinates, 128, 0.5, metric)
    atlas = atlas.charting("standard", "standardised", coordinates, 32, 0, standard_metric)
    x = {name: atlas.features(name, coordinates) for name in ("main", "local", "white", "standard")}

    panel.add("far diffusion", "neighbours", far_diffusion(walk, labels), 3)
    panel.add("near diffusion", "neighbours", near_diffusion(walk, labels))
    panel.add("local discriminant", "local", discriminant(x["local"], labels))
    panel.add("standard discriminant", "standard", discriminant(x["standard"], labels))
    for name, along in walks.items():
        panel.add(f"diffusion on {name}", "", Reading(near_diffusion(along, labels).scores, None))
    tree_views = [
        v for v, block in rows.items() if reliability[v] and not sp.issparse(block.values)
    ]
    if not quick:
        panel.add("kernel ridge", "white", ridge(x["white"], labels, "gaussian", 0.03))
        if tree_views:
            panel.add(
                "forest", "cells", forest(cells(rows, tree_views), labels, 100, best_splits=True)
            )
        student = Student(x["main"], near.index[:, :10], labels)
        steps = int(np.clip(count_rows(rows) // 50, 50, 600))
        if task.max_epochs:
            steps = min(steps, -(-task.max_epochs * count_rows(rows) // (ROUNDS * BATCH)))
        given = labels.targets.sum(2, keepdim=True) > 0
        for _ in track(range(ROUNDS), "Self-training"):
            teacher = labels.targets.where(given, (2 * panel.fuse()[0]).softmax(2))
            network = student.learn(teacher, steps)
            proba = labels.targets.where(given, network.scores.softmax(2))
            panel.add("network", "main", network, 4)
            panel.add("network on neighbours", "neighbours", neighbours_vote(walk, proba), 2)
            for name, along in walks.items():
                panel.add(
                    f"network on {name}", "", Reading(neighbours_vote(along, proba).scores, None), 2
                )
            panel.add(
                "taught discriminant", "white", taught_discriminant(x["white"], labels, teacher, 1)
            )
            panel.add("mixture", "white", taught_discriminant(x["white"], labels, teacher, 3))
            if count_rows(rows) <= _MOST_TO_RELEARN:
                panel.add(
                    "relearned graph", "white", relearned_diffusion(x["white"], labels, teacher)
                )

    verdict, answers, held_out = panel.conclude(points)
    radius = float(np.linalg.norm(coordinates["all"], axis=1).max())
    fitted = FittedPanel(atlas, verdict, points, radius, tree_views)
    incidence = sp.hstack([near.incidence, *links.incidences().values()], "csr")
    return Outcome(fitted, answers, 1 if quick else 1 + ROUNDS, held_out, incidence)
