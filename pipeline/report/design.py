"""What a table's rows stand for: which columns were swept, how, and how much each row counts.

In a *refined* run, which adds points near the borders between outcomes, each point counts by its
weight. A shootout is *unsettled* if floating-point rounding decided a near tie in it.
"""

import re
from collections.abc import Mapping

import pyarrow as pa

from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, Keys
from gamesweep.pipeline.points import refinement
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.reader import records_of
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.units import count

WEIGHTED = "Each refined point counts by its weight, the share of the space that it stands for."


def is_refined(source: Source, table: str) -> bool:
    """Return whether a table has the columns `weight` and `depth` of an adaptively refined grid.

    A user's own columns of these names do not count. Both are null in the table's partitions that
    were swept without refinement.
    """
    return refinement.is_refined(source.results.describe(table))


def weights(source: Source, table: str) -> list[str]:
    """Return the columns that refinement added to a table, which a query must keep for a map."""
    return ["weight", "depth"] * is_refined(source, table)


def weight_sql(source: Source, table: str) -> str:
    """Return SQL for a row's weight: the share of an adaptively refined grid that it stands for."""
    return "coalesce(weight, 1)" if is_refined(source, table) else "1"


def share_sql(counted: str, among: str, weight: str) -> str:
    """Return SQL for the weighted share of rows that meet `counted`, of those that meet `among`."""
    total = f"sum({weight})"
    return f"coalesce({total} FILTER ({among} AND {counted}), 0) / {total} FILTER ({among})"


def unsettled_sql(source: Source, table: str) -> str:
    """Return SQL for whether floating-point rounding decided a near tie in a row's shootout."""
    if table not in ("shootout", "shootout_points", "shootout_seats"):
        return "false"
    points = source.results.describe("shootout_points")
    if not any(field.name == "settled" and field.type == pa.bool_() for field in points.columns):
        return "false"
    if table != "shootout_seats":
        return "settled IS FALSE"
    point = ", ".join(map(identifier, [*points.keys.names, "point"]))
    return f"({point}) IN (SELECT {point} FROM shootout_points WHERE settled IS FALSE)"


def unsettled_notes(unsettled: int, noun: str = "point") -> list[str]:
    """Return a note that rounding decided a near tie in this many shootouts, or [] for none."""
    sentence = f"At {count(unsettled, noun)}, rounding decided a near tie (settled is false)."
    return [sentence] if unsettled else []


def parameters(source: Source, table: str) -> list[str]:
    """Return a table's swept columns: a function's parameters, or a built-in game's accuracies."""
    described = source.results.describe(table)
    if not described.open:
        return [name for name in described.columns.names if re.fullmatch(r"x\d+", name)]
    added = [POINT_NUMBER_COLUMN, *weights(source, table)]
    return [name for name in widening.parameters(described.columns) if name not in added]


def is_irregular(source: Source, table: str, keys: Keys) -> bool:
    """Return whether some partition with these keys was swept on a sample or a table of points."""
    described = source.results.describe(table)
    stored = "shootout_points" if table == "shootout" else table
    return any(
        _has_own_points(entry.settings)
        for record in records_of(source.results)
        for entry in record.partitions.values()
        if stored in entry.tables and keys.items() <= {**described.added_keys, **entry.keys}.items()
    )


def is_scattered(values: int, rows: int) -> bool:
    """Return whether a column of an irregular design has too many values for a grid's axis."""
    return values > max(1, min(rows / 2, max(12, 2 * rows**0.5)))


def _has_own_points(settings: object) -> bool:
    """Search recorded settings, which nest if a run has grown or has several sections."""
    if isinstance(settings, Mapping):
        has_points = any(settings.get(key) is not None for key in ("sample", "points"))
        return has_points or _has_own_points(list(settings.values()))
    return isinstance(settings, list) and any(map(_has_own_points, settings))
