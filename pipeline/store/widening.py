"""Infer the column types of a table from the values that a user's function returns.

A column takes the narrowest type that holds all of its values without loss:

    null -> boolean -> whole number -> float        and likewise for the items of a list

Any other mix, such as numbers and text, is refused with an example of each.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, Table, column
from gamesweep.solvers.numbers import quoted

ERROR = column("error", pa.string(), "The exception that the function raised, if any")
"""The column that holds a function's exception under `errors="record"`. It always comes last."""

_NUMBERS = [pa.bool_(), pa.int64(), pa.float64()]
_RETURNED = b"Returned by the function"
_BEYOND_FLOATS = b"beyond_floats"
"""The metadata key that marks a column with integers too large for a float to hold exactly."""
_EXACT_IN_A_FLOAT = 2**53


class TypeConflictError(Exception):
    """No type holds the values of a column. Its argument is the column's name."""


def returned_field(name: str, values: pa.Array) -> pa.Field:
    """Return the Arrow field for a column of values that a user's function has returned."""
    metadata = {b"description": _RETURNED}
    items = values
    while pa.types.is_list(items.type):
        items = items.flatten()
    if items.type == pa.int64() and items.null_count < len(items):
        least, most = pc.min_max(items).as_py().values()
        if max(-least, most) > _EXACT_IN_A_FLOAT:
            metadata[_BEYOND_FLOATS] = b""
    return pa.field(name, values.type, metadata=metadata)


def widen(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Return one Arrow schema that can hold rows of all `schemas`, or raise `TypeConflictError`."""
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in schemas for field in schema):
        earlier = fields.setdefault(field.name.lower(), field)  # SQL ignores a name's case.
        metadata = (earlier.metadata or {}) | (field.metadata or {})
        kind = wider_type(earlier.type, field.type, floats=_BEYOND_FLOATS not in metadata)
        if kind is None or earlier.name != field.name:
            raise TypeConflictError(field.name)
        fields[field.name.lower()] = pa.field(field.name, kind, metadata=metadata)
    return pa.schema(sorted(fields.values(), key=lambda field: field.name == ERROR.name))


def with_columns(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """Return the rows with exactly a schema's columns, with nulls in those that they lack."""
    columns = [
        rows[field.name] if field.name in rows.column_names else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.Table.from_arrays(columns, schema.names)


def cast(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    return with_columns(rows, schema).cast(schema)


def concatenate(tables: Sequence[pa.Table]) -> pa.Table:
    """Concatenate a function's result tables, widening the column types as needed.

    If the types conflict, raise a `ResultError` that shows a point of each type.
    """
    try:
        schema = widen(table.schema for table in tables)
    except TypeConflictError as conflict:
        raise explain_conflict(tables, *conflict.args) from None
    return pa.concat_tables(cast(table, schema) for table in tables)


def as_written(table: Table, rows: pa.Table) -> Table:
    """Return a function's table description with the schema of `rows` and its Parquet encodings."""
    head = rows.slice(0, 1024)
    floats = (field.name for field in rows.schema if field.type == pa.float64())
    computed = tuple(name for name in floats if 2 * len(head[name].unique()) > len(head))
    return replace(table, columns=rows.schema, computed=computed)


def describe_point(rows: pa.Table, row: int) -> str:
    """Return the parameters of one row as text, such as `a=0.2, kind='duel'`."""
    names = [name for name in parameters(rows.schema) if name != POINT_NUMBER_COLUMN]
    return ", ".join(f"{name}={rows[name][row].as_py()!r}" for name in names)


def is_returned(field: pa.Field) -> bool:
    return (field.metadata or {}).get(b"description") == _RETURNED


def is_error(field: pa.Field) -> bool:
    """Tell the column of recorded failures from a result that the user has called `error`."""
    return field.equals(ERROR, check_metadata=True)


def parameters(schema: pa.Schema) -> list[str]:
    """Return the columns of a function's table that the function did not return or raise."""
    return [field.name for field in schema if not (is_returned(field) or is_error(field))]


def wider_type(first: pa.DataType, second: pa.DataType, floats: bool) -> pa.DataType | None:
    """Return an Arrow type that holds both types, or None. `floats` lets integers become floats."""
    if pa.null() in (first, second):
        return second if first == pa.null() else first
    if pa.types.is_list(first) and pa.types.is_list(second):
        item = wider_type(first.value_type, second.value_type, floats)
        return None if item is None else pa.list_(item)
    if first in _NUMBERS and second in _NUMBERS:
        kind = max(first, second, key=_NUMBERS.index)
        return kind if floats or kind != pa.float64() else None
    return first if first == second else None


def explain_conflict(tables: Sequence[pa.Table], name: str) -> ResultError:
    """Return an error that shows two results whose types cannot share the column `name`."""
    examples: dict[bytes, pa.Table] = {}
    for table in tables:
        for field in (field for field in table.schema if field.name.lower() == name.lower()):
            row = table.slice(_example_row(table, field), 1)
            row = row.select([*parameters(row.schema), field.name])
            for earlier in examples.values():
                try:
                    widen([earlier.schema, row.schema])
                except TypeConflictError:
                    return ResultError(
                        f"The function's results cannot share the column {name} without loss. "
                        f"It returned\n  {_example(earlier, name)}\n  {_example(row, name)}\n"
                        "Return one name and type for it, with None where there is no value."
                    )
            examples[row.schema.serialize().to_pybytes()] = row
    raise AssertionError(f"The types of {name} do not conflict.")


def _example_row(table: pa.Table, field: pa.Field) -> int:
    """Return the first row whose value shows why the column has its type."""

    def tells(value: object) -> bool:
        if isinstance(value, list):
            return any(map(tells, value))
        if isinstance(value, int) and _BEYOND_FLOATS in field.metadata:
            return abs(value) > _EXACT_IN_A_FLOAT
        return value is not None

    values = table[field.name]
    first_valid = max(0, pc.index(values.is_valid(), True).as_py())
    return next((row for row, value in enumerate(values) if tells(value.as_py())), first_valid)


def _example(row: pa.Table, name: str) -> str:
    (spelled,) = (each for each in row.column_names if each.lower() == name.lower())
    return f"{spelled} = {quoted(row[spelled][0].as_py())} at {describe_point(row, 0)}"
