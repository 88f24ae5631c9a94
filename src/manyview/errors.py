"""The error that a user can put right."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad data or settings. The message says what came, what was wanted and what to do."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, quoted, for a message."""
    names = [repr(str(item)) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
