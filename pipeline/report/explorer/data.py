"""Gather an explorer's data: the rows that fit on the page, where it starts, and the failures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.report.drawing import grid, palette
from gamesweep.pipeline.report.explorer import packing
from gamesweep.pipeline.report.explorer.columns import Encoded, axis_facts, colour_facts, encode
from gamesweep.pipeline.report.explorer.space import Column, Space
from gamesweep.pipeline.report.slices import Points
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.units import count

MOST_BYTES = 9_000_000
MOST_PARTS = 200
_MOST_VALUES = {"shown": 4000, "text": 8000, "slider": 800}
"""Thinning keeps an axis's values in these proportions, and never more of them."""
_MOST_DOTS = 50_000
_FEW_FLOATS = 200_000
"""Up to this many floats among the results keep seven digits, and more keep four."""
_ROUNDED = (
    "\N{ALMOST EQUAL TO} marks a result that is rounded, to {} significant digits or more. The "
    "command for a map's data prints every digit."
)
_FAILURES_LISTED = 25
_FAILURE, _COMMAND, _DEPTH = "_failure", "_command", "_depth"


@dataclass(frozen=True)
class Explorer:
    name: str
    space: Space
    data: Mapping[str, Any]
    failed: int
    """How many rows of the space's table have no result."""
    failures: Sequence[tuple[str, str, str]]
    """For the first of those rows: the point, the reason, and a link to it in the explorer."""
    failures_sql: str


def build(source: Source, name: str, space: Space) -> Explorer:
    """Build an explorer. `name` is its anchor on the page, and its prefix in a link."""
    described = source.results.describe(space.table)
    stored = [one.name for one in [*space.axes, *space.row_keys] if not one.sql]
    stored = [name for name in stored if name in described.keys.names + described.columns.names]
    parts = []
    for part in space.parts[:MOST_PARTS]:
        own = source.narrowed(part.keys) if len(space.parts) > 8 else source
        parts.append(Points(own, space.table, part.keys, [n for n in stored if n not in part.keys]))
    most = space.most_rows
    while (size := len(packing.pack(data := _data(space, parts, most)))) > MOST_BYTES and most > 1:
        most = int(0.85 * min(most, data["size"]) * MOST_BYTES / size)
    return Explorer(name, space, data, *_failures(source, name, space))


def _data(space: Space, parts: Sequence[Points], most: int) -> dict[str, Any]:
    shown = list(space.shown) or _default_axes(parts[0])
    sizes = [part.size for part in space.parts[: len(parts)]]
    each = _fair_share(sizes, most)
    read = [_read(space, *pair, shown) for pair in zip(parts, each / np.array(sizes), strict=True)]
    rows = pa.concat_tables(table for table, _ in read)
    floats = sum(pa.types.is_floating(rows[one.name].type) for one in space.results)
    digits = 7 if len(rows) * floats <= _FEW_FLOATS else 4
    axes = {one.name: encode(one, rows[one.name]) for one in [*space.axes, *space.row_keys]}
    results = [encode(one, rows[one.name], digits) for one in space.results]
    hidden = [encode(Column(name, name[1:]), rows[name]) for name in (_FAILURE, _COMMAND, _DEPTH)]
    part = np.repeat(np.arange(len(parts)), [len(table) for table, _ in read])
    hidden.append(Encoded(Column("_part"), list(range(len(parts))), part))

    scattered = [[a.name for a in points.axes.values() if a.is_scattered] for points in parts]
    start = _start(space, axes, rows[_FAILURE].is_null().to_numpy(), rows[_DEPTH].to_numpy() == 0)
    columns, stops, row_keys = [], {}, [one.name for one in space.row_keys]
    for name, axis in axes.items():
        facts = axis_facts(axis, any(name in names for names in scattered))
        facts |= {"start": start[name], "startsInBand": name in space.start}
        columns.append(axis.packed("key" if name in row_keys else "axis") | facts)
        stops[name] = facts["bands"] or axis.values
    same_point = np.all([np.diff(axes[one.name].codes) == 0 for one in space.axes], axis=0)
    for result in (one for one in results if one.values != [None]):
        of_point = not np.diff(result.codes)[same_point].any()
        columns.append(result.packed("result") | colour_facts(result) | {"ofPoint": of_point})
    left_out = count(len(space.parts) - len(parts), "more combination")
    notes = [*space.notes, _ROUNDED.format(digits)]
    notes += [f"The page leaves out {left_out} of rules."] * (len(space.parts) > len(parts))
    weights = [Column("weight"), Column("depth")]
    return {
        "size": len(rows),
        "columns": columns + [one.packed("hidden") for one in hidden],
        "parts": [
            {"notes": said, "scattered": names, "hasDots": _has_dots(table, shown, names)}
            for (table, said), names in zip(read, scattered, strict=True)
        ],
        "shown": shown,
        "guides": [guide._asdict() for guide in space.guides(stops)],
        "sql": space.select("", *weights * parts[0].is_refined),
        "notes": " ".join(notes),
        "greys": {"none": palette.NEITHER, "other": palette.RULE, "failed": palette.UNKNOWN},
    }


def _default_axes(points: Points) -> list[str]:
    """Return the two axes with the most values, numbers first. A single one gives a line."""
    varying = [axis for axis in points.axes.values() if axis.variety > 1]
    numbers = [axis.name for axis in varying if axis.ends]
    texts = [axis.name for axis in varying if not axis.ends]
    return points.finest(numbers) or points.finest(texts) or list(points.axes)[:1]


def _fair_share(sizes: Sequence[int], left: int) -> int:
    """Return how many rows each part may keep. What small parts do not need goes to large ones."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - done)):
            return max(share, 1)
        left -= size
    return max(sizes)


def _read(
    space: Space, points: Points, share: float, shown: Sequence[str]
) -> tuple[pa.Table, list[str]]:
    """Return the rows of one part after thinning, and notes on what was left out."""
    limits = {
        name: _MOST_VALUES["shown" if name in shown else "slider" if axis.ends else "text"]
        for name, axis in points.axes.items()
    }
    dots = max([1, *(axis.variety for axis in points.axes.values() if axis.is_scattered)])
    kept = points.thin(min(share, _MOST_DOTS / dots), limits)
    failure, depth = space.failure, "coalesce(depth, 0)" if points.is_refined else "0"
    if space.is_averaged:
        failure = f"count({failure}) || ' of ' || count(*) || ' rows failed: ' || min({failure})"
        depth = f"min({depth})"
    more = {_FAILURE: f"left({failure}, 300)", _COMMAND: space.command, _DEPTH: f"({depth})::INT"}
    columns = [Column(name, sql=sql) for name, sql in more.items()]
    sql = space.select(f"{points.condition} AND {kept.condition}", *columns)
    return points.source.table(f"{sql}\nORDER BY ALL"), kept.notes


def _has_dots(rows: pa.Table, shown: Sequence[str], scattered: Sequence[str]) -> bool:
    """Return whether a part's points form no grid, judged by the axes of the first map."""
    if scattered or len(shown) < 2:
        return bool(scattered)
    first_grid = rows.filter(rows[_DEPTH].to_numpy() == 0).select(shown).drop_null()
    places = first_grid.group_by(shown).aggregate([])
    values = [np.unique(places[name].to_numpy()) for name in shown]
    slots = [held.dtype.kind != "f" or len(held) < 2 for held in values]
    return not grid.is_grid(values, len(places), slots)


def _start(space: Space, axes: Mapping[str, Encoded], *preferred: np.ndarray) -> dict[str, int]:
    """Return the codes of the row at which the explorer starts.

    Each axis in turn takes the value nearest to `space.start`, or else its first text or its middle
    number, among the rows that are left.
    """
    left, start = np.ones(len(preferred[0]), bool), {}
    for which in preferred:
        left = left & which if (left & which).any() else left
    for name in dict.fromkeys([name for name in space.start if name in axes] + list(axes)):
        axis, wanted = axes[name], space.start.get(name)
        held = np.unique(axis.codes[left]).tolist()
        numbers = [code for code in held if type(axis.values[code]) in (int, float)]
        if numbers and wanted is not None:
            start[name] = min(numbers, key=lambda code: abs(axis.values[code] - wanted))
        elif numbers:
            start[name] = numbers[len(numbers) // 2]
        else:
            start[name] = min(held, key=lambda code: axis.values[code] != wanted)
        left &= axis.codes == start[name]
    return start


def _failures(source: Source, name: str, space: Space) -> tuple[int, list[Any], str]:
    rows = f"FROM {identifier(space.table)} WHERE {space.failure} IS NOT NULL"
    axes = ", ".join(identifier(one.name) for one in space.axes)
    (facts,) = source.records(f"SELECT count(*) AS failed {rows}")
    first = (
        f"SELECT DISTINCT {axes}, left({space.failure}, 300) AS {_FAILURE} {rows} "
        f"ORDER BY ALL LIMIT {_FAILURES_LISTED}"
    )
    listed = []
    for point in source.records(first) if facts["failed"] else []:
        reason = point.pop(_FAILURE)
        texts = {key: _as_in_a_browser(value) for key, value in point.items()}
        words = ", ".join(f"{key} = {text}" for key, text in texts.items() if text != "null")
        link = {"at": name, f"{name}-zoom": ""} | {f"{name}.{k}": v for k, v in texts.items()}
        listed.append((words, reason, urlencode(link)))
    return facts["failed"], listed, f"SELECT * {rows}"


def _as_in_a_browser(value: object) -> str:
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)
