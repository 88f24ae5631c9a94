"""What each view, node and edge counted, as one table."""

from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from manyview.io.table import Table

if TYPE_CHECKING:
    from manyview.graphs.importance import Importance

_NAMES = ("kind", "view", "node", "source", "target")
_SCHEMA = pa.schema(
    dict.fromkeys(_NAMES, pa.string())
    | {"importance": pa.float64(), "best_rank": pa.int64(), "worst_rank": pa.int64()}
)


def importance_table(ranked: "Importance", like: Table) -> Table:
    """Views, then nodes, then edges, each the most important first, in the dialect of `like`."""
    parts = {"view": ranked.views, "node": ranked.nodes, "edge": ranked.edges}
    frame = pd.concat([part.assign(kind=kind) for kind, part in parts.items()]).round(8)
    cells = pa.Table.from_pandas(frame, _SCHEMA, preserve_index=False).replace_schema_metadata()
    return Table(like.path, tuple(_SCHEMA.names), cells, like.dialect)
