"""Write a query's result in batches, so that it may be larger than memory."""

from __future__ import annotations

import contextlib
import csv
import decimal
import enum
import itertools
import json
import math
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

from gamesweep.pipeline import units
from gamesweep.pipeline.cli.printing import print_table
from gamesweep.pipeline.cli.tables import formats
from gamesweep.pipeline.store.reader import Reader
from gamesweep.pipeline.store.sql import identifier
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Answer

SCREEN_ROWS = 1000
_BATCH = 10_000
_AS_TEXT = r"DATE|TIME\w*( WITH TIME ZONE)?|INTERVAL|BLOB|BIT|BIGNUM|VARINT|UHUGEINT|VARIANT"
"""DuckDB's types that reach Python garbled, or not at all."""
_NUMERIC = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|decimal")
_NESTED = ("list", "array", "struct", "tuple", "map")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=@]|\s*[-+](?![\d.,]*\Z)")
"""Matches the start of text that a spreadsheet would run as a formula, but not a list: -3,5,8."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    LATEX = "latex"

    @classmethod
    def of_file(cls, path: Path | None) -> Format:
        ending = path.suffix[1:].lower() if path else ""
        ending = {"": "table", "txt": "table", "md": "markdown", "tex": "latex"}.get(ending, ending)
        if ending not in list(cls):
            raise InputError(
                f"--to {path} has no known format. End it in .csv, .json, .parquet, .xlsx, .md, "
                ".tex or .txt, or add --format."
            )
        return cls(ending)


def write_answer(answer: Answer, format: Format, sink: TextIO, raw: bool = False) -> None:
    """Write a query's result to `sink` in the given format.

    With `raw`, text that looks like a spreadsheet formula goes into a CSV unchanged.
    """
    documents = {
        Format.XLSX: formats.write_xlsx,
        Format.MARKDOWN: formats.write_markdown,
        Format.LATEX: formats.write_latex,
    }
    match format:
        case Format.TABLE:
            _write_table(answer, sink)
        case Format.CSV:
            _write_csv(answer, sink, raw)
        case Format.JSON:
            _write_json(answer, sink)
        case Format.PARQUET:
            _write_parquet(answer, sink)
        case _:
            numeric = [bool(_NUMERIC.fullmatch(type.id)) for type in answer.types]
            documents[format](answer.columns, numeric, _rows(answer), sink)


def write_listing(results: Reader, format: Format, sink: TextIO) -> None:
    """List the run's tables, with the type and description of each column."""
    import duckdb
    import pyarrow as pa

    tables = {name: results.describe(name) for name in [*results.tables, *results.views]}
    columns = [
        {
            "table": name,
            "column": field.name,
            "type": str(field.type),
            "description": (field.metadata or {}).get(b"description", b"").decode(),
        }
        for name, table in tables.items()
        for field in (*table.keys, *table.columns)
    ]
    if format is not Format.TABLE:
        return write_answer(duckdb.from_arrow(pa.Table.from_pylist(columns)), format, sink)
    sizes = {name: units.count(rows, "row") for name, rows in results.row_counts.items()}
    for name, table in tables.items():
        print(f"{name} ({sizes.get(name, 'a view')}): {table.description}", file=sink)
        own = (list(column.values())[1:] for column in columns if column["table"] == name)
        print_table(None, own, sink, indent=2, align="<")
        print(file=sink)


def _retyped(answer: Answer, old: str, new: str) -> Answer:
    """Cast the types that match the pattern `old` to `new`, also inside lists, structs and maps."""
    pattern = re.compile(rf"""("[^"]*"|'[^']*')|\b({old})(?=[,)\[]|$)""")
    columns = []
    for at, (name, type) in enumerate(zip(answer.columns, answer.types, strict=True), 1):
        wanted = pattern.sub(lambda found: found[1] or new, str(type))
        cast = "" if wanted == str(type) else f"::{wanted}"
        columns.append(f"#{at}{cast} as {identifier(name)}")
    return answer.project(", ".join(columns)) if "::" in "".join(columns) else answer


def _rows(answer: Answer, keep_nested: bool = False) -> Iterator[tuple[Any, ...]]:
    """Yield the rows as Python values. Lists, structs and maps become JSON text unless kept."""
    nested = [at for at, type in enumerate(answer.types) if type.id in _NESTED and not keep_nested]
    for batch in _retyped(answer, _AS_TEXT, "VARCHAR").to_arrow_reader(_BATCH):
        try:
            columns = [column.to_pylist() for column in batch.columns]
        except (OverflowError, ValueError) as error:
            raise InputError(f"The answer cannot be shown: {error}. Cast it to varchar.") from None
        for at in nested:
            columns[at] = [None if value is None else _as_json(value) for value in columns[at]]
        yield from zip(*columns, strict=True)


def _as_json(value: object) -> str:
    return json.dumps(_plain(value), default=str, ensure_ascii=False)


def _write_table(answer: Answer, sink: TextIO) -> None:
    remaining = _rows(answer)
    rows = list(itertools.islice(remaining, SCREEN_ROWS if sink is sys.stdout else None))
    align = "".join(">" if _NUMERIC.fullmatch(type.id) else "<" for type in answer.types)
    print_table(answer.columns, [list(map(_cell, row)) for row in rows], sink, align=align)
    if next(remaining, None):
        note = f"Only the first {SCREEN_ROWS:,} rows are shown. --format csv gives them all."
        print(note, file=sys.stderr)


def _cell(value: object) -> str:
    """Format a value for a terminal, escaping any control characters in it."""
    text = "NULL" if value is None else formats.spelt(value)
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _write_csv(answer: Answer, sink: TextIO, raw: bool) -> None:
    formulas: list[str] = []

    def as_text(value: str) -> str:
        if raw or not _FORMULA.match(value):
            return value
        formulas[1:] = [value]
        return f"'{value}"

    # The csv module quotes a lone carriage return only if that is part of its line ending.
    lines = SimpleNamespace(write=lambda line: sink.write(line.removesuffix("\r\n") + "\n"))
    writer = csv.writer(lines, lineterminator="\r\n")
    for row in itertools.chain([answer.columns], _rows(answer)):
        writer.writerow([as_text(value) if type(value) is str else value for value in row])
    if formulas:
        warnings.warn(
            f"Text that a spreadsheet would run as a formula, such as {quoted(formulas[0])}, is "
            "written with an apostrophe before it. Add --raw to write it unchanged.",
            stacklevel=1,
        )


def _write_json(answer: Answer, sink: TextIO) -> None:
    names: list[str] = []
    for name in answer.columns:  # a join may repeat a name, and an object cannot
        while name in names:
            name += "_1"
        names.append(name)
    sink.write("[")
    for index, row in enumerate(_rows(answer, keep_nested=True)):
        sink.write(",\n " if index else "")
        sink.write(json.dumps(dict(zip(names, map(_plain, row), strict=True)), default=str))
    sink.write("]\n")


def _plain(value: Any) -> Any:
    """Convert a value for JSON: NaN and infinity to None, and decimals to ints or floats."""
    if isinstance(value, decimal.Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, list | tuple):  # A map is a list of (key, value) tuples.
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value


def _write_parquet(answer: Answer, sink: TextIO) -> None:
    """Write a query's result as Parquet, with 128-bit integers as int64 or, if need be, decimals.

    Sums of integers have that type, and DuckDB would write them as doubles.
    """
    import duckdb

    def write(integers: str) -> None:
        exact = _retyped(answer, "U?HUGEINT", integers)
        exact.write_parquet(sink.name, compression="zstd", use_tmp_file=False)

    if sink.seekable():  # A pipe cannot be rewound for a second attempt.
        with contextlib.suppress(duckdb.ConversionException):
            return write("BIGINT")
    write("DECIMAL(38, 0)")
