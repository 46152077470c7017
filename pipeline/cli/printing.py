"""Format numbers and tables for the terminal."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, Context
from typing import TextIO

from gamesweep.pipeline import units

LONGEST_DENOMINATOR = 10**5


def bound(error: float) -> str:
    """Format an error bound to one digit, rounded up so that it is still a bound."""
    return f"{Context(1, ROUND_CEILING).create_decimal(repr(float(error))):e}"


def show_json(answer: object) -> None:
    """Print JSON with fractions as strings, lifting Python's limit on an integer's digits."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        print(json.dumps(answer, default=str))
    finally:
        sys.set_int_max_str_digits(limit)


def print_table(
    headings: Sequence[str] | None,
    rows: Iterable[Sequence[object]],
    file: TextIO | None = None,
    indent: int = 0,
    align: str = ">",
) -> None:
    """Print a table as wide as it needs to be, since a cut or wrapped number would be misread.

    `align` has `<` or `>` for each column. Its last sign holds for all further columns.
    """
    lines = [list(map(str, row)) for row in ([headings] if headings else []) + list(rows)]
    columns = []
    for at, cells in enumerate(map(list, zip(*lines, strict=True))):
        width, side = max(map(len, cells)), align[min(at, len(align) - 1)]
        if headings:
            cells.insert(1, "-" * width)
        columns.append([f"{cell:{side}{width}}" for cell in cells])
    for line in zip(*columns, strict=True):
        print(" " * indent + "  ".join(line).rstrip(), file=file)


def print_row_counts(counts: Mapping[str, int]) -> None:
    lines = [(name, units.count(rows, "row")) for name, rows in counts.items()]
    print_table(None, lines, indent=2, align="<>")


def for_shell(word: str) -> str:
    return f'"{word}"' if os.name == "nt" else shlex.quote(word)


def command_to_finish(folder: object) -> str:
    return f"gamesweep run {for_shell(str(folder))}"
