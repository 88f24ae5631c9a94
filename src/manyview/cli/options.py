"""The options that several commands share."""

import codecs
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from manyview.errors import InputError


def _encoding(name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise typer.BadParameter(f"{name!r} is no encoding. Try cp1250 or shift_jis.") from None


def _delimiter(text: str | None) -> str | None:
    if text in ("tab", r"\t"):
        return "\t"
    if text is not None and (len(text.encode()) != 1 or text in '"\r\n'):
        raise typer.BadParameter("wanted one character, or the word tab.")
    return text


def _axis(text: str | None) -> str | None:
    if text not in (None, "first", "last"):
        raise typer.BadParameter("wanted first or last.")
    return text


def _decimal(text: str | None) -> str | None:
    if text not in (None, ".", ","):
        raise typer.BadParameter("wanted a point or a comma.")
    return text


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise typer.BadParameter("wanted a share between 0 and 1, such as 0.9.")
    return value


Model = Annotated[Path, Argument(metavar="MODEL", help="A file that --model saved.")]
NewData = Annotated[
    Path, Argument(metavar="DATA", help="A table or graphs, as the model was fitted on.")
]
NewView = Annotated[
    list[str] | None, Option(metavar="NAME=FILE", help="The new rows' file or matrix for a view.")
]
Out = Annotated[
    Path, Option(metavar="FILE", help="The answers: .csv, .tsv, .parquet, .xlsx or .h5ad.")
]
Id = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="The column that names rows in every file.")
]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column of labels.")]
Labels = Annotated[
    list[Path] | None,
    Option(metavar="TABLE", help="A file of labels or a filled sheet, joined by --id. Repeatable."),
]
Unlabelled = Annotated[
    list[str] | None, Option(metavar="VALUE", help="A value that, like a blank, is no label.")
]
Nodes = Annotated[
    Path | None, Option(metavar="FILE", help="A table that names the graphs' nodes, in order.")
]
SubjectAxis = Annotated[
    str | None,
    Option(metavar="first|last", callback=_axis, help="Of an array whose three sizes are equal."),
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="Rows that share a value here stay in one fold.")
]
Confound = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A site, batch or age: score it alone, and within its levels."),
]
Permutations = Annotated[
    int, Option(metavar="N", min=0, help="Refit N times on shuffled labels, for a p-value.")
]
Precision = Annotated[
    float | None,
    Option(
        metavar="P", callback=_share, help="Leave doubtful rows blank, to get this share right."
    ),
]
Coverage = Annotated[
    float | None,
    Option(metavar="P", callback=_share, help="List classes that hold the true one this often."),
]
ByClass = Annotated[bool, Option("--by-class", help="Hold --coverage in each class, however rare.")]
Suggest = Annotated[
    int | None, Option(metavar="N", min=1, help="Write a sheet of the N best to label next.")
]
Audit = Annotated[
    int | None, Option(metavar="N", min=1, help="Write a sheet of N at random, for a fair score.")
]
Sheet = Annotated[
    Path | None, Option(metavar="FILE", help="The sheet to write; by default, beside --out.")
]
Method = Annotated[str, Option(metavar="NAME", help="The method of classifying.")]
Quick = Annotated[bool, Option("--quick", help="Spend less effort, for a first look.")]
MaxEpochs = Annotated[int | None, Option(metavar="N", min=1, help="Train for at most N epochs.")]
Seed = Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="The random seed.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:N.")]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler, to share out folds, permutations or files."),
]
SaveModel = Annotated[
    Path | None, Option(metavar="FILE", help="Save the model, for predict and embed.")
]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Write a report that opens in a browser.")
]
Folds = Annotated[
    Path | None, Option(metavar="FILE", help="Write a table of each label's fold in the estimate.")
]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", callback=_encoding, help="Of text files, if not Unicode or cp1252."),
]
Delimiter = Annotated[
    str | None, Option(metavar="MARK", callback=_delimiter, help="Between cells, if misjudged.")
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", callback=_decimal, help="The decimal mark, if in doubt.")
]
Worksheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet to read, of a workbook with several.")
]
AllowMissing = Annotated[
    bool, Option("--allow-missing", help="Go on if at least half of each view's columns are there.")
]


def named(flag: str, values: list[str] | None) -> dict[str, str]:
    """The NAME=VALUE pairs of a repeated option."""
    pairs: dict[str, str] = {}
    for text in values or []:
        name, _, value = text.partition("=")
        if not name or not value:
            raise InputError(f"{flag} wants NAME=VALUE, but got {text!r}.")
        if name in pairs:
            raise InputError(f"{flag} gives the name {name!r} twice. Give each its own.")
        pairs[name] = value
    return pairs


def named_files(flag: str, values: list[str] | None) -> dict[str, Path]:
    """The NAME=FILE pairs of a repeated option. A shell leaves the `~` after `=` to us."""
    return {name: Path(value).expanduser() for name, value in named(flag, values).items()}
