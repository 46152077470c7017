"""The view `shootout`: a row for each point, with the seats' columns side by side.

The view is a query over the two stored tables, so every folder has it, whichever release wrote it.
Its columns follow from theirs: a column `fire` of `shootout_seats` becomes `fire1`, `fire2`, ...
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from gamesweep.pipeline.plan import Keys, Table, View, column
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.sweeps.shootout.tables import ACCURACIES, POINTS, SEATS

NAME = "shootout"


def views(tables: Mapping[str, Table], partitions: Sequence[Keys]) -> list[View]:
    """Define the view for the most players in the run, if the run has shootout tables."""
    if POINTS.name not in tables or SEATS.name not in tables:
        return []
    players = max(int(keys["players"]) for keys in partitions)
    return [_view(tables[POINTS.name], tables[SEATS.name], players)]


def view_of_part(rows: Mapping[str, pa.Table], keys: Keys) -> pa.Table:
    """Return the view of one batch's rows of both tables, by `point`, with `keys` as columns."""
    import duckdb

    points, seats = (
        replace(table, keys=pa.schema([]), columns=rows[table.name].schema)
        for table in (POINTS, SEATS)
    )
    view = _view(points, seats, int(keys["players"]))
    constants = "".join(f"?::{_sql_type(keys[key])} AS {identifier(key)}, " for key in keys)
    with duckdb.connect(config={"threads": 1}) as connection:
        for table in points, seats:
            connection.register(table.name, rows[table.name])
        query = f"SELECT {constants}* FROM ({view.sql}) ORDER BY point"
        return connection.sql(query, params=list(keys.values())).to_arrow_table()


def _view(points: Table, seats: Table, players: int) -> View:
    not_by_seat = {"seat", "accuracy", *points.columns.names}
    by_seat = [
        (field, seat)
        for seat in range(1, players + 1)
        for field in seats.columns
        if field.name not in not_by_seat
    ]
    seat_columns = [_seat_column(field, seat) for field, seat in by_seat]

    # A user's label such as `win1` must not hide the result of that name.
    taken = {field.name for field in seat_columns}
    point_columns = {
        field.name: field.with_name(f"label_{field.name}") if field.name.lower() in taken else field
        for field in points.columns
        if field.name not in ACCURACIES[players:]
    }

    selected = [f"p.{identifier(key)}" for key in points.keys.names]
    selected += [
        f"p.{identifier(name)} AS {identifier(field.name)}" for name, field in point_columns.items()
    ]
    selected += [
        f"any_value(s.{identifier(field.name)}) FILTER (s.seat = {seat}) "
        f"AS {identifier(f'{field.name}{seat}')}"
        for field, seat in by_seat
    ]
    # Joining before grouping lets a condition on the accuracies drop points before any is held.
    joined_on = ", ".join(map(identifier, [*points.keys.names, "point"]))
    sql = (
        f"SELECT {', '.join(selected)} "
        f"FROM {points.name} p JOIN {seats.name} s USING ({joined_on}) GROUP BY ALL"
    )
    columns = pa.schema([*point_columns.values(), *seat_columns])
    description = "A row for each point, with the seats side by side"
    return View(Table(NAME, description, points.keys, columns), sql, (points.name, seats.name))


def _seat_column(field: pa.Field, seat: int) -> pa.Field:
    description = f"The {field.name} of seat {seat}, as in {SEATS.name}"
    return column(f"{field.name}{seat}", field.type, description)


def _sql_type(value: str | int) -> str:
    return "VARCHAR" if isinstance(value, str) else "INTEGER"
