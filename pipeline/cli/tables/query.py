"""`gamesweep query`: run SQL on a sweep's tables, or list their columns."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.files import destination
from gamesweep.pipeline.cli.options import Others, Out, Verbose
from gamesweep.pipeline.cli.tables.answers import Format, write_answer, write_listing
from gamesweep.pipeline.store.reader import run_user_query
from gamesweep.solvers.errors import InputError


def query(
    out: Out,
    sql: Annotated[
        str | None,
        Argument(help="A query in DuckDB's SQL. Without one, the tables and columns are listed."),
    ] = None,
    format: Annotated[
        Format | None,
        Option(case_sensitive=False, help="Default: from the extension of --to, or else table."),
    ] = None,
    to: Annotated[
        Path | None, Option(metavar="FILE", help="Write the answer to this file.")
    ] = None,
    others: Others = None,
    verbose: Verbose = False,
    raw: Annotated[
        bool,
        Option("--raw", help="In CSV, put no apostrophe before text that looks like a formula."),
    ] = False,
) -> None:
    """Query a run's tables in SQL, or list their columns."""
    results = open_results([out, *others] if others else out)
    format = format or Format.of_file(to)
    if to is None and format in (Format.PARQUET, Format.XLSX):
        raise InputError(f"--format {format} cannot be printed. Name a file with --to.")
    with destination(results, to) as sink:
        if sql is None:
            return write_listing(results, format, sink)
        with run_user_query(results, sql) as answer:
            write_answer(answer, format, sink, raw)
