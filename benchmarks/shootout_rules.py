"""Each of the shootout's rules that the engine solves: its speed, and the share left unsolved."""

import json
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.rows import Row, run_gamesweep
from gamesweep.pipeline.accuracies import block_of, unit_cube
from gamesweep.solvers.shootout import batch, compiled
from gamesweep.solvers.shootout.inputs import read_rules
from gamesweep.solvers.shootout.rules import Status

_POINTS_BY_SEATS = {3: 2**12, 4: 2**10}
_FIVE = 0.2, 0.7, 0.4, 0.6, 0.5


def each_rule(seats: int) -> list[dict[str, str]]:
    """Return each rule by itself. Those that go by seat single out the first."""
    return [
        {"firing": "simultaneous"},
        {"firing": "reshuffled"},
        {"firing": "lot"},
        {"lives": "2"},
        {"cover": "1/2" + ",0" * (seats - 1)},
        {"air": "forbidden" + ",allowed" * (seats - 1)},
        {"reach": "neighbours"},
        {"teams": ",".join("12121"[:seats])},
        {"discount": "0.9"},
        {"indifferent": "fire"},
    ]


def measure(quick: bool) -> Iterator[Row]:
    _sweep(3, {"discount": "0.5"}, 16)  # This compiles the engine, or loads it.
    for seats, points in _POINTS_BY_SEATS.items():
        for given in each_rule(seats):
            yield _sweep(seats, given, points // (16 if quick else 1))
    for given in each_rule(5)[: 1 if quick else None]:
        yield _question(given)


def _sweep(seats: int, given: dict[str, str], points: int) -> Row:
    """The time includes reading the rules and computing every column of the tables."""
    block = block_of(unit_cube(points, seats), 0, points)
    began = time.process_time()
    answers = batch.solve_points(block, read_rules(seats, **given))
    rate = points / (time.process_time() - began)
    shares = np.bincount(compiled.statuses(answers), minlength=len(Status)) / points
    mixed, unsolved = (shares[list(Status).index(s)] for s in (Status.MIXED, Status.UNSOLVED))
    return Row(
        f"`{' '.join(flags(given))}` on one core, {points:,} Sobol points of {seats} seats",
        f"{rate:,.0f} points a second; {mixed:.1%} mixed, {unsolved:.3%} unsolved",
        "under 1% unsolved",
        bool(unsolved < 0.01),
    )


def _question(given: dict[str, str]) -> Row:
    usage = run_gamesweep("shootout", *_FIVE, *flags(given), "--json")
    status = json.loads(usage.stdout)["status"]
    return Row(
        f"one question of five seats with `{' '.join(flags(given))}`, whole process",
        f"{usage.seconds:.1f} s, {status}",
        "solved in 5 s",
        usage.seconds <= 5 and status != Status.UNSOLVED,
    )


def flags(given: dict[str, str]) -> list[str]:
    return [word for name, value in given.items() for word in (f"--{name}", value)]
