"""The default method for rows: learn a structure from the views, and let reliable sources lead."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array
from manyview.estimator.task import Outcome, Task
from manyview.evidence import Answers
from manyview.nodes.atlas import Atlas, Coordinates, local_metric
from manyview.nodes.encoding import Rows, in_chunks, take
from manyview.nodes.fitted import FittedPanel, cells
from manyview.nodes.links import Links
from manyview.nodes.neighbourhood import Neighbourhood, relearned_diffusion
from manyview.progress import track
from manyview.sources.forest import forest
from manyview.sources.linear import discriminant
from manyview.sources.mixture import Mixture
from manyview.sources.panel import Panel
from manyview.sources.protocol import Reading, probabilities
from manyview.sources.ridge import ridge
from manyview.sources.student import BATCH, Student
from manyview.sources.support import clumping, support
from manyview.sources.walk import Walk, diffusion, looked_up, neighbours_vote

ROUNDS = 4  # of self-training
MOST_ROWS = 100_000  # unlabelled ones that a fit learns from; it takes twice as many labelled
_MOST_SCORES = 3_000_000  # unlabelled rows times classes; the labelled get four times that
_MOST_TO_RELEARN = 5000  # rows; that graph is searched anew for every copy in every round
_FEWEST_FOR_RIDGE = 200  # labels; with fewer, kernel ridge only adds noise to the weights


def fit_auto(rows: Rows, links: Links, quick: bool, task: Task) -> Outcome[Rows]:
    """Past a limit, the panel learns from a sample of the rows and attaches the rest."""
    most = max(_MOST_SCORES // task.n_classes, 5000)
    kept = task.sample(min(4 * most, 2 * MOST_ROWS), min(most, MOST_ROWS))
    if links.names or kept.all():
        return _fit(rows, links, quick, task)[1]
    sample, rest = np.flatnonzero(kept), np.flatnonzero(~kept)
    fitted, outcome = _fit(take(rows, sample), links, quick, task.among(sample))
    answers, memberships = zip(
        *(fitted.attach(chunk, task.device) for chunk in in_chunks(rows, rest)), strict=True
    )
    order = np.argsort(np.r_[sample, rest])
    incidence = sp.vstack([outcome.extras["hypergraph_"], *memberships], "csr")[order]
    joined = Answers.joined([outcome.answers, *answers], order)
    held_out = joined.proba[task.labelled]
    held_out[kept[task.labelled]] = outcome.held_out
    return replace(outcome, answers=joined, held_out=held_out, extras={"hypergraph_": incidence})


def _fit(rows: Rows, links: Links, quick: bool, task: Task) -> tuple[FittedPanel, Outcome[Rows]]:
    labels, walks = task.labels(), links.walks(task.device)
    atlas = Atlas.fit(rows, tuple(walks))
    coordinates, panel = atlas.coordinates(rows, walks), Panel(labels, atlas.presence(rows, walks))
    reliability = _hear_views(panel, atlas, coordinates)

    metric, standard_metric = atlas.emphasis(reliability)
    main = atlas.add("main", coordinates, "all", 64, 0.25, metric)
    points = main + atlas.centre("main")
    near = Neighbourhood.of(points, task.device)
    walk = near.walk(task.device)
    panel.clumping = clumping(walk.from_labels(labels.targets, 0.9), labels)
    mass = walk.from_labels(labels.targets, 0.99)
    panel.add("diffusion", "neighbours", diffusion(mass), 6, roams=True)
    for name, source, size, its_metric in [
        ("local", "all", 64, local_metric(coordinates["all"], metric, near.graph)),
        ("standard", "standardised", 32, standard_metric),
    ]:
        features = atlas.add(name, coordinates, source, size, 0, its_metric)
        panel.add(f"{name} discriminant", name, discriminant(features, labels))

    tree_views = [v for v, part in rows.items() if reliability[v] and not sp.issparse(part.values)]
    if not quick:
        white = atlas.add("white", coordinates, "all", 128, 0.5, metric)
        if len(labels.index) >= _FEWEST_FOR_RIDGE:
            panel.add("kernel ridge", "white", ridge(white, labels, "gaussian", 0.03))
        if tree_views:
            trees = int(np.clip(10_000 // task.n_classes, 20, 100))  # a split costs by the class
            panel.add("forest", "cells", forest(cells(rows, tree_views), labels, trees), 0.5)
        _self_train(panel, Student(main, near.index[:, :10], labels), white, walk, walks, task)

    verdict, answers, held_out, typical = panel.conclude(points)
    radius = float(np.linalg.norm(coordinates["all"], axis=1).max())
    reached = support(mass, labels)
    fitted = FittedPanel(atlas, verdict, points, reached, radius, near.spacing, tree_views)
    answers = answers.doubted(reached)
    incidence = sp.hstack([near.incidence, *links.incidences().values()], "csr")
    return fitted, Outcome(
        fitted, answers, 1 if quick else 1 + ROUNDS, held_out, typical, {"hypergraph_": incidence}
    )


def _hear_views(panel: Panel, atlas: Atlas, coordinates: Coordinates) -> dict[str, float]:
    """Let each of several views speak alone, and return how reliable each proved."""
    if len(panel.present) > 1:
        for view in panel.present:
            name = f"view {view}"
            features = atlas.add(name, coordinates, name, 64, 0.3)
            panel.add(name, name, ridge(features, panel.labels_in(view), "gaussian", 0.1), 0, view)
    return panel.reliability()


def _self_train(
    panel: Panel, student: Student, white: Array, walk: Walk, links: dict[str, Walk], task: Task
) -> None:
    """In each round the panel teaches these sources, whose readings then join the panel."""
    labels, mixture = panel.labels, Mixture(white, panel.labels)
    steps = int(np.clip(labels.count // 64, 35, 500))
    if task.max_epochs:
        steps = min(steps, -(-task.max_epochs * labels.count // (ROUNDS * BATCH)))
    for _ in track(range(ROUNDS), "Self-training"):
        teacher = labels.overrule(probabilities(2 * panel.fuse()[0]))
        network = student.learn(teacher, steps)
        panel.add("network", "main", network, 4, roams=True)
        proba = labels.overrule(probabilities(network.scores))
        vote = looked_up(neighbours_vote(walk, proba))
        panel.add("network on neighbours", "neighbours", vote, 2, roams=True)
        for name, along in links.items():
            panel.add(
                f"network on links {name}", "", Reading(neighbours_vote(along, proba), None), 2
            )
        panel.add("mixture", "white", mixture.learn(teacher), roams=True)
        if labels.count <= _MOST_TO_RELEARN:
            panel.add("relearned graph", "white", relearned_diffusion(white, labels, teacher))
