"""Read a user's table of points: `x1`, `x2`, ... are players' accuracies, the rest are labels."""

import re
import warnings
from collections.abc import Collection
from typing import Any

from gamesweep.pipeline.points.input_table import InputTable, Value
from gamesweep.pipeline.points.text_columns import has_decimal_commas, label_column
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_chance, quoted, spell

Coordinate = float | str
"""An exact accuracy: a float, meaning the decimal that it prints as, or text such as "1/3"."""

_SEAT = re.compile(r"#? *x[ _]?([1-9]\d{0,2})", re.IGNORECASE)
_LIKE_A_SEAT = re.compile(r"\W*(x[ _-]?\d|unnamed: \d|$)", re.IGNORECASE)


def seat_of(name: str) -> int:
    """Return the player's number in a column name: 2 for `x2`, `X2` or `x_2`, or 0 if none."""
    match = _SEAT.fullmatch(name.strip())
    return int(match[1]) if match else 0


def seats_filled(table: InputTable) -> set[int]:
    """Return the player counts in a table of points, going by each row's last filled accuracy."""
    seats = list(map(seat_of, table.names))
    return {
        max(seat for seat, cell in zip(seats, row, strict=True) if cell is not None)
        for row in zip(*table.columns, strict=True)
    }


def coordinates_of(table: InputTable, least: int, most: int) -> list[list[Coordinate | None]]:
    """Parse a table's accuracy columns `x1`, `x2`, ... There must be `least` to `most` of them."""
    seats = list(map(seat_of, table.names))
    last = max([least, *seats])
    if last > most:
        raise InputError(f"it has a column x{last}, but there are at most {most} seats")
    for seat in range(1, last + 1):
        if seat not in seats:
            found = ", ".join(map(quoted, table.names[:10])) or "none"
            raise InputError(f"it has no column x{seat} (seat {seat}'s accuracy). It has {found}")
        if seats.count(seat) > 1:
            raise InputError(f"it has two columns x{seat}: keep one")
    return [_coordinates(table, seats.index(seat)) for seat in range(1, last + 1)]


def labels_of(table: InputTable, taken: Collection[str]) -> dict[str, list[Value]]:
    """Return the columns of a user's table that are not accuracies, to be copied to the results.

    Their names are put in lower case, and a name in `taken` gets the prefix `given_`.
    """
    labels: dict[str, list[Value]] = {}
    columns = list(zip(table.names, table.columns, strict=True))
    accuracies = (cell for name, cells in columns if seat_of(name) for cell in cells)
    decimal_comma = has_decimal_commas(table, accuracies)
    for at, (given, cells) in enumerate(columns):
        if seat_of(given) or not (given or any(cell is not None for cell in cells)):
            continue
        name = "_".join(re.findall(r"[^\W_]+", given.lower())) or f"column{at + 1}"
        if name in taken:
            warnings.warn(
                f"The results have a column {name} of their own, so your points' column "
                f"{quoted(given)} is called given_{name} there. It is a label, and sets no rule.",
                stacklevel=1,
            )
            name = f"given_{name}"
        elif _LIKE_A_SEAT.match(given):
            warnings.warn(
                f"Column {at + 1} of your points, headed {quoted(given)}, is kept as the label "
                f"{name} and is not a seat's accuracy. Name accuracies x1, x2 and so on.",
                stacklevel=1,
            )
        if name in labels:
            raise InputError(f"two of its columns would be called {name}: rename one")
        labels[name] = label_column(table, at, decimal_comma)
    return dict(sorted(labels.items()))


def _coordinates(table: InputTable, at: int) -> list[Coordinate | None]:
    column = []
    for row, cell in zip(table.row_numbers, table.columns[at], strict=True):
        try:
            column.append(None if cell is None else _coordinate(cell))
        except InputError as error:
            if seat_of(str(cell)):
                raise InputError(f"row {row:,} is a second header: keep one table") from None
            raise InputError(f"row {row:,}, column {table.names[at]}: {error}") from None
    return column


def _coordinate(cell: Any) -> Coordinate:
    if isinstance(cell, str):
        # A cell holds one number, of at most 1, so its comma can only be a decimal one.
        cell = re.sub(r"^(\d*),(?=\d[^,.]*$)", r"\1.", cell) if "," in cell else cell
        if cell.startswith("0.") and cell[2:].isdecimal() and repr(float(cell)) == cell:
            return float(cell)
    if isinstance(cell, float) and 0 < cell <= 1:
        return float(cell)
    exact = parse_chance(cell)
    text = spell(exact)
    return text if "/" in text else float(text)
