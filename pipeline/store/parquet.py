"""How a table's rows become the bytes of a Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.plan import Table

ROW_GROUP = 1 << 19
"""Rows are sorted, so a filter skips most groups; larger ones would compress no better."""


def write_parquet(table: Table, rows: pa.Table, sink: str | pa.NativeFile) -> None:
    """Write rows, to a path or a stream, with the settings of every published file."""
    pq.write_table(
        _conform(table, rows),
        sink,
        row_group_size=ROW_GROUP,
        compression="zstd",
        use_dictionary=[name for name in table.columns.names if name not in table.computed],
        use_byte_stream_split=list(table.computed),
    )


def encode(table: Table, rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    write_parquet(table, rows, sink)
    return sink.getvalue()


def _conform(table: Table, rows: pa.Table) -> pa.Table:
    """Give every file of a table the one schema, descriptions included."""
    if sorted(rows.column_names) != sorted(table.columns.names):
        raise ValueError(f"{table.name} has {table.columns.names}, not {rows.column_names}")
    return pa.Table.from_arrays([rows[name] for name in table.columns.names], schema=table.columns)
