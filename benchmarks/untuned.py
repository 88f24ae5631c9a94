"""The default on data that played no part in its design, beside scikit-learn's best.

    python -m benchmarks.untuned FOLDER [NAME ...]

"docstrings" are SciPy's, labelled by subpackage; embedding them needs `transformers`, and they
are kept in FOLDER.
"""

import importlib
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from benchmarks import cases
from benchmarks.cases import Case

_PACKAGES = "integrate interpolate linalg ndimage optimize signal sparse spatial special stats"


def docstrings() -> tuple[list[str], np.ndarray]:
    found = {}
    for label, name in enumerate(_PACKAGES.split()):
        module = importlib.import_module(f"scipy.{name}")
        for member in module.__all__:
            prose = (getattr(module, member).__doc__ or "").split("Parameters")[0]
            found[" ".join(prose.split()[:60])] = label
    return list(found), np.array(list(found.values()))


def embedded(folder: Path) -> np.ndarray:
    path = folder / "docstrings.npy"
    if not path.exists():
        from transformers import AutoModel, AutoTokenizer

        name = "sentence-transformers/all-MiniLM-L6-v2"
        tokens, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        with torch.no_grad():
            states = (model(**tokens(text, return_tensors="pt"))[0] for text in docstrings()[0])
            np.save(path, torch.nn.functional.normalize(torch.cat([s.mean(1) for s in states])))
    return np.load(path)


def skewed_digits() -> tuple[np.ndarray, np.ndarray]:
    X, y = datasets.load_digits(return_X_y=True)
    kept = np.random.default_rng(0).random(len(y)) < 0.75**y
    return X[kept], y[kept]


CASES = {
    "iris": lambda _: Case(*datasets.load_iris(return_X_y=True), 15),
    "wine": lambda _: Case(*datasets.load_wine(return_X_y=True), 15),
    "breast-cancer": lambda _: Case(*datasets.load_breast_cancer(return_X_y=True), 30),
    "digits": lambda _: Case(*datasets.load_digits(return_X_y=True), 50),
    "skewed-digits": lambda _: Case(*skewed_digits(), 50),
    "moons": lambda _: Case(*datasets.make_moons(1000, noise=0.1, random_state=0), 10),
    "noisy-columns": lambda _: Case(
        *datasets.make_classification(2000, 100, n_informative=5, n_classes=3, random_state=0), 200
    ),
    "docstrings-embedded": lambda folder: Case(embedded(folder), docstrings()[1], 100),
    "docstrings-counted": lambda _: Case(
        CountVectorizer().fit_transform(docstrings()[0]), docstrings()[1], 100
    ),
}


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    case = CASES[name](folder)
    labelled, scored = case.split(seed)
    X = TfidfTransformer().fit_transform(case.X).toarray() if sp.issparse(case.X) else case.X
    found = {"default": case.run(seed)}
    warnings.simplefilter("ignore")
    for form, A in {"raw": X / X.std(), "scaled": scale(X)}.items():
        spreading = LabelSpreading("knn", alpha=0.9).fit(
            A, np.nan_to_num(case.hidden(labelled), nan=-1)
        )
        found[f"spreading, {form}"] = case.score(scored, spreading.transduction_[scored])
        for peer, model in {
            "logistic": LogisticRegression(C=10),
            "SVM": SVC(C=10),
            "LDA": LinearDiscriminantAnalysis("eigen", 0.3),
            "trees": ExtraTreesClassifier(200, random_state=0),
        }.items():
            if peer != "LDA" or A.shape[1] < 1000:
                model.fit(A[labelled], case.y[labelled])
                found[f"{peer}, {form}"] = case.score(scored, model.predict(A[scored]))
    return found


if __name__ == "__main__":
    cases.report(measure, cases.arguments(__doc__, CASES))
