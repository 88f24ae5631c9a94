"""The tables that docs/papers.md holds."""

from collections.abc import Iterable, Sequence

import pandas as pd


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, "|" + "---|" * len(header), *rest])


def spread(values: Iterable[float], sign: str = "", digits: int = 1) -> str:
    """The mean and standard deviation, or a dash if nothing was run."""
    known = pd.Series(values).dropna()
    if known.empty:
        return "–"
    mean = f"{known.mean():{sign}z.{digits}f}"
    return f"{mean} ± {known.std():.{digits}f}" if len(known) > 1 else mean
