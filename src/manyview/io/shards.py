"""Many Parquet files, and an output for each."""

from collections.abc import Sequence
from pathlib import Path

from manyview.errors import InputError
from manyview.io.read import PARQUET, names_a_table


def pair_files(data: Sequence[Path], out: Path) -> list[tuple[Path, Path]]:
    """Each file that `data` names or holds, and the file of the same name under `out`."""
    found = [pair for path in data for pair in _files(path)]
    if not out.is_dir() and (out.exists() or names_a_table(out.name)):
        raise InputError(f"For a folder or several files, --out is a folder, but got {out}.")
    for path in data:
        if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{out} is within the input {path}. Choose a folder outside it.")
    inputs = {source.resolve() for source, _ in found}
    sources: dict[Path, Path] = {}
    for source, name in found:
        target = out / name.with_suffix(".parquet")
        if target.resolve() in inputs:
            raise InputError(f"{target} is also an input. Choose another folder for --out.")
        if target in sources:
            raise InputError(
                f"{sources[target]} and {source} would both be answered in {target}. "
                "Give a folder that holds them both."
            )
        sources[target] = source
    return [(source, target) for target, source in sources.items()]


def _files(path: Path) -> list[tuple[Path, Path]]:
    """The files and their names. As in Arrow and Spark, `.x` and `_x` in a folder are not data."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_dir():
        if path.suffix.lower() not in PARQUET:
            raise InputError(f"{path} is not Parquet. Give it alone, with a file for --out.")
        return [(path, Path(path.name))]
    files = (p for p in path.rglob("*") if p.suffix.lower() in PARQUET and p.is_file())
    names = sorted(file.relative_to(path) for file in files)
    names = [name for name in names if not any(part[0] in "._" for part in name.parts)]
    if not names:
        raise InputError(
            f"{path} holds no Parquet files, and a model of a table's rows cannot take graphs."
        )
    return [(path / name, name) for name in names]
