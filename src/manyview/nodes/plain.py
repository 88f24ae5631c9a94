"""Some rows as ordinary matrices, for the audit and the baseline."""

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array
from manyview.estimator.assessment import Plain
from manyview.nodes.encoding import RowEncoder, Rows


def plain_rows(rows: Rows, encoder: RowEncoder, chosen: Array) -> Plain:
    views, columns, names = {}, [np.zeros((len(chosen), 0), np.float32)], []
    for view, block in rows.items():
        values = block.values[chosen]
        if sp.issparse(values):
            values = values[:, np.union1d(values.indices, [0])]
            views[view] = values / float(np.abs(values.data).mean() if values.nnz else 1)
            continue
        numbers, *hot = np.split(
            values,
            np.cumsum([block.n_numeric, *map(len, encoder.views[view].levels.values())])[:-1],
            1,
        )
        spread = numbers.std(0)
        numbers = (numbers - numbers.mean(0)) / np.where(spread > 1e-12, spread, np.inf)
        views[view] = np.hstack([numbers, *hot])
        columns += [numbers, *(part @ np.arange(1, part.shape[1] + 1)[:, None] for part in hot)]
        own, coded = encoder.column_names(view), encoder.views[view].levels
        ordered = [name for at, name in enumerate(own) if at not in coded] + [
            own[at] for at in coded
        ]
        names += [name if len(rows) == 1 else f"{name} in {view}" for name in ordered]
    return Plain(views, np.hstack(columns), names)
