"""Describe the table of a user's function, whose columns are known only from the run."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN
from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.explorer import Column, Part, Space
from gamesweep.pipeline.report.slices import Axis, Points
from gamesweep.pipeline.report.source import Rows, Source
from gamesweep.pipeline.report.words import labels, listing, number, shortened
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.store.widening import ERROR
from gamesweep.pipeline.units import count

NAME = "results"
_REPEATS = ("repeat", "seed")
_MOST_VALUES = 3_000_000
"""The most results, as rows times columns, that the explorer holds."""
_SAMPLE = 20_000
_POINT = "_point"
_USUAL = re.compile(r"(payoff|opening|opening_state|opening_chance)\d+")


def headlines(source: Source) -> list[str]:
    points, returned = _points(source), _returned(source)
    (facts,) = source.records(f"SELECT count({_failure(source)}) AS failed FROM {NAME}")
    failed = f"Of those rows, {facts['failed']:,} failed" if facts["failed"] else "None failed"
    columns = f", with the results {shortened(listing(returned), 600)}" if returned else ""
    refined = "The run is refined: it has further points near the borders that it followed."
    return [
        f"The run has {count(points.rows, 'row')}{columns}. {failed}.",
        *map(_swept, points.axes.values()),
        *[refined] * points.is_refined,
    ]


def space(source: Source) -> Space:
    points, returned = _points(source), _returned(source)
    # Text that differs at nearly every point of a user's table is a label, and not an axis.
    tags = [axis.name for axis in points.axes.values() if axis.is_scattered and not axis.ends]
    axes = [name for name in points.axes if name not in [*_REPEATS, *tags]] or list(points.axes)
    sample = _sample(source, list(points.axes), returned)
    row_keys = _row_keys(sample, returned)
    is_crowded = _count(sample, [_POINT, *row_keys]) < len(sample)
    repeats = [axis.variety for name, axis in points.axes.items() if name not in [*axes, *tags]]
    is_averaged, size = is_crowded or math.prod(repeats) > 1, points.rows
    # The first result is shown first. It should vary, and of a game's, the user's measures lead.
    names = sorted(returned, key=lambda name: _is_game(returned) and bool(_USUAL.fullmatch(name)))
    names.sort(
        key=lambda name: _is_game(returned) and name in ("status", "regret", "several", "steps")
    )
    names.sort(key=lambda name: _count(sample, [*row_keys, name]) == _count(sample, row_keys))
    kinds = {name: returned[name] for name in names if name not in row_keys}
    kinds |= {name: pa.string() for name in tags if name not in axes}
    results = [_result(name, kind, is_averaged) for name, kind in kinds.items()]
    if is_averaged:
        results.append(Column("_rows", "rows averaged", f"count(*) - count({_failure(source)})"))
        place = ", ".join(map(identifier, axes + row_keys))
        (size,) = source.rows(f"SELECT approx_count_distinct(hash({place})) AS n FROM {NAME}")["n"]
    (first,) = source.records(f"FROM {NAME} LIMIT 1")
    note = "A mean passes over values that are missing or not finite."
    return Space(
        title="The results, point by point",
        table=NAME,
        axes=[Column(name) for name in axes],
        row_keys=[Column(name) for name in row_keys],
        results=results,
        parts=[Part({}, int(size))],
        most_rows=min(10**6, _MOST_VALUES // (len(results) + 1)),
        is_averaged=is_averaged,
        failure=_failure(source),
        start={name: first[name] for name in row_keys if isinstance(first[name], str)},
        notes=[note] * is_averaged,
    )


def _points(source: Source) -> Points:
    return Points(source, NAME, {}, design.parameters(source, NAME))


def _returned(source: Source) -> dict[str, pa.DataType]:
    others = [*design.parameters(source, NAME), POINT_NUMBER_COLUMN, *design.weights(source, NAME)]
    fields = source.results.describe(NAME).columns
    return {f.name: f.type for f in fields if f.name not in others and not _is_error(f)}


def _is_error(field: pa.Field) -> bool:
    return field.equals(ERROR, check_metadata=True)


def _is_game(returned: Mapping[str, pa.DataType]) -> bool:
    return returned.get("status") == pa.string() and "regret" in returned


def _failure(source: Source) -> str:
    """Return SQL for a row's recorded exception, or for the news that its game is unsolved."""
    reasons = ["error"] * any(map(_is_error, source.results.describe(NAME).columns))
    if _is_game(_returned(source)):
        reasons.append(
            "CASE status WHEN 'unsolved' THEN 'No equilibrium was found' "
            "WHEN 'too_large' THEN 'The game is too large' END"
        )
    return f"coalesce({', '.join(reasons)})" if reasons else "NULL::VARCHAR"


def _swept(axis: Axis) -> str:
    if not axis.is_scattered and len(axis.slices) <= 8:
        values = list(
            labels((str(one.high).removesuffix(".0") for one in axis.slices), 40).values()
        )
        return f"{axis.name} {'takes the values' if values[1:] else 'is'} {listing(values)}."
    many = "many" if axis.is_scattered else f"{len(axis.slices):,}"
    ends = [number(end, 6 if axis.is_scattered else 12) for end in axis.ends or ()]
    return f"{axis.name} takes {many} values{' from ' * bool(ends)}{' to '.join(ends)}."


def _sample(source: Source, parameters: Sequence[str], returned: Iterable[str]) -> Rows:
    """Return hashes of the first rows: one of each row's point, and one of each of its results."""
    hashes = [f"hash({', '.join(map(identifier, parameters))}) AS {_POINT}"]
    hashes += [f"hash({name}) AS {name}" for name in map(identifier, returned)]
    return source.rows(f"SELECT {', '.join(hashes)} FROM {NAME} LIMIT {_SAMPLE}")


def _count(sample: Rows, names: Sequence[str]) -> int:
    """Return how many combinations of values these columns have."""
    return len(set(zip(*(sample[name].tolist() for name in names), strict=True))) or 1


def _row_keys(sample: Rows, returned: Mapping[str, pa.DataType]) -> list[str]:
    """Return the results that tell a point's rows apart. The last result is never one of them.

    A number can be such a key, like a time step, only if the points share its values.
    """
    fullest = np.unique(sample[_POINT], return_counts=True)[1].max(initial=1)
    eligible = [
        name
        for name, kind in list(returned.items())[:-1]
        if kind == pa.string()
        or (not pa.types.is_nested(kind) and _count(sample, [name]) <= 2 * fullest)
    ]
    return sample.telling_apart(_POINT, eligible)


def _result(name: str, kind: pa.DataType, is_averaged: bool) -> Column:
    column = identifier(name)
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()):
        text = f"{column}::VARCHAR"
        text = f"if(length({text}) > 120, left({text}, 119) || '…', {text})"
        if is_averaged:
            return Column(name, f"commonest {name}", f"mode({text} ORDER BY {text})")
        return Column(name, sql=text)
    if not is_averaged:
        return Column(name)
    value = f"{column}::DOUBLE"
    mean = f"coalesce(avg({value}) FILTER (isfinite({value})), max({value}))"
    return Column(name, f"{'share of' if kind == pa.bool_() else 'mean of'} {name}", mean)
