"""XCP-D's connectivity matrices, as they lie in a BIDS derivatives folder."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from manyview.errors import InputError, listing
from manyview.io.graphs.folder import read_matrix, read_views
from manyview.io.graphs.matrix import Matrix
from manyview.io.graphs.source import ONLY_VIEW, Location, Source, graph_table
from manyview.io.spelling import natural
from manyview.io.table import Dialect

PERSON, SESSION, SCAN = "participant_id", "session_id", "scan"
TABLES = ("participants.tsv", "sessions.tsv")
MISSING = "n/a"
_RUN = ("run", "dir")


def find_matrices(folder: Path) -> list[Path]:
    """Earlier versions of XCP-D wrote `conmat` for `relmat`."""
    places = ("sub-*/func", "sub-*/ses-*/func", "func", "ses-*/func", ".")
    names = ("sub-*_relmat.tsv", "sub-*_conmat.tsv")
    return sorted(path for place in places for n in names for path in folder.glob(f"{place}/{n}"))


def find_tables(folder: Path) -> list[Path]:
    """Those in the folder, in its `sourcedata`, and in a data set whose `derivatives` hold it."""
    above = [place.parent for place in folder.resolve().parents if place.name == "derivatives"]
    files = (root / name for root in [folder, folder / "sourcedata", *above] for name in TABLES)
    return [file for file in files if file.is_file()]


def read_bids(at: Location, paths: Sequence[Path]) -> Source:
    """A graph a session and a view a task, from one atlas."""
    atlas = _choose_atlas(at, {_atlas(path) for path in paths})
    scans: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in paths:
        if _atlas(path) == atlas:
            named = _entities(path)
            scan = "_".join(f"{key}-{named[key]}" for key in ("sub", "ses") if key in named)
            scans[scan, named.get("task", ONLY_VIEW)].append(path)
    varying = sorted({key for files in scans.values() for key in _varying(files)} - {*_RUN})
    found: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for (scan, task), files in scans.items():
        for path in files:
            named = _entities(path)
            view = "_".join([task, *(f"{key}-{named[key]}" for key in varying if key in named)])
            found[view][scan].append(path)
    runs = {v: {scan: _runs(files) for scan, files in found[v].items()} for v in sorted(found)}

    ids = sorted({scan for scan, _ in scans}, key=natural)
    people, _, sessions = np.char.partition(ids, "_").T
    columns = {SCAN: np.array(ids), PERSON: people, SESSION: sessions}
    table = graph_table(at.path, columns if any(sessions) else {PERSON: people})
    source = read_views(runs, lambda files: _mean(files, at.dialect), table, paths, at)
    notes = [f"Atlas: {atlas!r}."] if atlas else []
    if several := sum(len(files) > 1 for view in runs.values() for files in view.values()):
        notes.append(f"Matrices that are the mean of several runs: {several:,}.")
    return replace(
        source, notes=[*notes, *source.notes], settled={"atlas": atlas}, person_column=PERSON
    )


def _entities(path: Path) -> dict[str, str]:
    return dict(re.findall(r"([a-z]+)-([^_]*)_", path.name))


def _atlas(path: Path) -> str:
    named = _entities(path)
    return named.get("seg") or named.get("atlas", "")


def _choose_atlas(at: Location, atlases: set[str]) -> str:
    fitting = [a for a in atlases if not at.atlas or a.casefold() == at.atlas.casefold()]
    if len(fitting) != 1:
        lacks = f", but not {at.atlas!r}" if at.atlas else ""
        raise InputError(
            f"{at.path} has the atlases {listing(sorted(atlases, key=natural), 30)}{lacks}. "
            "Choose one with --atlas."
        )
    return fitting[0]


def _varying(files: Iterable[Path]) -> set[str]:
    """The entities that tell these files apart."""
    named = [_entities(path) for path in files]
    return {key for one in named for key in one if len({other.get(key) for other in named}) > 1}


def _runs(files: list[Path]) -> list[Path]:
    """The matrix of the runs joined end to end, if XCP-D wrote one; else that of each run."""
    depth = {path: sum(key in _entities(path) for key in _RUN) for path in files}
    return [path for path in files if depth[path] == min(depth.values())]


def _mean(files: Sequence[Path], dialect: Dialect) -> Matrix:
    first, *others = matrices = [read_matrix(path, dialect) for path in files]
    for other in others:
        if (other.names, other.values.shape) != (first.names, first.values.shape):
            raise InputError(f"The runs {first.place} and {other.place} must list the same nodes.")
    with warnings.catch_warnings(action="ignore"):  # of regions that every run lacks
        return replace(first, values=np.nanmean([matrix.values for matrix in matrices], 0))
