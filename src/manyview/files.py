"""Writing a file so that it is whole or absent."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

DRAFT = ".manyview-"  # starts the name of a folder of unfinished files


@contextmanager
def replacing(path: str | PathLike[str], drafts: Path | None = None) -> Iterator[Path]:
    """Yield a draft's path, with the same name; the draft takes the place of `path` on success.

    It lies beside `path`, or under `drafts`, which must be on the same file system.
    """
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=DRAFT, dir=drafts or target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
