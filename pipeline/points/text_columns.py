"""Decide whether the columns of a user's table hold booleans, numbers or text."""

import re
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from gamesweep.pipeline.points.input_table import ABSENT, InputTable, Value, common_type
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_number, quoted

_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,999})(\.\d+)?(e[+-]?\d{1,4})?", re.ASCII | re.IGNORECASE)
_NUMBER = re.compile(
    r"[-+]?(((0|[1-9]\d{0,999})(\.\d*)?|\.\d+)(e[+-]?\d{1,4})?|inf)", re.ASCII | re.IGNORECASE
)
"""A decimal, or one of `.5`, `+1` and `inf`."""
_RATIO = re.compile(r"[-+]?[\d.]{1,30}(\s*%|/0*[1-9]\d{0,30})", re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'\s]\d{3})+([,.]\d+)?")
_WITH_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))\s*%?")
"""A number whose comma can only be a decimal one."""
_MISSING = ("nan", "na", "n/a", "#n/a", "null", "none")


def has_decimal_commas(table: InputTable, fractions: Iterable[str | None]) -> bool:
    """Infer whether a text file has decimal commas, from cells that cannot have thousands."""
    text = "".join(filter(None, fractions)) if table.separator else ""
    return "," in text or (table.separator == ";" and "." not in text)


def label_column(
    table: InputTable, at: int, decimal_comma: bool, number: re.Pattern[str] = _DECIMAL
) -> list[Value]:
    """Return a column as booleans, integers or floats if all of it is, and else as text."""
    cells = [None if cell is ABSENT else cell for cell in table.columns[at]]
    if not table.separator:
        kind = common_type([cell for cell in cells if cell is not None])
        return [None if cell is None else kind(cell) for cell in cells]
    marks = str.maketrans(",.", ".,") if decimal_comma else {}
    texts = {cell: cell.translate(marks) for cell in cells if cell}
    if _are_booleans(texts):
        return [cell and cell.lower() == "true" for cell in cells]
    name = f"Your points' column {quoted(table.names[at])} is kept as text"
    if all(map(number.fullmatch, texts.values())):
        values = {c: int(t) if t.lstrip("+-").isdigit() else Decimal(t) for c, t in texts.items()}
        kind = common_type(values.values())
        if kind is not str and len(set(values.values())) == len(texts):
            return [cell and kind(values[cell]) for cell in cells]
        warnings.warn(f"{name}: as numbers, its values would merge or change.", stacklevel=1)
    elif grouped := next(filter(_GROUPED.fullmatch, texts), None):
        cause = f"row {table.row_numbers[cells.index(grouped)]:,} has {quoted(grouped)}"
        warnings.warn(f"{name}, since {cause}. Write no thousands separators.", stacklevel=1)
    return list(cells)


def labels_in(table: InputTable, columns: Sequence[int]) -> dict[int, list[Value]]:
    """Return the columns of a function's table that are only copied to the results."""
    texts = (cell for cell in chain(*table.columns) if isinstance(cell, str))
    comma = has_decimal_commas(table, (t for t in texts if re.fullmatch(r"-?(0,|\d*\.)\d+", t)))
    return {at: label_column(table, at, comma, _NUMBER) for at in columns}


def parameters_in(table: InputTable, columns: Sequence[int]) -> dict[int, list[Any]]:
    """Return the values in the columns that a function takes.

    In a text file, a column that is mostly numbers is read as numbers, or else refused.
    """
    if not table.separator:
        return {at: list(table.columns[at]) for at in columns}
    texts = (cell for at in columns for cell in table.columns[at] if cell)
    telling = (t for t in texts if _WITH_COMMA.fullmatch(t) or re.fullmatch(r"-?\d*\.\d+", t))
    comma = has_decimal_commas(table, telling)
    return {at: _parameter_column(table, at, comma) for at in columns}


def _parameter_column(table: InputTable, at: int, comma: bool) -> list[Any]:
    cells = table.columns[at]
    filled = [cell for cell in cells if cell and cell.lower() not in _MISSING]
    if filled and _are_booleans(filled):
        return [{"true": True, "false": False}.get(cell and cell.lower()) for cell in cells]
    values = {cell: _number(cell, comma) for cell in set(filled)}
    numeric = sum(values[cell] is not None or bool(_GROUPED.fullmatch(cell)) for cell in filled)
    if not filled or 2 * numeric < len(filled):
        return [None if cell and cell.lower() == "nan" else cell for cell in cells]
    for row, cell in zip(table.row_numbers, cells, strict=True):
        if cell in values and values[cell] is None:
            cure = "write it as a plain number, or leave it empty. For text, give a data frame"
            if _GROUPED.fullmatch(cell):
                cure = "write no thousands separators"
            raise InputError(
                f"row {row:,}, column {table.names[at]}: {quoted(cell)} is in a column of numbers, "
                f"but is not clearly one: {cure}"
            )
    return list(map(values.get, cells))


def _number(cell: str, comma: bool) -> int | float | None:
    if ("." in cell and _GROUPED.fullmatch(cell)) if comma else "," in cell:
        return None
    text = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return float(parse_number(text)) if _RATIO.fullmatch(text) and text.count(".") < 2 else None


def _are_booleans(texts: Iterable[str]) -> bool:
    return all(text.lower() in ("true", "false") for text in texts)


def arrow_type(cells: Iterable[Value]) -> str:
    kind = next((type(cell) for cell in cells if cell is not None), str)
    return {bool: "bool", int: "int64", float: "double", str: "string"}[kind]
