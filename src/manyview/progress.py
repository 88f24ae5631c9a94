"""Progress of long loops: silent, unless the caller asks to see it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import length_hint
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """Draw a bar on standard error, if that is a terminal, for each loop inside this block."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_interactive) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Iterate over `items`, advancing a bar if one is shown."""
    display = _display.get()
    if display is None:
        yield from items
        return
    task = display.add_task(description, total=length_hint(items) or None)
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
