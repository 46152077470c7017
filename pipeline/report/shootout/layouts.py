"""Choose which shootouts the report's interactive map embeds, and encode their accuracies.

A *point* is one accuracy for each player. A *layout* lists each player's distinct accuracies, and
for each point its position in each of those lists. Sets of rules with the same points share one
layout.
"""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.report import packing
from gamesweep.pipeline.report.grid import spans
from gamesweep.pipeline.report.shootout.fights import POINTS, Tally
from gamesweep.pipeline.report.source import Rows, Source, one_of

MOST_DOTS = 4096
MOST_GRID_VALUES = 512
MOST_REFINED_VALUES = 4200
_MOST_VALUES_TO_LIST = 200_000


@dataclass(frozen=True)
class Kept:
    """The shootouts, of one set of rules and number of players, that the HTML report embeds."""

    condition: str
    """A SQL condition that selects the embedded rows of the table `shootout_points`."""
    is_scattered: bool
    note: str = ""
    """A sentence for the reader on the shootouts that were left out, or "" if none was."""


def choose_points(source: Source, tally: Tally, most: int) -> Kept:
    """Choose up to about `most` shootouts to embed in the report's interactive map.

    `source` must hold only the rules and number of players that `tally` counts.
    """
    names, points = coordinates(tally["players"]), tally["points"]
    if tally["refined"]:
        return _shallow(source, names, most)
    counts = ", ".join(f"approx_count_distinct({x})" for x in names)
    (facts,) = source.records(f"SELECT greatest({counts}) AS most FROM {POINTS}")
    if facts["most"] <= _MOST_VALUES_TO_LIST:
        lists = ", ".join(f"list(DISTINCT {x} ORDER BY {x}) AS {x}" for x in names)
        (values,) = source.records(f"SELECT {lists} FROM {POINTS}")
        if _is_grid([len(held) for held in values.values()], points):
            return _thinned(values, points, most)
    most = min(most, MOST_DOTS)
    if points <= most:
        return Kept("true", True)
    first = f"SELECT point FROM {POINTS} ORDER BY point LIMIT {most}"
    note = f"The page holds the first {most:,} of {points:,} points."
    return Kept(f"point IN ({first})", True, note)


def layout(rows: Rows, players: int, is_scattered: bool) -> dict[str, Any]:
    """Encode shootouts' accuracies for the report, as indices into each player's distinct values.

    `rows` has the accuracies x1, x2, ... and `depth`, each point's level of grid refinement.
    """
    axes, columns = [], {"depth": rows["depth"]}
    for name in coordinates(players):
        values, columns[name] = np.unique(rows[name], return_inverse=True)
        first_grid = np.unique(rows[name][rows["depth"] == 0])
        axis = {"values": values.tolist(), "fractions": _fractions(values)}
        axes.append(axis if is_scattered else axis | _cells(values, first_grid))
    return {"axes": axes, "scattered": is_scattered, "packed": packing.pack_columns(columns)}


def _is_grid(values: list[int], points: int) -> bool:
    """Return whether this many points fill a grid with these numbers of values on its axes.

    It is enough to fill the part of the grid in which the accuracies are in one order.
    """
    varying = [count for count in values if count > 1]
    is_dense = points * math.factorial(len(values)) >= math.prod(varying)
    return is_dense and (len(varying) < 2 or 2 * max(varying) <= points)


def _thinned(values: dict[str, list[float]], points: int, most: int) -> Kept:
    """Thin a grid of accuracies to about `most` points, by skipping values of its finest axes."""
    strides = {x: math.ceil(len(held) / MOST_GRID_VALUES) for x, held in values.items()}

    def left(x: str) -> int:
        return math.ceil(len(values[x]) / strides[x])

    while points * math.prod(left(x) / len(values[x]) for x in values) > most:
        if left(finest := max(values, key=left)) <= 2:
            break
        strides[finest] += 1
    kept = {x: values[x][:: -strides[x]] for x in values if strides[x] > 1}
    condition = " AND ".join(one_of(x, held) for x, held in kept.items()) or "true"
    counts = ", ".join(f"{len(held)} of {len(values[x]):,} for {x}" for x, held in kept.items())
    return Kept(condition, False, f"The page holds only some accuracies: {counts}." * bool(kept))


def _shallow(source: Source, names: list[str], most: int) -> Kept:
    """Keep an adaptively refined grid's coarse points, and the finer levels that fit in `most`."""
    values = ", ".join(f"count(DISTINCT {x})" for x in names)
    levels = source.rows(
        f"SELECT depth, count(*) AS points, greatest({values}) AS most_values "
        f"FROM {POINTS} GROUP BY depth ORDER BY depth"
    )
    fits = (np.cumsum(levels["points"]) <= most) & (levels["most_values"] <= MOST_REFINED_VALUES)
    depth, deepest = levels["depth"][max(0, np.cumprod(fits).sum() - 1)], levels["depth"][-1]
    note = f"The page holds the refined points to depth {depth} of {deepest}."
    return Kept(f"depth <= {depth}", False, note * bool(depth < deepest))


def _cells(values: np.ndarray, first_grid: np.ndarray) -> dict[str, Any]:
    """Return how far a map's cell reaches below and above each accuracy, before any refinement.

    `stops` gives the indices of the coarse grid's values, at which the report's slider stops.
    """
    stops = np.searchsorted(values, first_grid)
    below, above = np.full((2, len(values)), 0.05)
    if len(first_grid) > 1:
        steps = np.diff(first_grid)[np.searchsorted(first_grid[1:-1], values)]
        below, above = steps / 2, steps / 2
        starts, ends = spans(first_grid)
        below[stops], above[stops] = first_grid - starts, ends - first_grid
    return {"below": below, "above": above, "stops": stops}


def _fractions(values: np.ndarray) -> dict[int, str]:
    """Return, by index, the fraction for each accuracy such as 1/3 that has no short decimal.

    The report's example commands use them, since a rounded decimal would solve another fight.
    """
    return {at: text for at, value in enumerate(values.tolist()) if (text := _fraction(value))}


@functools.lru_cache(maxsize=2**17)  # Most sets of rules have the same points.
def _fraction(value: float) -> str:
    if len(repr(value)) <= 15:
        return ""
    fraction = Fraction(value).limit_denominator(100_000)
    return str(fraction) if float(fraction) == value else ""
