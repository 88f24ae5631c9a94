import sys

import pytest

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task


def test_atoms_and_bonds(file):
    graphs = read_graphs(file("SMILES\nC=O\nc1ccccc1\n[Na+]\n")).graphs()
    assert graphs.node_ptr.tolist() == [0, 2, 8, 9]
    assert graphs.nodes.codes[:, 0].tolist() == [6, 8, 6, 6, 6, 6, 6, 6, 11]
    assert graphs.nodes.codes[2].tolist() == [6, 0, 3, 0, 1, 0, 3, 1, 1]
    assert graphs.nodes.codes[8, 3] == 1
    assert graphs.views["graph"].features.codes[:, 0].tolist() == [2] * 2 + [12] * 12


def test_unreadable_rows_are_listed_and_kept(file, capfd):
    path = file("smiles,toxic\nCCO,no\nC1CC,yes\n,no\nCC O,no\nCCO,yes\n")
    task = read_graph_task(GraphRequest(Location(path)))
    assert (len(task.cohort.table), task.cohort.rows.tolist()) == (5, [0, 4])
    assert task.cohort.labels.tolist() == ["no", "yes"]
    assert task.source.readable_graphs().node_ptr.tolist() == [0, 3, 6]
    assert "Data rows without a readable SMILES (3): '2: C1CC', '3:', '4: CC O'." in task.notes
    assert capfd.readouterr().err == ""


def test_labels_from_another_table(file):
    at = Location(file("name,mol\na,C\nb,N\n"), "name", smiles="mol")
    task = read_graph_task(GraphRequest(at, [file("name,kind\nb,x\na,y\n", "y.csv")]))
    assert task.cohort.labels.tolist() == ["y", "x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("smiles_a,smiles_b\nC,C\n", "with --smiles"), ("smiles\nwater\n", "'water' is no SMILES")],
)
def test_faults_are_named(file, text, message):
    with pytest.raises(InputError, match=message):
        read_graphs(file(text))


def test_the_missing_extra_is_named(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    with pytest.raises(InputError, match=r"pip install 'manyview\[chemistry\]'"):
        read_graphs(file("smiles\nC\n"))
