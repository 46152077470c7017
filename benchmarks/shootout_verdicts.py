"""The shootout's verdicts under each rule: the share left open, and what they add to a sweep."""

import io
import time
from collections.abc import Iterator
from unittest import mock

import numpy as np
import pyarrow.parquet as pq

from benchmarks.rows import Row
from benchmarks.shootout_rules import each_rule, flags
from gamesweep.pipeline.accuracies import Block, block_of, unit_cube
from gamesweep.pipeline.sweeps.shootout.rows import rows_of
from gamesweep.pipeline.sweeps.shootout.tables import SEATS
from gamesweep.solvers.shootout import counts
from gamesweep.solvers.shootout.evidence import Evidence
from gamesweep.solvers.shootout.inputs import read_rules
from gamesweep.solvers.shootout.rules import Rules
from gamesweep.solvers.shootout.verdicts import judge

_REPEATS = 3
_POINTS_BY_SEATS = {3: 2**18, 4: 2**17, 5: 2**16, 6: 2**15, 8: 2**11}
_BULLETS = [
    *((3, bullets, "lone", 0.05) for bullets in (1, 2, 3, 4, 6, 10)),
    *((3, bullets, "share", 0.05) for bullets in (1, 2)),
    (4, 2, "share", 0.25),
    (4, 2, "lone", None),
    (4, 4, "share", None),
    (4, 4, "lone", None),
]


def measure(quick: bool) -> Iterator[Row]:
    shrink = 16 if quick else 1
    for seats, points in _POINTS_BY_SEATS.items():
        yield from _rows(seats, {}, points // shrink, 0.01 if seats <= 6 else None, 1.25, quick)
    for seats, bullets, worth, most_open in _BULLETS:
        given = {"bullets": str(bullets), "worth": worth}
        yield from _rows(seats, given, 2**13 // shrink, most_open, 10, quick)
    for seats in 3, 4:
        for given in each_rule(seats)[: 1 if quick else None]:
            yield from _rows(seats, given, 2**10 // shrink, None, None, quick)


def _rows(
    seats: int,
    given: dict[str, str],
    points: int,
    most_open: float | None,
    most_times: float | None,
    quick: bool,
) -> Iterator[Row]:
    rules, block = read_rules(seats, **given), block_of(unit_cube(points, seats), 0, points)
    seconds, of_all, of_weakest = min(_sweep(block, rules) for _ in range(_REPEATS))
    with (
        mock.patch.object(counts, "trials", return_value=0),
        mock.patch.object(judge, "evidence", lambda some, _: Evidence.empty(len(some), seats)),
    ):
        times = seconds / min(_sweep(block, rules) for _ in range(_REPEATS))[0]
    work = f"`{' '.join(flags(given))}`" if given else "the default rules"
    work += f", {points:,} Sobol points of {seats} seats"
    yield Row(
        f"open verdicts under {work}",
        f"{of_all:.2%} of all seats, {of_weakest:.2%} of the weakest",
        f"under {most_open:.0%}" if most_open else "",
        max(of_all, of_weakest) < most_open if most_open and not quick else None,
    )
    yield Row(
        f"solving and writing on one core under {work}, against no search for other equilibria",
        f"{times:.2f} times as long ({points / seconds:,.0f} points a second)",
        f"at most {most_times} times" if most_times else "",
        times <= most_times if most_times and not quick else None,
    )


def _sweep(block: Block, rules: Rules) -> tuple[float, float, float]:
    """Return the seconds of one task, and the open shares of all seats and of the weakest."""
    began = time.process_time()
    tables = rows_of(block, rules)
    for table in tables.values():
        pq.write_table(table, io.BytesIO(), use_dictionary=["status", "air_best"])
    seconds, seats = time.process_time() - began, tables[SEATS.name]
    is_open = np.array(seats["air_best"].to_pylist()) == "open"
    return seconds, float(is_open.mean()), float(is_open[seats["rank"].to_numpy() == 1].mean())
