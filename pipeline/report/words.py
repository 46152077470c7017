"""Format numbers and lists for sentences and labels."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any


def number(value: float, digits: int = 4) -> str:
    return with_minus(f"{value + 0:.{digits}g}")


def with_minus(text: object) -> str:
    """Return a number, or a list of numbers, with proper minus signs."""
    return re.sub(r"(^|,)-", "\\1\N{MINUS SIGN}", str(text))


def percent(share: float) -> str:
    """Format a share as a percentage with one decimal. Only exact 0 and 1 read as 0% and 100%."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def listing(things: Iterable[object]) -> str:
    *first, last = map(str, things)
    return f"{', '.join(first)} and {last}" if first else last


def shortened(text: str, most: int = 60) -> str:
    """Return the text on one line, cut off after `most` characters."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"


def labels(texts: Iterable[str], most: int) -> dict[str, str]:
    """Return a label for each text: shortened, or wrapped if that would make two look alike."""
    short = {text: shortened(text, most) for text in texts}
    if len(set(short.values())) == len(short):
        return short
    return {text: textwrap.fill(shortened(text, 10 * most), max(most, 32)) for text in short}


def left_out(figure: str, **options: Sequence[object]) -> list[str]:
    """Return a caption's note that lists the option values a figure does not show, or [] for none.

    The note names the function `report.<figure>`, which can draw them. A long list is given as a
    count with examples, since "0.1, 0.2, ..., 0.9" would seem to include values that are drawn.
    """
    calls = []
    for option, values in options.items():
        texts = [json.dumps(value) for value in values]
        if len(texts) > 8:
            texts[2:] = [f"{texts[-1]} and {len(texts) - 3:,} more"]
        calls += [f"{option}={', '.join(texts)}"] if texts else []
    return [f"Left out, for report.{figure} to draw: {'; '.join(calls)}."] if calls else []


def in_order(texts: Iterable[str]) -> list[str]:
    """Return the distinct texts in natural order: 2 before 10, also within a text."""

    def key(text: str) -> list[Any]:
        pieces = re.split(r"((?:^-)?\d+(?:\.\d+)?(?:e[-+]\d+)?)", text)
        return [[float(piece) if at % 2 else piece for at, piece in enumerate(pieces)], text]

    return sorted(set(texts), key=key)
