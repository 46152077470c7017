"""Read a user's table from a file, a data frame or a list, without interpreting its columns."""

import csv
import io
import numbers
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib.util import find_spec
from itertools import chain, compress, count, islice, product, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.toml import read_text
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

Value = bool | int | float | str | None
NameTest = Callable[[str], object]

MOST_ROWS = 10**6
_LARGEST_FILE = 2**28
_LOWEST_HEADER = 100
_SEPARATORS = ",;\t|"
_CSV: dict[str, Any] = {"skipinitialspace": True, "strict": True}
_ANY_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,/]*(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,999})(\.\d+)?(e[+-]?\d{1,4})?", re.ASCII | re.IGNORECASE)
_PARAMETER = re.compile(
    r"[-+]?(((0|[1-9]\d{0,999})(\.\d*)?|\.\d+)(e[+-]?\d{1,4})?|inf)", re.ASCII | re.IGNORECASE
)
"""What counts as a number in a CSV file of a function's points, including `.5`, `+1` and `inf`."""
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'\s]\d{3})+([,.]\d+)?")
_EXAMPLE = '[[0.3, 0.5, 1], ["1/3", "2/3", 1]]'


@dataclass
class InputTable:
    names: Sequence[str]
    columns: Sequence[Sequence[Any]]
    """The cells of each column, with None for an empty cell. Wholly empty rows are dropped."""
    first_row: int = 1
    separator: str | None = None
    """The delimiter if the table came from a CSV file, whose cells are all text, and else None."""

    def __post_init__(self) -> None:
        filled = [any(c is not None for c in row) for row in zip(*self.columns, strict=True)]
        self.columns = [list(compress(cells, filled)) for cells in self.columns]
        self.row_numbers = list(compress(count(self.first_row), filled))

    def to_arrow(self) -> pa.Table:
        """Convert the user's table to Arrow, inferring each column's type and keeping its name."""
        texts = (cell for cell in chain(*self.columns) if isinstance(cell, str))
        comma = self.has_decimal_commas(t for t in texts if re.fullmatch(r"-?(0,|\d*\.)\d+", t))
        columns = [self.typed_column(at, comma, _PARAMETER) for at in range(len(self.names))]
        return pa.table([pa.array(c, arrow_type(c)) for c in columns], names=self.names)

    def has_decimal_commas(self, fractions: Iterable[str | None]) -> bool:
        """Infer whether a text file has decimal commas, from cells too small to have thousands."""
        text = "".join(filter(None, fractions)) if self.separator else ""
        return "," in text or (self.separator == ";" and "." not in text)

    def cells_turned_to_text(self, at: int) -> Iterator[Any]:
        """Yield the cells of a text column that were probably not meant as text.

        In a CSV file these are the cells that look like numbers, and otherwise all non-strings.
        """
        if self.separator:
            return filter(_ANY_NUMBER.fullmatch, filter(None, self.columns[at]))
        return (c for c in self.columns[at] if c is not None and not isinstance(c, str))

    def typed_column(
        self, at: int, decimal_comma: bool, number: re.Pattern[str] = _DECIMAL
    ) -> list[Value]:
        """Return a column as booleans, integers or floats if all of it is, and else as text."""
        cells = self.columns[at]
        if not self.separator:
            kind = _common_type([cell for cell in cells if cell is not None])
            return [None if cell is None else kind(cell) for cell in cells]
        marks = str.maketrans(",.", ".,") if decimal_comma else {}
        texts = {cell: cell.translate(marks) for cell in cells if cell}
        if all(text.lower() in ("true", "false") for text in texts):
            return [cell and cell.lower() == "true" for cell in cells]
        name = f"Your points' column {quoted(self.names[at])} is kept as text"
        if all(map(number.fullmatch, texts.values())):
            values = {
                c: int(t) if t.lstrip("+-").isdigit() else Decimal(t) for c, t in texts.items()
            }
            kind = _common_type(values.values())
            if kind is not str and len(set(values.values())) == len(texts):
                return [cell and kind(values[cell]) for cell in cells]
            warnings.warn(f"{name}: as numbers, its values would merge or change.", stacklevel=1)
        elif grouped := next(filter(_GROUPED.fullmatch, texts), None):
            cause = f"row {self.row_numbers[cells.index(grouped)]:,} has {quoted(grouped)}"
            warnings.warn(f"{name}, since {cause}. Write no thousands separators.", stacklevel=1)
        return list(cells)


def arrow_type(cells: Iterable[Value]) -> str:
    kind = next((type(cell) for cell in cells if cell is not None), str)
    return {bool: "bool", int: "int64", float: "double", str: "string"}[kind]


def read_table(source: Any, is_expected: NameTest | None = None) -> InputTable:
    """Read a CSV or Parquet file, a data frame, a dict of columns, or a list of rows.

    A CSV's header is the row with the most names that pass `is_expected`, or else its first row.
    """
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), is_expected)
    if hasattr(source, "columns") or hasattr(source, "__arrow_c_stream__"):
        return _from_frame(source)
    if names := getattr(getattr(source, "dtype", None), "names", None):
        source = {name: source[name] for name in names}
    if isinstance(source, Mapping):
        return _from_columns(source.items())
    if not _is_list(source):
        raise InputError(
            f"{quoted(source)} is not a table: give a file's name, a DataFrame, or a list such as "
            f"{_EXAMPLE}. For so many Sobol points, write sample = {{ points = 1024 }}"
        )
    rows = _limited(source)
    for at, row in enumerate(rows):
        if not _is_list(row):
            raise InputError(f"row {at + 1:,} is {quoted(row)}, not a point: write {_EXAMPLE}")
        rows[at] = row if isinstance(row, Mapping) else {f"x{n}": c for n, c in enumerate(row, 1)}
    return _from_columns(
        (key, [row.get(key) for row in rows]) for key in dict.fromkeys(chain(*rows))
    )


def _from_file(path: Path, is_expected: NameTest | None) -> InputTable:
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            if file.read(4) == b"PAR1":
                parquet = pq.ParquetFile(file)
                _refuse_too_many(parquet.metadata.num_rows)
                return _from_frame(parquet.read())
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot read it: {cause}. Give a CSV or Parquet file. A sweep that has begun keeps "
            "its points, and `gamesweep run` with its folder in place of the config finishes it"
        ) from None
    lines = io.StringIO(read_text(path, "table of points", "CSV", _LARGEST_FILE))
    top = list(islice(lines, _LOWEST_HEADER))
    start, separator = _find_header(top, is_expected)
    rows: list[list[str]] = []
    try:
        reader = csv.reader(chain(top[start:], lines), delimiter=separator, **_CSV)
        rows.extend(islice(reader, MOST_ROWS + 2))
    except csv.Error as error:
        row = start + len(rows) + 1
        raise InputError(f"row {row:,} cannot be read ({error}): check its quotes") from None
    _refuse_too_many(len(rows) - 1)
    width = len(rows[0])
    for row, cells in enumerate(rows, start + 1):
        if len(cells) > width and "".join(cells[width:]).strip():
            raise InputError(
                f"row {row:,} has {len(cells)} cells, but the header has {width}: "
                f"put quotes round a cell that holds {quoted(separator)}, such as a decimal comma"
            )
    padded = islice(zip_longest(*rows, fillvalue=""), width)
    columns = [[unicodedata.normalize("NFC", c.strip()) or None for c in cells] for cells in padded]
    return InputTable([cells.pop(0) or "" for cells in columns], columns, start + 2, separator)


def _find_header(lines: list[str], is_expected: NameTest | None) -> tuple[int, str]:
    """Find a CSV file's header, and return its line index and the delimiter.

    Warn of title lines above the header, and raise `InputError` for data above it.
    """

    def matches(at: int, separator: str, test: Any = is_expected or bool) -> int:
        try:
            row = next(csv.reader(lines[at:], delimiter=separator, **_CSV))
        except csv.Error:
            return 0
        return sum(bool(test(cell.strip())) for cell in row)

    filled = [at for at, line in enumerate(lines) if not re.fullmatch(r"\W*(sep=\W*)?", line)]
    choices = product(filled if is_expected else filled[:1], _SEPARATORS)
    best = max(choices, key=lambda choice: matches(*choice), default=None)
    if best is None or not matches(*best):
        raise InputError("no row names the columns: add a header such as x1,x2,x3")
    for at in (above := filled[: filled.index(best[0])]):
        if any(matches(at, separator, _ANY_NUMBER.fullmatch) > 1 for separator in _SEPARATORS):
            raise InputError(
                f"row {best[0] + 1} is a header below data in row {at + 1}: keep one table"
            )
    for at in above:
        title = quoted(lines[at].strip())
        warnings.warn(f"Row {at + 1} of your points is skipped as a title: {title}.", stacklevel=1)
    return best


def _from_frame(frame: Any) -> InputTable:
    if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        try:
            table = pa.table(frame)
        except (pa.ArrowException, TypeError, ValueError):
            raise InputError(
                f"{quoted(frame)} is not a table: give a DataFrame in memory"
            ) from None
        _refuse_too_many(table.num_rows)
        metadata = table.schema.pandas_metadata
        if not (metadata and find_spec("pandas")):
            if re.search(r"period\[|interval\[|__index_|'range', 'name': '", str(metadata)):
                warnings.warn("Install pandas to read your points' index and types.", stacklevel=1)
            named = zip(table.column_names, table.columns, strict=True)
            return _from_columns(pair for pair in named if not pair[0].startswith("__index_"))
        frame = table.to_pandas(integer_object_nulls=True)
    _refuse_too_many(len(frame))
    is_count = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    return _from_columns(frame.reset_index(drop=is_count, allow_duplicates=True).items())


def _from_columns(named: Iterable[tuple[Any, Any]]) -> InputTable:
    columns = [(str(name), list(map(_plain, _limited(_cells(name, c))))) for name, c in named]
    if len(lengths := {len(cells) for _, cells in columns}) > 1:
        raise InputError(f"the columns have from {min(lengths):,} to {max(lengths):,} values")
    return InputTable([name for name, _ in columns], [cells for _, cells in columns])


def _cells(name: object, column: Any) -> Iterable[Any]:
    """Return a column's values, without widening 16-bit and 32-bit floats."""
    if not _is_list(column):
        raise InputError(
            f"{quoted(name)} is not a column: give a list with one value for each point"
        )
    if hasattr(column, "iloc"):
        values = np.asarray(column)
        return values if values.dtype in (np.float16, np.float32) else column.tolist()
    if isinstance(column, pa.Array) or hasattr(column, "__arrow_c_stream__"):
        column = pa.chunked_array(column)
        try:
            is_short = column.type in (pa.float16(), pa.float32())
            return column.to_numpy() if is_short else column.to_pylist()
        except (OverflowError, ValueError) as error:
            raise InputError(f"column {name} cannot be read ({error}): save it as text") from None
    return column.values() if isinstance(column, Mapping) else column


def _plain(cell: Any) -> Any:
    """Normalize a table cell: any missing value becomes None, and a float32 its printed decimal."""
    if isinstance(cell, (np.float16, np.float32)):
        cell = float(str(cell))
    if isinstance(cell, (float, str, Decimal, np.generic)):
        return None if cell != cell or cell == "" else cell
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def _common_type(cells: Collection[Any]) -> Any:
    """Return the type in which to store a column's cells: bool, int, float or else str.

    A numeric type is chosen only if distinct values stay distinct and no long integer changes.
    """
    kinds = set(map(type, cells))
    if kinds <= {bool, np.bool_}:
        return bool
    if all(issubclass(kind, numbers.Integral) for kind in kinds):
        return int if min(cells) >= -(2**63) and max(cells) < 2**63 else str
    if not all(issubclass(kind, float | numbers.Integral | Decimal) for kind in kinds):
        return str
    large = (Decimal(str(cell)) for cell in cells if abs(cell) > 2**53)
    is_exact = all(Decimal(repr(float(number))) == number for number in large)
    return float if is_exact and len(set(map(float, cells))) == len(set(cells)) else str


def _is_list(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def _limited(items: Iterable[Any]) -> list[Any]:
    first = list(islice(items, MOST_ROWS + 1))
    _refuse_too_many(len(first))
    return first


def _refuse_too_many(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"it has over {MOST_ROWS:,} rows: split it among several runs")
