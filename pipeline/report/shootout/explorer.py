"""The data behind the report's interactive map of the shootout.

A *view* is one partition of the results: a number of players and a set of rules. Every view has the
players' first moves, which compress well. Chances and gains do not, so they are added while there
is room, starting with the rules nearest to the defaults.
"""

import json
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.report import counting, packing
from gamesweep.pipeline.report.shootout import air, fights, layouts
from gamesweep.pipeline.report.shootout.fights import DEFAULT_RULES, POINTS, Tally
from gamesweep.pipeline.report.source import Rows, Source, labels_sql
from gamesweep.pipeline.sweeps.shootout import tables
from gamesweep.pipeline.units import count

MOST_VIEWS = 200
MOST_SEATS_IN_ALL = 6_000_000
BYTES_ALONE, BYTES_BESIDE_THE_TRUEL = 9_000_000, 3_500_000
"""The size limit of the shootout's interactive map, in a report without and with the truel's."""

_BYTES_PER_SEAT = 6
"""Roughly the bytes that one player's chances and payoffs at one point add to the report."""
_NUMBERS = ("fire", "air_gain", "win", "survival", "payoff")
_STATUSES = ["pure", "mixed", "unsolved"]


def air_map(source: Source) -> dict[str, Any]:
    fights.nearest_to_defaults(source)  # Raises if nobody may shoot into the air.
    rules = fights.rule_names(source)
    every = [tally for tally in fights.tallies(source) if tally["players"] > 2]
    every.sort(key=lambda tally: fights.plainness(tally, rules))
    shown = every[:MOST_VIEWS]
    room = BYTES_BESIDE_THE_TRUEL if "truel" in source.tables else BYTES_ALONE
    most_seats = min(_fair_share(shown), room // _BYTES_PER_SEAT)

    views, queries = [], []
    shared: list[dict[str, Any]] = []
    numbering: dict[str, int] = {}
    for tally in shown:
        keys = {key: tally[key] for key in ["players", *rules]}
        partition = source.narrowed([POINTS, "shootout_seats"], keys)
        view, layout, seats_sql = _view(partition, tally, rules, most_seats // tally["players"])
        identity = json.dumps([layout["packed"], [axis["values"] for axis in layout["axes"]]])
        if identity not in numbering:
            numbering[identity] = len(shared)
            shared.append(layout)
            room -= len(layout["packed"]["bytes"]) + 10 * sum(
                len(a["values"]) for a in layout["axes"]
            )
        views.append(view | {"layout": numbering[identity]})
        queries.append((partition, seats_sql))
        room -= len(view["moves"]["bytes"])
    for view, (partition, seats_sql) in zip(views, queries, strict=True):
        numbers = _numbers(partition, seats_sql, view["players"])
        room -= len(numbers["bytes"])
        if room < 0:
            break
        view["numbers"] = numbers

    left_out = count(len(every) - len(shown), "more combination")
    return {
        "varyingRules": [rule for rule in rules if len({tally[rule] for tally in every}) > 1],
        "views": views,
        "layouts": shared,
        "classes": list(air.CLASSES.values()),
        "classNames": list(air.CLASSES),
        "statuses": _STATUSES,
        "notes": f"The page leaves out {left_out} of rules and players." * (shown != every),
    }


def _fair_share(shown: Sequence[Tally]) -> int:
    """Return how many rows (points times players) each set of shootout rules may add to the report.

    The total is limited, and what small sets do not need goes to the large ones.
    """
    left = MOST_SEATS_IN_ALL
    for done, seats in enumerate(sorted(tally["points"] * tally["players"] for tally in shown)):
        if seats > (share := left // (len(shown) - done)):
            return share
        left -= seats
    return MOST_SEATS_IN_ALL


def _view(
    source: Source, tally: Tally, rule_names: Sequence[str], most: int
) -> tuple[dict[str, Any], dict[str, Any], str]:
    """Return the interactive map's data for one number of players and one set of shootout rules.

    The three parts are the players' first moves with captions, the points' accuracies, and the SQL
    FROM clause from which the players' chances can be read later.
    """
    players, rules = tally["players"], {rule: tally[rule] for rule in rule_names}
    kept = layouts.choose_points(source, tally, most)
    rows = source.rows(
        f"SELECT {', '.join(coordinates(players))}, {'depth' if tally['refined'] else 0} AS depth, "
        f"list_position({_STATUSES}, status) - 1 AS status, several IS TRUE AS several, "
        f"{counting.unsettled_sql(source, POINTS)} AS unsettled, "
        f"{'NULL' if tally['refined'] else labels_sql(source, tables.POINTS) or 'NULL'} AS labels "
        f"FROM {POINTS} WHERE {kept.condition} ORDER BY point"
    )
    seats_sql = (
        f"FROM (SELECT point, seat, target, {', '.join(_NUMBERS)} FROM shootout_seats) "
        f"JOIN (SELECT point, status FROM {POINTS} WHERE {kept.condition}) "
        "USING (point) ORDER BY point, seat"
    )
    seats = source.rows(
        f"SELECT (list_position({list(air.CLASSES)}, {air.class_sql('')}) - 1)::TINYINT AS class, "
        f"coalesce(target + 1, 0)::TINYINT AS aim {seats_sql}"
    )
    moves = {name: rows[name] for name in ("status", "several", "unsettled")}
    moves |= {name: _by_seat(seats[name], players) for name in ("class", "aim")}
    stated = {rule: value for rule, value in rules.items() if value != DEFAULT_RULES.get(rule)}
    labels = [label if isinstance(label, str) else "" for label in rows["labels"].tolist()]
    view = {
        "players": players,
        "rules": rules,
        "words": fights.rule_words(rules),
        "flags": shlex.join(word for rule in stated for word in (f"--{rule}", stated[rule])),
        "moves": packing.pack_columns(moves),
        "labels": labels if any(labels) else None,
        "note": kept.note,
        "usual": _usual_point(rows, moves["class"], players),
    }
    return view, layouts.layout(rows, players, kept.is_scattered), seats_sql


def _usual_point(rows: Rows, classes: np.ndarray, players: int) -> list[float]:
    """Return the accuracies at which the shootout's interactive map starts.

    If possible, they are those of a fight in which player 1 gains by shooting into the air.
    """
    (gaining,) = np.nonzero((classes[0] == list(air.CLASSES).index("gains")) & (rows["depth"] == 0))
    point = gaining[len(gaining) // 2] if len(gaining) else len(rows) // 2
    return [float(rows[x][point]) for x in coordinates(players)]


def _numbers(source: Source, seats_sql: str, players: int) -> dict[str, Any]:
    """Compress each shootout player's chances and payoffs, to embed in the report.

    The columns `survival` and `payoff` are left out if they equal `win`.
    """
    seats = source.rows(f"SELECT {', '.join(_NUMBERS)} {seats_sql}")
    columns: dict[str, np.ndarray] = {}
    for name in _NUMBERS:
        repeats_win = np.allclose(seats[name], seats["win"], rtol=1e-9, atol=0, equal_nan=True)
        if name not in ("survival", "payoff") or not repeats_win:
            columns |= packing.split_digits(name, _by_seat(seats[name], players))
    return packing.pack_columns(columns)


def _by_seat(values: np.ndarray, players: int) -> np.ndarray:
    """Reshape a column with a value for each shootout and player into one row for each player."""
    return values.reshape(-1, players).T
