"""A user's own list of accuracies for the truel or shootout, in order, with its label columns.

Two sets of points count as the same if they hold the same values, whatever file they came from.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.accuracies.cells import Coordinate, coordinates_of, labels_of
from gamesweep.pipeline.plan import Attachment, column
from gamesweep.pipeline.points import PointTable
from gamesweep.pipeline.points.input_table import InputTable, Value
from gamesweep.pipeline.points.text_columns import arrow_type
from gamesweep.solvers.errors import InputError


def attached(saved: Attachment) -> PointTable:
    """Rebuild a user's points from the JSON copy that was saved in a run's folder."""
    return _table(saved, **json.loads(saved.content))


def own_points(
    table: InputTable, dimensions: Collection[int], taken: Collection[str]
) -> dict[int, PointTable]:
    """Group the rows of a user's table of accuracies by how many players each row fills in.

    `dimensions` are the player counts allowed, and `taken` the names that no label column may have.
    """
    columns: list[list[Any]] = coordinates_of(table, min(dimensions), max(dimensions))
    labels = labels_of(table, taken)
    groups: dict[int, list[int]] = {}
    for at, point in enumerate(zip(*columns, strict=True)):
        seats = len(point) - point.count(None)
        if seats < len(point) and (seats not in dimensions or None in point[:seats]):
            raise InputError(
                f"row {table.row_numbers[at]:,}, column x{point.index(None) + 1} is empty: "
                "fill it in, or remove the row"
            )
        groups.setdefault(seats, []).append(at)
    if not groups:
        raise InputError("it has no points: add a row")
    kinds = {name: arrow_type(cells) for name, cells in labels.items()}
    found = {}
    for seats, rows in sorted(groups.items()):
        x = [[cells[at] for at in rows] for cells in columns[:seats]]
        own = {name: [cells[at] for at in rows] for name, cells in labels.items()}
        content = json.dumps({"x": x, "labels": own, "kinds": kinds}, separators=(",", ":"))
        found[seats] = _table(Attachment(content.encode()), x, own, kinds)
    return found


def _table(
    saved: Attachment,
    x: Sequence[Sequence[Coordinate]],
    labels: Mapping[str, Sequence[Value]],
    kinds: Mapping[str, str],
) -> PointTable:
    seats, about = coordinates(len(x)), "A column of your own points"
    fields = [pa.field(name, pa.string()) for name in seats]
    fields += [column(name, pa.type_for_alias(kind), about) for name, kind in kinds.items()]
    cells = [*([str(cell) for cell in seat] for seat in x), *labels.values()]
    return PointTable(pa.table(cells, pa.schema(fields)), tuple(seats), saved)
