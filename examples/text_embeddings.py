"""Label texts from their embeddings, and leave the doubtful ones to a person.

    python examples/text_embeddings.py [texts.parquet]

Your file needs the columns `id`, `embedding` (a list of numbers, from any text model) and
`label` (empty where unknown). Without a file, the texts are docstrings from Python's own
library, embedded by latent semantic analysis, and the label is the package that each is from.
"""

import argparse
import ast
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from manyview import NodeClassifier


def docstrings() -> pd.DataFrame:
    """The longer docstrings of three packages. About one in five keeps its label."""
    found = [
        (f"{package}/{file.name}:{node.lineno}", text, package)
        for package in ("asyncio", "email", "logging")
        for file in sorted(Path(sysconfig.get_path("stdlib"), package).glob("*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and len(text := ast.get_docstring(node) or "") > 100
    ]
    texts = pd.DataFrame(found, columns=["id", "text", "label"])
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts["text"])
    embedding = normalize(TruncatedSVD(48, random_state=0).fit_transform(words))
    known = np.random.default_rng(0).random(len(texts)) < 0.2
    return texts.assign(embedding=list(embedding), label=texts["label"].where(known))


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("file", nargs="?")
file = parser.parse_args().file
source = file or "docstrings from Python's library"
texts = pd.read_parquet(file) if file else docstrings()

model = NodeClassifier(random_state=0).fit(np.stack(texts["embedding"]), texts["label"])

# Above this confidence, 95% of the out-of-fold answers were right.
unsure = model.label_distributions_.max(1) < model.estimate_.threshold(0.95)
texts = texts.assign(predicted=model.transduction_, review=unsure & texts["label"].isna())
texts.drop(columns="embedding").to_csv("text_embeddings_labelled.csv", index=False)
model.report(texts["id"], f"Texts: {source}").save("text_embeddings.html")

print("Data:", source)
print(model.estimate_)
print(f"Left for review: {texts['review'].sum()} of {len(texts)}")
print("Wrote text_embeddings_labelled.csv and text_embeddings.html")
