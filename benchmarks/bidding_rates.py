"""Compare the bidding game's estimates with measurements, and refit `estimates/rates.py`.

    python -m benchmarks.bidding_rates        prints new values of SECONDS for this machine

As a group of the benchmarks, it reports how far the present estimates are out.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import tomli_w
from scipy.optimize import nnls

from benchmarks.rows import CORES, Row, run_gamesweep
from gamesweep.pipeline.execution.sweep import Sweep
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.store.parquet import encode
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.pipeline.sweeps.bidding import graph, plan
from gamesweep.pipeline.sweeps.bidding.rows import rows_of
from gamesweep.pipeline.sweeps.bidding.tasks import SplitGame
from gamesweep.solvers.bidding import compiled
from gamesweep.solvers.bidding.compiled import links, patterns, states
from gamesweep.solvers.bidding.estimates import cost, rates
from gamesweep.solvers.bidding.game.problem import Problem

_GAMES = [
    {"cards": 11},
    {"cards": 13, "objective": "points"},
    {"cards": 9, "ties": "carry"},
    {"cards": 13, "ordering": "descending"},
    {"cards": 8, "ordering": "all", "objective": "points"},
]


def measure(quick: bool) -> Iterator[Row]:
    for section in _sections(quick):
        with tempfile.TemporaryDirectory() as scratch:
            config, out = Path(scratch, "game.toml"), Path(scratch, "out")
            config.write_text(tomli_w.dumps({"bidding": section}))
            estimate = Sweep.of(config, GAMES, out, (), workers=CORES).forecast(False).seconds
            seconds = run_gamesweep("run", config, "--out", out, "--workers", CORES).seconds
        yield Row(
            ", ".join(f"{key} {value}" for key, value in section.items()),
            f"{estimate:.1f} s by --dry-run, {seconds:.1f} s by the clock",
            "within 30% from 10 cards",
            None if section["cards"] < 10 else abs(estimate / seconds - 1) < 0.3,
        )
    chance = random.Random(0)
    ratios = [_disk_ratio(_random_section(chance)) for _ in range(40 if quick else 200)]
    low, middle, high = np.quantile(ratios, [0, 0.5, 1])
    yield Row(
        f"estimated over written bytes, in {len(ratios)} random bidding configs",
        f"{low:.2f} to {high:.2f}, median {middle:.2f}",
    )


def fit() -> dict[str, float]:
    """By least squares over the layers, in which each counts by the root of its time."""
    work, seconds = [], []
    for section in _sections(quick=False):
        problem = plan(section)[0].problem(0)
        seconds += _time_layers(problem)
        layers = cost.layer_costs(problem)[1:]
        work += [[layer.work.get(unit, 0) for unit in rates.SECONDS] for layer in layers]
    known, weights = np.array([*rates.SECONDS.values()]), 1 / np.sqrt(np.add(seconds, 0.05))
    factors, _ = nnls(work * known * weights[:, None], seconds * weights)
    return dict(zip(rates.SECONDS, (factors * known).tolist(), strict=True))


def _sections(quick: bool) -> Iterator[dict[str, Any]]:
    for precision in ({}, {"tolerance": 1e-3}):
        _time_layers(plan({"cards": 6, **precision})[0].problem(0))  # Compiles.
        for game in _GAMES:
            yield game | {"cards": game["cards"] - quick} | precision


def _time_layers(problem: Problem) -> list[float]:
    """Core seconds as a sweep spends them: in its tasks, on every core, with any checkpoints."""
    for module in (links, patterns, states):
        for function in vars(module).values():
            getattr(function, "cache_clear", lambda: None)()
    layers, seconds = range(problem.cards + 1), []
    outline = replace(graph.outline_of(problem), split=layers)
    bands = {left: outline.bands_in(left) for left in layers}
    game = SplitGame(problem, bands, outline.checkpointed, keeps=False)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(CORES) as cores:
        saved = StoredCheckpoints(Directory(Path(scratch)), "checkpoints", "")
        workspace: Any = SimpleNamespace(checkpoints=saved)
        below: list[Any] = []
        for left in layers:
            shares, start = outline.shares(problem, left), time.perf_counter()
            tasks = [cores.submit(game.solve, share, workspace, *below) for share in shares]
            below = [pieces for task in tasks if (pieces := task.result())]
            seconds.append((time.perf_counter() - start) * min(CORES, len(shares)))
    return seconds[1:]


def _random_section(chance: random.Random) -> dict[str, Any]:
    """One that is quick to solve, and writes more than its files' own headers."""
    while True:
        cards, leads = chance.randint(2, 8), chance.choice([1, 1, 3, 20, 300, 5000])
        section = {
            "prizes": chance.choice(
                [
                    [*range(1, cards + 1)],
                    [2**power for power in range(cards)],
                    chance.choices(range(-2, 9), k=cards),
                    chance.choices(range(1, 1000), k=cards),
                ]
            ),
            "objective": chance.choice(["win", "points"]),
            "ties": chance.choice(["discard", "carry"]),
            "ordering": chance.choice(["shuffled", "descending", "all"]),
            "lead": [*range(-(leads // 2), leads - leads // 2)],
            "depth": chance.choice([0, 0, 1, 2, 3]),
            "ranges": False,
        }
        [partition] = plan(section)
        estimate = partition.estimate()
        if partition.parts == 1 and estimate.rows > 5000 and estimate.core_seconds < 0.6:
            return section


def _disk_ratio(section: dict[str, Any]) -> float:
    [partition] = plan(section)
    rows = rows_of(compiled.solve(partition.problem(0)), partition.ranges)
    written = sum(encode(table, rows[table.name]).size for table in partition.tables)
    return partition.estimate().disk / written


if __name__ == "__main__":
    for unit, seconds in fit().items():
        print(f'    "{unit}": {seconds:.2g},')
