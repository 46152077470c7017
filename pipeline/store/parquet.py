"""Encode a table's rows as a Parquet file."""

import base64

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gamesweep.pipeline.plan import Table

ROW_GROUP = 1 << 19
"""Rows per row group. Filters skip most groups of sorted rows; larger ones compress no better."""


def write_parquet(table: Table, rows: pa.Table, sink: str | pa.NativeFile) -> None:
    """Write rows, to a path or a stream, with the settings of every published file.

    Text may come as dictionary arrays, which are far quicker to write. The schema that is stored
    is the table's own, descriptions included, so readers see plain strings either way.
    """
    rows = _conform(table, rows)
    with pq.ParquetWriter(
        sink,
        rows.schema,
        compression="zstd",
        use_dictionary=[name for name in table.columns.names if name not in table.computed],
        use_byte_stream_split=list(table.computed),
        write_statistics=_with_statistics(rows) if table.open else True,
        write_batch_size=8192,
        store_schema=False,
    ) as writer:
        writer.write_table(rows, ROW_GROUP)
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(table.columns.serialize())})


def encode(table: Table, rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    write_parquet(table, rows, sink)
    return sink.getvalue()


def _with_statistics(rows: pa.Table) -> list[str]:
    """Name the columns without NaN. Statistics leave NaN out, and readers skip rows by them."""
    floats = (field.name for field in rows.schema if field.type == pa.float64())
    with_nan = {name for name in floats if pc.any(pc.is_nan(rows[name])).as_py()}
    return [name for name in rows.column_names if name not in with_nan]


def _conform(table: Table, rows: pa.Table) -> pa.Table:
    """Order and cast the columns to match the table's schema, but keep dictionary arrays."""
    if sorted(rows.column_names) != sorted(table.columns.names):
        raise ValueError(f"{table.name} has {table.columns.names}, not {rows.column_names}")
    fields = [
        field.with_type(given) if _is_dictionary_of(field.type, given) else field
        for field in table.columns
        for given in [rows[field.name].type]
    ]
    return pa.Table.from_arrays([rows[field.name] for field in fields], schema=pa.schema(fields))


def _is_dictionary_of(kind: pa.DataType, given: pa.DataType) -> bool:
    return pa.types.is_dictionary(given) and given.value_type == kind
