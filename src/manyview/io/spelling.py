"""When two pieces of text, as people type them, are the same, and which comes first."""

import re
import unicodedata

_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")  # folding all of NFKC would make 10² into 102


def tidy_name(name: str) -> str:
    """A name without its differences of spacing, of width, and in how accents are stored."""
    usual = _OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), name)
    return " ".join(unicodedata.normalize("NFC", usual).split())


def spelling_key(label: str) -> str:
    """What the spellings of one class or category share: `Cat` and `cat.`, or `1` and `1.0`."""
    words = re.sub(r"(?<=[^\W\d])\.$", "", tidy_name(label).replace("−", "-").casefold())
    return re.sub(r"^\+?(-?\d+)(\.0+)?$", r"\1", words)


def natural(name: str) -> tuple[str, str]:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
