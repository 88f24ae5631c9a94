"""How large a set of graphs may be. Each limit is checked before the memory is taken."""

from manyview.errors import InputError

MOST_NUMBERS = 10**10  # in all matrices together
MOST_NODES = 5 * 10**8  # in all graphs together
MOST_GRAPHS = 10**7


def check_count(place: object, what: str, count: int, most: int, remedy: str = "") -> None:
    if count > most:
        raise InputError(
            f"{place} holds {count:,} {what}, and the limit is {most:,}. "
            f"{remedy or 'Use a part of it.'}"
        )


def check_matrices(place: object, graphs: int, views: int, nodes: int, remedy: str = "") -> None:
    what = f"numbers ({graphs:,} graphs × {views:,} views × {nodes:,}² nodes)"
    remedy = remedy or "Use fewer graphs or nodes, or give edge lists."
    check_count(place, what, graphs * views * nodes**2, MOST_NUMBERS, remedy)
