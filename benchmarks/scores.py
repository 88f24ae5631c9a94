"""The default's and the papers' own scores.

python -m benchmarks.scores FOLDER [METHOD/CASE ...]
"""

from pathlib import Path

from benchmarks import cases


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    method, case = name.split("/")
    return {"score": cases.load(folder, case).run(seed, method=method)}


if __name__ == "__main__":
    names = [f"auto/{case}" for case in cases.ROWS | cases.LINKED | cases.GRAPHS]
    cases.report(measure, cases.arguments(__doc__, names))
