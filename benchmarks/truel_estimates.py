"""The truel's estimates, held against what random configs really take."""

import random
import statistics
import time
from collections.abc import Iterator, Mapping
from math import exp, log
from typing import Any

from benchmarks.rows import Row
from gamesweep.pipeline.store.parquet import encode
from gamesweep.pipeline.sweeps import truel
from gamesweep.solvers.truel.rules import FIRINGS, Air, Lineup

_SEATS = ("x1", "x2", "x3")
_FACTOR = 2


def measure(quick: bool) -> Iterator[Row]:
    chance = random.Random(2)
    sections = [random_section(chance) for _ in range(30 if quick else 150)]
    ratios = [estimated_over_measured(section) for section in sections]
    for what in "rows", "disk":
        yield _row(f"{what}, on {len(ratios)} random configs", [r[what] for r in ratios])


def _row(what: str, ratios: list[float]) -> Row:
    return Row(
        f"the truel's estimate over its measured {what}",
        f"median {statistics.median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}",
        f"within a factor of {_FACTOR}",
        all(1 / _FACTOR <= ratio <= _FACTOR for ratio in ratios),
    )


def estimated_over_measured(section: Mapping[str, Any]) -> dict[str, float]:
    """For the last partition before the frontier's."""
    partition: Any = truel.plan(section)[-2]
    [table] = partition.tables
    partition.warm_up()
    rows = disk = 0
    start = time.process_time()
    for part in range(partition.parts):
        solved = partition.rows(partition.block(part))[table.name]
        rows, disk = rows + len(solved), disk + encode(table, solved).size
    seconds, estimate = time.process_time() - start, partition.estimate()
    return {
        "rows": estimate.rows / rows,
        "disk": estimate.disk / disk,
        "time": estimate.core_seconds / seconds,
    }


def random_section(chance: random.Random) -> dict[str, Any]:
    """Cubes, slices and lines, on the faces and off them, samples, and points with labels."""
    size = round(exp(chance.uniform(log(1e4), log(1e6))))
    section: dict[str, Any] = {
        "firing": chance.choice(FIRINGS),
        "air": chance.choice(list(Air)),
        "all_equilibria": chance.random() < 0.25,
    }
    kind = chance.random()
    if kind < 0.08:
        section["sample"] = {"points": size}
    elif kind < 0.16:
        section["points"] = _own_points(chance, size // 10)
    else:
        section |= _axes(chance, size)
    if chance.random() < 0.2:
        filtered = section | {"lineups": chance.sample(list(Lineup), chance.randint(1, 3))}
        try:
            truel.plan(filtered)
        except ValueError:
            return section
        return filtered
    return section


def _axes(chance: random.Random, size: int) -> dict[str, Any]:
    long = chance.sample(_SEATS, chance.randint(1, 3))
    few = [0, 1, 1, 0.5, 0.3, "2/3", 0.9]
    axes: dict[str, Any] = {seat: chance.sample(few, chance.choice([1, 1, 2])) for seat in _SEATS}
    for seat in long:
        low, high = chance.choice([(0, 1), (0, 1), (0.01, 1), (0.2, 0.4), (0.9, 1)])
        axes[seat] = {"from": low, "to": high, "count": round(size ** (1 / len(long)))}
    return axes


def _own_points(chance: random.Random, size: int) -> dict[str, list[Any]]:
    digits = chance.choice([2, 4, 17])
    points = {seat: [round(chance.random(), digits) for _ in range(size)] for seat in _SEATS}
    labels = {
        "name": [f"player {number}" for number in range(size)],
        "group": chance.choices(["control", "treated"], k=size),
        "weight": [chance.random() for _ in range(size)],
    }
    return points | dict(chance.sample(sorted(labels.items()), chance.randint(0, 3)))
