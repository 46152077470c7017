"""The shootout's tables. Each has one schema for any number of players."""

import pyarrow as pa

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.plan import Table, column
from gamesweep.solvers.shootout.rules import ADDED, MOST_SEATS, RULES

_FLOAT, _TEXT, _SMALL = pa.float64(), pa.string(), pa.int8()

ACCURACIES = coordinates(MOST_SEATS)

_KEYS = pa.schema(
    [
        column("players", pa.int32(), "The number of seats"),
        *(column(name, _TEXT, rule.description) for name, rule in RULES.items()),
    ]
)
_ADDED_KEYS = {name: rule.default for name, rule in ADDED.items()}
_POINT = column("point", pa.int64(), "The point's number, from 0, among those of as many players")

POINTS = Table(
    name="shootout_points",
    description="A row for each point",
    keys=_KEYS,
    added_keys=_ADDED_KEYS,
    columns=pa.schema(
        [
            _POINT,
            *(
                column(name, _FLOAT, f"Seat {seat}'s accuracy" + "; null if absent" * (seat > 2))
                for seat, name in enumerate(ACCURACIES, 1)
            ),
            column("status", _TEXT, "pure, mixed (in some set of survivors) or unsolved"),
            column("regret", _FLOAT, "The most that a best seat could gain by a change of play"),
            column("turns", _FLOAT, "The expected number of turns; null if it may never end"),
            column(
                "several", pa.bool_(), "Whether two equilibria pay differently; null if unknown"
            ),
            column("settled", pa.bool_(), "False if rounding decided a near tie; null if unknown"),
        ]
    ),
    computed=(*ACCURACIES, "turns"),
)

SEATS = Table(
    name="shootout_seats",
    description="A row for each seat of each point. An unsolved point has nulls from target on",
    keys=_KEYS,
    added_keys=_ADDED_KEYS,
    columns=pa.schema(
        [
            _POINT,
            column("seat", _SMALL, "The seat, from 1"),
            column("accuracy", _FLOAT, "Its chance of a hit"),
            column("rank", _SMALL, "1 for the weakest, and players for the strongest"),
            column("target", _SMALL, "Whom it opens at; 0 is the air, null a draw among several"),
            column(
                "fire", _FLOAT, "Its chance of firing at its first turn, if nobody has been hit"
            ),
            column("air_gain", _FLOAT, "What holding gains there over firing at its best victim"),
            column(
                "win", _FLOAT, "Its chance of being the lone survivor, or in the last team standing"
            ),
            column("survival", _FLOAT, "Its chance of standing at the end"),
            column("payoff", _FLOAT, "The expected worth of its survival, after any discount"),
            column(
                "air_best", _TEXT, "Whether holding is strictly best: always, never, depends, open"
            ),
        ]
    ),
    computed=("accuracy", "air_gain", "win", "survival", "payoff"),
)
