"""The data for the report's interactive truel map, and its 3D plot of when to miss on purpose.

A *view* is a firing rule, a rule for shots into the air and an order of turns. It has a map for
each *slice*: a value or band of the strongest player's accuracy.
"""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import Normalize

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.source import Rows, Source, equal, labels_sql
from gamesweep.pipeline.report.truel import maps, surface
from gamesweep.pipeline.report.truel.charts import VERDICTS, WINNERS
from gamesweep.pipeline.report.truel.cube import FIRINGS, Cube, Slice, find, rules_held, turns
from gamesweep.pipeline.report.truel.headlines import LIKELIEST, equilibria
from gamesweep.pipeline.sweeps.truel.tables import TRUEL

CELLS = 100
SLICES = 25
POINTS = 230_000
"""The most truels that the HTML report embeds. Each adds about 30 bytes."""

_COLUMNS = f"""\
lineup, x1, x2, x3, target1, target2, target3, win1, win2, win3,
air_gain, air_verdict, peace_price,
{LIKELIEST} AS likeliest"""
_UNUSED = {"cycle", "x1", "x2", "x3", "weak_cell", "middle_cell", "strong_cell"}


def air_map(source: Source) -> dict[str, Any]:
    cubes = [find(source, firing, air, CELLS) for firing, air in rules_held(source)]
    slices = [cube.thinned(SLICES) for cube in cubes]
    rows = [source.rows(_select(source, *pair)) for pair in zip(cubes, slices, strict=True)]
    while sum(map(len, rows)) > POINTS and max(map(len, slices)) > 1:
        slices = [pieces[::-2][::-1] for pieces in slices]
        rows = [_within(*pair) for pair in zip(rows, slices, strict=True)]
    frontiers: dict[str, Any] = {}
    views = [
        view
        for held in zip(cubes, slices, rows, strict=True)
        for view in _views(source, *held, frontiers)
    ]
    gains = palette.about_zero("", np.concatenate([held["air_gain"] for held in rows]))
    return {
        "views": views,
        "frontiers": frontiers,
        "firings": FIRINGS,
        "signed": gains.stops(),
        "amounts": palette.Scale("", palette.AMOUNT, Normalize(0, 1)).stops(),
        "reach": gains.norm.vmax,
        "verdicts": VERDICTS,
        "winners": WINNERS,
        "classic": maps.CLASSIC,
    }


def frontier_surface(source: Source) -> dict[str, Any]:
    rows = source.rows(surface.frontier_surface(source).sql)
    meshes = {cycle: surface.sheet(rows.where(cycle=cycle)) for cycle in rows.distinct("cycle")}
    return {
        "cycles": {
            cycle: {"words": turns(cycle), "sheet": mesh, "faces": surface.faces(mesh)}
            for cycle, mesh in meshes.items()
        },
        "colour": surface.SHEET,
        "edges": surface.EDGES,
        "sides": surface.SIDES,
        "classic": maps.CLASSIC,
    }


def _order_column(cube: Cube) -> str:
    """Return the column that gives the order of turns for interactive truel maps, or "" for none.

    Scattered points are too few to split into six seatings, so they are split into two cycles.
    """
    if cube.firing != "fixed":
        return ""
    return "cycle" if cube.scattered else "lineup"


def _select(source: Source, cube: Cube, slices: Sequence[Slice], order: str = "") -> str:
    """Return SQL that picks one truel to show in each cell of the report's interactive maps.

    `order`, such as "WMS", limits it to one order of turns. By default it covers all orders.
    """
    by = _order_column(cube)
    labels = labels_sql(source, TRUEL)
    columns = f"{_COLUMNS},\n{labels} AS labels" if labels else _COLUMNS
    if order:
        sql = cube.select(columns, slices, only=equal(**{by: order}))
    else:
        sql = cube.select(columns.removeprefix("lineup, " * (by == "lineup")), slices, by)
    if (cube.firing, cube.air) not in equilibria(source):
        return sql
    return f"""\
SELECT *, (
  SELECT nullif(count(DISTINCT (target1, target2, target3)), 0) FROM truel_equilibria e
  WHERE {equal(firing=cube.firing, air=cube.air)} AND e.x1 = t.x1 AND e.x2 = t.x2 AND e.x3 = t.x3
) AS equilibria
FROM (
{textwrap.indent(sql, "  ")}
) t
ORDER BY strong_cell, middle_cell, weak_cell, lineup"""


def _within(rows: Rows, slices: Sequence[Slice]) -> Rows:
    return rows.keep(np.isin(rows["strong_cell"], [piece.high for piece in slices]))


def _views(
    source: Source, cube: Cube, slices: Sequence[Slice], rows: Rows, frontiers: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    by = _order_column(cube)
    notes = cube.notes(slices)
    if by != "lineup" and len(cube.lineups) > 1 and not cube.scattered:
        notes.append("Nobody has a turn under this rule, so each point is shown in one seating.")
    for order in sorted(rows.distinct(by), key=_weakest_first) if by else [""]:
        view = rows.where(**{by: order}) if by else rows
        yield {
            "firing": cube.firing,
            "air": cube.air,
            "order": order,
            "words": turns(order) + (", whoever opens" if by == "cycle" else ""),
            "limits": {"middle": cube.middle.limits, "weak": cube.weak.limits},
            "notes": " ".join(notes),
            "slices": [
                _slice(cube, piece, held)
                | _guides(cube, piece, order, frontiers)
                | {"sql": _select(source, cube, [piece], order)}
                for piece in slices
                if len(held := view.where(strong_cell=piece.high))
            ],
        }


def _weakest_first(order: str) -> tuple[int, int]:
    return order.index("W"), order.index("M")


def _slice(cube: Cube, piece: Slice, rows: Rows) -> dict[str, Any]:
    edges = maps.cell_edges(cube, rows)
    return {
        "words": piece.words,
        "low": piece.low,
        "high": piece.high,
        "rows": {name: column for name, column in rows.columns.items() if name not in _UNUSED},
        "cells": edges and _cells(edges, rows),
        "dot": maps.dot_width(cube, rows),
    }


def _guides(cube: Cube, piece: Slice, order: str, frontiers: dict[str, Any]) -> dict[str, Any]:
    """Return what to draw over a truel map: the classic puzzle's star, and the frontier lines.

    A frontier divides where the weakest player should fire from where he should miss on purpose.
    Maps share these lines, so each is added to `frontiers` once and returned by name.
    """
    cycle = order and maps.cycle_of(order)
    strongs = [piece.high, piece.low] if order and cube.air == "allowed" else []
    names = {f"{cycle} {strong}": strong for strong in strongs}
    for name in sorted(names.keys() - frontiers.keys()):
        frontiers[name] = maps.frontier(cycle, names[name])
    return {"frontiers": list(names), "classic": maps.holds_classic(cube, piece, order)}


def _cells(edges: tuple[np.ndarray, np.ndarray], rows: Rows) -> dict[str, np.ndarray]:
    middle, weak = edges
    return {
        "x": middle,
        "y": weak,
        "column": np.searchsorted(middle, rows["middle_cell"]) - 1,
        "row": np.searchsorted(weak, rows["weak_cell"]) - 1,
    }
