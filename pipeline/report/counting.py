"""Write SQL and captions for the share of a sweep's points that meet a condition.

In a *refined* run, which adds points near the borders between outcomes, each point counts by its
weight. A shootout is *unsettled* if floating-point rounding decided a near tie in it.
"""

import pyarrow as pa

from gamesweep.pipeline.points import refinement
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.units import count

WEIGHTED = "Each refined point counts by its weight, the share of the space that it stands for."


def is_refined(source: Source, table: str) -> bool:
    """Return whether a table has the columns `weight` and `depth` of an adaptively refined grid.

    A user's own columns of these names do not count. Both are null in the table's partitions that
    were swept without refinement.
    """
    return refinement.is_refined(source.results.describe(table))


def weight_sql(source: Source, table: str) -> str:
    """Return SQL for a row's weight: the share of an adaptively refined grid that it stands for."""
    return "coalesce(weight, 1)" if is_refined(source, table) else "1"


def share_sql(counted: str, among: str, weight: str) -> str:
    """Return SQL for the weighted share of rows that meet `counted`, of those that meet `among`."""
    total = "count(*)" if weight == "1" else f"sum({weight})"
    if among == "true":
        return f"coalesce({total} FILTER ({counted}), 0) / {total}"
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
