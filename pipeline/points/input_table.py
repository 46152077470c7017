"""Read a user's table from a file, a data frame or a list, without interpreting its columns."""

import csv
import io
import numbers
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from importlib.util import find_spec
from itertools import chain, compress, islice, product, zip_longest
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
_EXAMPLE = '[[0.3, 0.5, 1], ["1/3", "2/3", 1]]'


ABSENT: Any = object()
"""The cell of a row, given as a dict, that lacks the column's key."""


@dataclass
class InputTable:
    names: Sequence[str]
    columns: Sequence[Sequence[Any]]
    """The cells of each column, with None for an empty cell."""
    row_numbers: Sequence[int]
    separator: str | None = None
    """The delimiter if the table came from a CSV file, whose cells are all text, and else None."""

    def without_empty_rows(self) -> "InputTable":
        """Return the table with None for an absent key or empty text, and no row of only those."""
        columns = [
            [
                None if cell is ABSENT or (isinstance(cell, str) and not cell) else cell
                for cell in each
            ]
            for each in self.columns
        ]
        filled = [any(cell is not None for cell in row) for row in zip(*columns, strict=True)]
        columns = [list(compress(cells, filled)) for cells in columns]
        return replace(self, columns=columns, row_numbers=list(compress(self.row_numbers, filled)))


def read_table(source: Any, is_expected: NameTest, verbatim: bool = False) -> InputTable:
    """Read a CSV or Parquet file, a data frame, a dict of columns, or a list of rows.

    A CSV's header is the row with the most names that pass `is_expected`. Empty rows are dropped,
    unless the table is to be taken `verbatim` and is not typed text.
    """
    table = _read(source, is_expected)
    return table if verbatim and not table.separator else table.without_empty_rows()


def _read(source: Any, is_expected: NameTest) -> InputTable:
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
        (key, [row.get(key, ABSENT) for row in rows]) for key in dict.fromkeys(chain(*rows))
    )


def _from_file(path: Path, is_expected: NameTest) -> InputTable:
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
    names = [cells.pop(0) or "" for cells in columns]
    return InputTable(names, columns, range(start + 2, start + len(rows) + 1), separator)


def _find_header(lines: list[str], is_expected: NameTest) -> tuple[int, str]:
    """Find a CSV file's header, and return its line index and the delimiter.

    Warn of title lines above the header, and raise `InputError` for data above it.
    """

    def matches(at: int, separator: str, test: NameTest) -> int:
        try:
            row = next(csv.reader(lines[at:], delimiter=separator, **_CSV))
        except csv.Error:
            return 0
        return sum(bool(test(cell.strip())) for cell in row)

    filled = [at for at, line in enumerate(lines) if not re.fullmatch(r"\W*(sep=\W*)?", line)]
    # If no name is expected, the header is the row with the most words.
    tests: list[NameTest] = [is_expected, lambda cell: cell[:1].isidentifier()]
    for test in tests:
        counts = {(at, s): matches(at, s, test) for at, s in product(filled, _SEPARATORS)}
        if any(counts.values()):
            best = max(counts, key=counts.__getitem__)
            break
    else:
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
    for name, cells in columns:
        check_unicode([name, *cells])
    if len(lengths := {len(cells) for _, cells in columns}) > 1:
        raise InputError(f"the columns have from {min(lengths):,} to {max(lengths):,} values")
    numbers = range(1, max(lengths, default=0) + 1)
    return InputTable([name for name, _ in columns], [cells for _, cells in columns], numbers)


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
    if isinstance(cell, (float, Decimal, np.generic)):
        return None if cell != cell else cell
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def common_type(cells: Collection[Any]) -> Any:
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


def check_unicode(values: Iterable[Any]) -> None:
    """Refuse text that Parquet cannot hold, such as a file's name that Python could not decode."""
    for text in (each for each in values if isinstance(each, str) and not each.isascii()):
        if re.search(r"[\ud800-\udfff]", text):
            raise InputError(f"{quoted(text)} is not valid Unicode: give other text for it")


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
