"""One summary from those of several chunks or files."""

from collections.abc import Sequence

from manyview.cli.summary import Summary


def totalled(parts: Sequence[Summary]) -> Summary:
    """The last part, with its figures on rows taken over all the parts."""
    total: Summary = parts[-1] | {"rows": sum(part["rows"] for part in parts)}
    if "unassigned" in total:
        blank = sum(part["unassigned"]["rows"] for part in parts)
        total["unassigned"] = total["unassigned"] | {"rows": blank}
    if "sets" in total and len(parts) > 1:
        size = sum(round(part["sets"]["mean_size"] * part["rows"]) for part in parts)
        total["sets"] = total["sets"] | {"mean_size": size / total["rows"]}
    return total
