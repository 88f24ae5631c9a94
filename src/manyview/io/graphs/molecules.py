"""Molecules, from a table with a column of SMILES."""

from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from manyview.errors import listing
from manyview.io.graphs.source import ONLY_VIEW, Source
from manyview.io.guards import optional
from manyview.io.table import Table
from manyview.progress import track

_LONGEST = 20_000  # characters of one SMILES
_ATOM_CODES, _BOND_CODES = 9, 3


def smiles_columns(table: Table) -> list[str]:
    """Those called `smiles`, or else with that in their name."""
    likely = [name for name in table.names if "smiles" in name.lower()]
    return [name for name in likely if name.lower() == "smiles"] or likely


def read_molecules(table: Table, column: str) -> Source:
    """A graph a row, without hydrogens. That of a row which RDKit cannot read has no nodes."""
    atoms, bonds, node_ptr = array("i"), array("i"), [0]
    for molecule in _parsed(table, column):
        first, size = node_ptr[-1], molecule.GetNumAtoms() if molecule else 0
        for index in range(size):
            atom = molecule.GetAtomWithIdx(index)
            atoms.extend(_atom_codes(atom))
            for bond in atom.GetBonds():
                other = bond.GetOtherAtomIdx(index)
                if other > index:
                    bonds.extend((first + index, first + other, *_bond_codes(bond)))
        node_ptr.append(first + size)
    unread = np.flatnonzero(np.diff(node_ptr) == 0)
    if len(unread) == len(table):
        raise table.fault(column, 0, "is no SMILES, nor is any other row's. Check --smiles.")
    notes = [*table.notes, f"Molecules: {column!r} in {table.path.name}."]
    if len(unread):
        cells = table.text(column).take(unread).fill_null("").to_pylist()
        rows = (f"{row + 1}: {cell[:40]}".strip() for row, cell in zip(unread, cells, strict=True))
        notes.append(f"Data rows without a readable SMILES ({len(unread):,}): {listing(rows)}.")
    edges = np.asarray(bonds).reshape(-1, 2 + _BOND_CODES)
    arrays = {
        "node_ptr": np.array(node_ptr),
        "edges": {ONLY_VIEW: edges[:, :2].T},
        "node_features": np.asarray(atoms).reshape(-1, _ATOM_CODES),
        "edge_features": {ONLY_VIEW: edges[:, 2:]},
        "categorical": True,
    }
    readable = np.flatnonzero(np.diff(node_ptr))
    return Source(arrays, table, [table.path], notes, settled={"smiles": column}, rows=readable)


def _parsed(table: Table, column: str) -> Iterator[Any]:
    Chem, rdBase = (optional(f"rdkit.{m}", "chemistry", table.path) for m in ("Chem", "rdBase"))
    strict = Chem.SmilesParserParams()
    strict.parseName = False  # or `CC O` would be ethane, called O
    with rdBase.BlockLogs():
        for text in track(table.text(column).to_pylist(), "Reading molecules"):
            possible = text and text.isascii() and len(text) <= _LONGEST
            yield Chem.MolFromSmiles(text, strict) if possible else None


def _atom_codes(atom: Any) -> tuple[int, ...]:
    """The properties that the Open Graph Benchmark uses, in its order, as RDKit numbers them."""
    return (
        atom.GetAtomicNum(),
        int(atom.GetChiralTag()),
        atom.GetTotalDegree(),
        atom.GetFormalCharge(),
        atom.GetTotalNumHs(),
        atom.GetNumRadicalElectrons(),
        int(atom.GetHybridization()),
        atom.GetIsAromatic(),
        atom.IsInRing(),
    )


def _bond_codes(bond: Any) -> tuple[int, ...]:
    return int(bond.GetBondType()), int(bond.GetStereo()), bond.GetIsConjugated()
