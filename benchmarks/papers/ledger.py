"""Results kept as they arrive, so that a stopped experiment goes on where it was."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from manyview.files import replacing


@dataclass(frozen=True)
class Ledger:
    """A folder with one JSON file a run. Delete a file to have that run done again."""

    folder: Path

    def result(self, run: Callable[[], dict[str, Any]], **key: Any) -> dict[str, Any]:
        """`key` and the figures of `run`, which is called only if they are not on record."""
        path = self.folder / (",".join(f"{name}={value}" for name, value in key.items()) + ".json")
        if not path.exists():
            figures = key | run()
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_text(json.dumps(figures, default=float))
        return json.loads(path.read_text())
