"""Find the columns that vary but are not on a plot's axes, from a sample of the rows.

Columns are tried in the table's order, and one is named only if those before it do not account for
it. So the answer is what was swept, such as `firing` and `x1`, and not all that follows from it.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from gamesweep.pipeline.report.plot.expressions import identifier
from gamesweep.pipeline.report.plot.selection import Selection, Survey
from gamesweep.pipeline.report.source import Rows, Source, equal

SAMPLE = 20_000
FEWEST_NEIGHBOURS = 60
"""The fewest points per panel or line at which comparing nearest neighbours is meaningful."""


def at_points(
    source: Source, selection: Selection, points: Sequence[str], cells: Sequence[str], rows: Rows
) -> list[str]:
    """Return the table's columns that differ among rows drawn at the same position of a plot.

    Only a sample from the ten positions or bins with the most rows is examined.
    """
    names = [one.name for one in selection.coordinates]
    fullest = rows.keep(np.argsort(-rows["rows"], kind="stable")[:10])
    places = zip(*(fullest[name].tolist() for name in names), strict=True)
    within = " OR ".join(equal(**dict(zip(cells, place, strict=True))) for place in places)
    sample = _sample(source, selection, points, within)
    known = [sample[name] for name in [*selection.keys, *names]]
    groups, found = _groups(*known), []
    for at, column in enumerate(selection.table.columns):
        if (finer := _groups(groups, sample[f"column{at}"])).max() > groups.max():
            groups = finer
            found.append(column)
    return found


def between_neighbours(source: Source, selection: Selection, survey: Survey) -> list[str]:
    """Return the float columns that vary independently of a plot's axes.

    In such a column, neighbouring points differ about as much as any two points do.
    """
    names = [one.name for one in selection.coordinates]
    thin = f"hash({', '.join(names)}) % {max(1, min(survey.points, survey.rows) // SAMPLE)} = 0"
    sample = _sample(source, selection, names, thin)
    parts = _groups(np.zeros(len(sample)), *(sample[key] for key in selection.keys))
    _, first = np.unique(_groups(parts, *(sample[name] for name in names)), return_index=True)
    if len(first) < FEWEST_NEIGHBOURS * (parts.max(initial=0) + 1):
        return []
    sample = sample.keep(first)
    known, found = [10.0 * parts[first], *(_ranks(sample[name]) for name in names)], []
    nearest = _nearest(known)
    # Two random ranks in [0, 1] differ by 1/3 on average. Neighbours' ranks in a column that
    # depends on the axes differ by far less, the more so in a dense sample.
    far = 0.22 if len(first) < 500 * (parts.max() + 1) else 0.14
    drawn = selection.table.named_in(" ".join(value.text for value in selection.values))
    for at, column in enumerate(selection.table.columns):
        if sample[f"column{at}"].dtype.kind == "f" and column not in drawn:
            ranks = _ranks(sample[f"column{at}"])
            if np.abs(ranks - ranks[nearest]).mean() > far:
                known.append(ranks)
                found.append(column)
                nearest = _nearest(known)
    return found


def _sample(source: Source, selection: Selection, places: Sequence[str], within: str) -> Rows:
    columns = {f"column{at}": identifier(name) for at, name in enumerate(selection.table.columns)}
    rows = selection.sql(*(f"{column} AS {name}" for name, column in columns.items()))
    named = [f"{sql} AS {one.name}" for sql, one in zip(places, selection.coordinates, strict=True)]
    return source.rows(
        f"SELECT {', '.join([*selection.keys, *named, *columns])} FROM {rows} AND ({within})\n"
        f"ORDER BY hash({', '.join(columns)}) LIMIT {SAMPLE}"
    )


def _codes(values: np.ndarray) -> np.ndarray:
    sortable = np.array(list(map(str, values))) if values.dtype == object else values
    return np.unique(sortable, return_inverse=True)[1]


def _groups(*columns: np.ndarray) -> np.ndarray:
    """Return a number for each row. Rows that agree in all these columns get the same one."""
    groups = _codes(columns[0])
    for column in columns[1:]:
        groups = _codes(groups * len(column) + _codes(column))
    return groups


def _ranks(values: np.ndarray) -> np.ndarray:
    codes = _codes(values)
    counts = np.bincount(codes)
    return (np.cumsum(counts) - counts / 2)[codes] / len(values)


def _nearest(columns: Sequence[np.ndarray]) -> np.ndarray:
    points = np.column_stack(columns)
    return KDTree(points).query(points, k=2)[1][:, 1]
