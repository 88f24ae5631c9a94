import pytest

from manyview.io.read import read_table
from tests.io.cells import write_cells


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def table(file):
    return lambda content, name="table.csv", dialect=None: read_table(file(content, name), dialect)


@pytest.fixture
def cells(tmp_path):
    return write_cells(tmp_path / "cells.h5ad")
