"""Find the columns that vary among a plot's rows, but are on none of its axes."""

from collections.abc import Mapping, Sequence

import numpy as np

from gamesweep.pipeline.report.design import is_scattered
from gamesweep.pipeline.report.plot.selection import Selection
from gamesweep.pipeline.report.source import Rows, equal
from gamesweep.pipeline.store.sql import identifier

SAMPLE = 20_000


def at_points(
    selection: Selection, points: Sequence[str], marks: Mapping[str, str], rows: Rows
) -> list[str]:
    """Return the columns that differ among rows at the same position, in the ten fullest cells.

    `points` is the SQL for a row's place, and `marks` that for the columns x and y of `rows`.

    A column is named only if those before it in the table do not account for it. So the answer is
    what was swept, such as `firing` and `x1`, and not all that follows from it.
    """
    fullest = rows.keep(np.argsort(-rows["rows"], kind="stable")[:10])
    places = zip(*(fullest[name].tolist() for name in marks), strict=True)
    within = " OR ".join(equal(**dict(zip(marks.values(), at, strict=True))) for at in places)
    columns = selection.table.columns
    names = [f"column{at}" for at in range(len(columns))]
    hashes = [f"hash({identifier(c)}) AS {name}" for c, name in zip(columns, names, strict=True)]
    sample = selection.source.rows(
        f"SELECT hash({', '.join([*selection.keys, *points])}) AS place, {', '.join(names)} "
        f"FROM {selection.sql(*hashes)} AND ({within}) "
        f"ORDER BY hash({', '.join(names)}) LIMIT {SAMPLE}"
    )
    return [columns[names.index(name)] for name in sample.telling_apart("place", names)]


def between_neighbours(selection: Selection) -> list[str]:
    """Return the parameters of a sample, or of a table of points, that the plot leaves free."""
    table, shown = selection.table, [one.expression for one in selection.axes]
    if not table.is_irregular:
        return []
    keys = (selection.panels | selection.by).values()
    named = {one.text.strip().lower() for one in [*shown, *keys]}
    rest = [name for name in table.parameters if name.lower() not in named]
    columns = [f"{identifier(name)} AS column{at}" for at, name in enumerate(rest)]
    counts = [f"approx_count_distinct(column{at})" for at in range(len(rest))]
    (facts,) = selection.source.records(
        f"SELECT [{', '.join(counts)}]::BIGINT[] AS counts, count(*) AS rows "
        f"FROM {selection.sql(*columns)}"
    )
    pairs = zip(rest, facts["counts"], strict=True)
    free = [name for name, values in pairs if is_scattered(values, facts["rows"])]
    # A computed axis, such as the least of the accuracies, accounts for one parameter.
    computed = [one for one in shown if one.text.strip() not in table.parameters]
    return free if len(free) > len(computed) else []
