"""Keep a table's schema the same in all of its files within one folder.

Other Parquet readers need every file of a table to have the same keys and columns. So in each
folder a table keeps the *shape* (keys and columns) with which it was first written, and later
releases write in that shape. The shape is read from the files themselves.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from gamesweep.pipeline.plan import Partition, Table
from gamesweep.pipeline.store.folder import Folder, is_damage
from gamesweep.pipeline.store.receipts import PartitionStatus
from gamesweep.pipeline.store.widening import wider_type
from gamesweep.solvers.errors import InputError

_HINT = "Choose another --out: folders can be queried as one."


def held_shapes(
    folder: Folder, statuses: Iterable[PartitionStatus], known: Mapping[str, Table]
) -> dict[str, Table]:
    """Read each table's keys and columns from its finished files, even if it is not in `known`."""
    shapes: dict[str, Table] = {}
    for status in statuses:
        entry = status.partition
        for name in (name for name in entry.tables if name not in shapes):
            # Until its run ends, an open table may have files with narrower columns than others.
            groups = [[entry.files(p)[name] for p in parts] for parts in status.by_columns(name)]
            schemas = [schema for files in groups if (schema := _first_schema(folder, files))]
            if schemas:
                columns = schemas[0] if len(schemas) == 1 else union_of(schemas)
                shapes[name] = _shape(known.get(name), name, entry.keys, columns)
    return shapes


def union_of(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Return the union of the schemas.

    A column that is numeric in one and text in another is text.
    """
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in schemas for field in schema):
        earlier = fields.get(field.name, field)
        pair = [pa.schema([earlier]), pa.schema([field])]
        try:
            (fields[field.name],) = pa.unify_schemas(pair, promote_options="permissive")
        except pa.ArrowException:
            kind = wider_type(earlier.type, field.type, floats=True)
            fields[field.name] = field.with_type(pa.string() if kind is None else kind)
    return pa.schema(fields.values())


def _first_schema(folder: Folder, files: Iterable[str]) -> pa.Schema | None:
    """Return the schema of the first of these files that is not damaged."""
    for name in files:
        try:
            with folder.open(name) as file:
                return pq.read_schema(file)
        except (pa.ArrowException, OSError) as error:
            if not is_damage(error):
                raise
    return None


def _shape(
    today: Table | None, name: str, keys: Mapping[str, str | int], columns: pa.Schema
) -> Table:
    today = today or Table(name, "A table of a later release", pa.schema([]), columns)
    fields = {
        key: pa.field(key, pa.string() if isinstance(value, str) else pa.int64())
        for key, value in keys.items()
    }
    fields |= {field.name: field for field in today.keys if field.name in keys}
    computed = tuple(column for column in today.computed if column in columns.names)
    return replace(today, keys=pa.schema(fields.values()), columns=columns, computed=computed)


def check_fit(partition: Partition, table: Table, held: Table, standard: Table) -> list[str]:
    """Raise `InputError` if new result rows do not fit the schema of the existing table `held`.

    Return the columns that must be dropped to make the rows fit. Only columns that a later release
    added to the `standard` table may be dropped, never a user's own.
    """
    for key, value in partition.keys.items():
        if key not in held.keys.names and table.added_keys.get(key) != value:
            raise InputError(f"The folder's table {table.name} has no key {key}. {_HINT}")
    if unknown := set(held.keys.names) - set(partition.keys):
        raise InputError(f"This gamesweep does not know the key {unknown.pop()}. Upgrade it.")
    if table.open:
        return []
    types = dict(zip(held.columns.names, held.columns.types, strict=True))
    dropped = [name for name in standard.columns.names if name not in types]
    for field in table.columns:
        if field.name not in dropped and types.get(field.name) != field.type:
            raise InputError(
                f"The folder's table {table.name} has no {field.type} column {field.name}, and "
                f"all its files must have the same columns. {_HINT}"
            )
    return dropped
