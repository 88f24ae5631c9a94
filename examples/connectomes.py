"""Tell patients from controls by their brain networks, and see which connections carried it.

    python examples/connectomes.py [study.npz]

Your file needs `A` (subjects, views, regions, regions) and `y` (subjects,), and may have
`view_names`, `node_names` and `subject_ids`. Without a file, the subjects are simulated.
"""

import argparse

import numpy as np

from manyview import GraphClassifier, GraphSet


def simulate() -> dict[str, np.ndarray]:
    """80 subjects and 16 regions. In patients, R2 and R9 are coupled in fMRI; DTI is noise."""
    rng, patient = np.random.default_rng(0), np.arange(80) % 2 == 1
    signals = rng.normal(size=(80, 16, 120))
    signals[patient, 2] += 0.4 * signals[patient, 9]
    fibres = np.triu(rng.poisson(20, size=(80, 16, 16)), 1)
    return {
        "A": np.stack([[np.corrcoef(one) for one in signals], fibres + fibres.mT], axis=1),
        "y": np.where(patient, "patient", "control"),
        "view_names": np.array(["fMRI", "DTI"]),
        "node_names": np.array([f"R{i}" for i in range(16)]),
    }


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("file", nargs="?")
file = parser.parse_args().file
source = file or "simulated subjects"
study = dict(np.load(file)) if file else simulate()

names = {key: study[key].tolist() for key in ("view_names", "node_names") if key in study}
subjects = study.get("subject_ids")  # scans of one subject stay in one fold
graphs = GraphSet.from_dense(study["A"], **names)
model = GraphClassifier(random_state=0).fit(graphs, study["y"], groups=subjects)
model.report(subjects, f"Connectomes: {source}").save("connectomes.html")

print("Data:", source)
print(model.estimate_)
print("Top edge: {source} to {target} in {view}".format(**model.importance_.edges.iloc[0]))
print("Wrote connectomes.html")
