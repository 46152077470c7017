"""What a run's record and schemas say about its design: which columns were swept, and how."""

import re
from collections.abc import Mapping

from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, Keys
from gamesweep.pipeline.points import refinement
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.reader import records_of


def parameters(source: Source, table: str) -> list[str]:
    """Return a table's swept columns: a function's parameters, or a built-in game's accuracies."""
    described = source.results.describe(table)
    if not described.open:
        return [name for name in described.columns.names if re.fullmatch(r"x\d+", name)]
    added = [POINT_NUMBER_COLUMN, *["weight", "depth"] * refinement.is_refined(described)]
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
