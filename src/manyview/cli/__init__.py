"""The `manyview` command. Commands import the library when run, so that `--help` is instant."""

import io
import signal
import sys
from collections.abc import Sequence

import typer

from manyview.cli.classify import classify
from manyview.cli.demo import demo
from manyview.cli.embed import embed
from manyview.cli.inspect import inspect
from manyview.cli.label import label
from manyview.cli.predict import predict
from manyview.errors import InputError

app = typer.Typer(
    help="Label a table or classify graphs, and say how far to trust each answer.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (label, classify, predict, embed, inspect, demo):
    app.command()(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: 0 when done, 1 on bad input, 2 on bad usage.

    Ctrl-C exits with 130 and SIGTERM with 143, once every unfinished file has been removed.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class's name may not fit the console
        sys.stdout.reconfigure(errors="backslashreplace")
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments, prog_name="manyview")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("Error: out of memory. Try fewer rows, columns or graphs.", file=sys.stderr)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, earlier)
