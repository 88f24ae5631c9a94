"""Writing a file so that it is whole or absent."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a draft's path, with the same name; the draft takes the place of `path` on success."""
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=".manyview-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
