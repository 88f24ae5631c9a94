import shutil
from pathlib import Path

import pandas as pd
import pytest

from manyview.cli import main
from tests.samples import blobs, keep


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line, code=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        return printed.err if code else printed.out

    return call


@pytest.fixture(scope="session")
def _labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    X, y = blobs((30, 30, 30), 4, spread=2.0)
    rows = pd.DataFrame(X, columns=list("abcd")).assign(id=[f"{i:03}" for i in range(90)])
    rows.assign(y=keep(y, 12)).to_csv(folder / "train.csv", index=False)
    rows.to_csv(folder / "new.csv", index=False)
    rows.to_parquet(folder / "new.parquet", index=False)
    files = [folder / "train.csv", "--out", folder / "labelled.csv", "--model", folder / "m"]
    line = "label --target y --id id --unlabelled -1 --quick"
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*line.split(), *map(str, files)])
    return folder, rows


@pytest.fixture
def saved(run, _labelled):
    """Rows in new.csv and new.parquet, and the model m that train.csv gave."""
    folder, rows = _labelled
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return rows


@pytest.fixture
def shards(saved):
    """The same rows in three files in the folder `in`, beside two that are no data."""
    names = ["a.parquet", "b.parquet", "day=2/c.parquet"]
    Path("in/day=2").mkdir(parents=True)
    for at, name in enumerate(names):
        saved[30 * at : 30 * at + 30].to_parquet(f"in/{name}", index=False)
    for other in ("_SUCCESS", ".a.parquet"):
        Path("in", other).touch()
    return names
