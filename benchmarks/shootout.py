"""A shootout sweep beside a truel sweep of as many rows, and the solver alone by its seats."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.rows import CORES, Row, Usage, run_gamesweep, truel_config
from gamesweep.pipeline.accuracies import block_of, unit_cube
from gamesweep.solvers import shootout
from gamesweep.solvers.shootout import compiled
from gamesweep.solvers.shootout.inputs import read_rules
from gamesweep.solvers.shootout.rules import Status

_GB = 1e9
_POINTS_BY_SEATS = {4: 2**18, 5: 2**18, 6: 2**16, 7: 2**15, 8: 2**17, 10: 2**11, 12: 2**8}


def measure(quick: bool) -> Iterator[Row]:
    """The quick form is sixteen times smaller, so start-up weighs more than the targets allow."""
    shrink = 16 if quick else 1
    with tempfile.TemporaryDirectory() as scratch:
        yield from _sweeps(Path(scratch), 2**22 // shrink, judged=not quick)
    for seats, points in _POINTS_BY_SEATS.items():
        yield _solver(seats, points // shrink, judged=not quick)
    yield _one_question()
    yield _arrays(2**20 // shrink)
    yield _near_ties(300 // (4 if quick else 1))


def _sweeps(folder: Path, points: int, judged: bool) -> Iterator[Row]:
    """The truel's is a grid, which is its quickest kind of sweep."""
    _run(_sample(folder, 2**14))
    _run(truel_config(folder, 2, 2, 2))
    truel = _run(truel_config(folder, 5, 1024, points // 1024))
    quarter, whole = _run(_sample(folder, points // 4)), _run(_sample(folder, points))
    work = f"a sweep of {points:,} Sobol points of five seats"
    ratio, growth = whole.seconds / truel.seconds, whole.seconds / quarter.seconds
    yield Row(
        f"{work}, whole process, against a truel grid of {5 * points:,} rows",
        f"{ratio:.2f} times as long ({whole.seconds:.1f} s against {truel.seconds:.1f} s)",
        "at most 3 times",
        ratio <= 3 if judged else None,
    )
    memory = whole.peak_memory / _GB
    yield Row(f"{work}, peak memory", f"{memory:.2f} GB", "under 2 GB", memory < 2)
    yield Row(
        f"{work}, against a quarter of them",
        f"{growth:.1f} times as long ({whole.seconds:.1f} s against {quarter.seconds:.1f} s)",
        "at most 4 times",
        growth <= 4,
    )


def _sample(folder: Path, points: int) -> Path:
    config = folder / f"shootout-{points}.toml"
    config.write_text(f"[shootout]\nplayers = 5\nsample = {{ points = {points} }}\n")
    return config


def _run(config: Path) -> Usage:
    out = config.with_suffix("")
    usage = run_gamesweep("run", config, "--out", out, "--workers", CORES)
    shutil.rmtree(out)
    return usage


def _solver(seats: int, points: int, judged: bool) -> Row:
    rules, block = read_rules(seats), block_of(unit_cube(points, seats), 0, points)
    compiled.solve_points(block_of(unit_cube(2**14, 5), 0, 2**14), read_rules(5))
    began = time.perf_counter()
    answers = compiled.solve_points(block, rules)
    rate = points / (time.perf_counter() - began)
    counts = dict(zip(Status, np.bincount(compiled.statuses(answers), minlength=3), strict=True))
    mixed, unsolved = counts[Status.MIXED] / points, counts[Status.UNSOLVED] / points
    return Row(
        f"the solver on one core, {points:,} Sobol points of {seats} seats",
        f"{rate:,.0f} points a second; {mixed:.1%} mixed, {unsolved:.3%} unsolved",
        "under 0.2% unsolved" if seats <= 8 else "",
        bool(unsolved < 0.002) if seats <= 8 and judged else None,
    )


def _seconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def _arrays(points: int) -> Row:
    rules, block = read_rules(5), block_of(unit_cube(points, 5), 0, points)
    fights = block.x.T
    shootout.solve_many(fights[: 2**14])
    arrays = _seconds(lambda: shootout.solve_many(fights))
    alone = _seconds(lambda: compiled.solve_points(block, rules))
    return Row(
        f"solve_many, {points:,} Sobol points of five seats, against a sweep's solver alone",
        f"{arrays / alone:.2f} times as long ({points / arrays:,.0f} points a second)",
        "at most 2 times",
        arrays <= 2 * alone,
    )


def _near_ties(bullets: int) -> Row:
    solve = partial(shootout.solve, [0.9, 0.3, 0.1, 0.3], bullets=bullets)
    solve(exact=False)
    integers, fractions = (_seconds(partial(solve, exact=exact)) for exact in (False, True))
    return Row(
        f"near ties of four seats with {bullets} bullets each, in integers against fractions",
        f"{fractions / integers:.0f} times as fast ({integers:.2f} s against {fractions:.2f} s)",
        "",
        None,
    )


def _one_question() -> Row:
    """The skills of Project Euler 481, which are Fibonacci numbers over the next one."""
    skills = [1, 1]
    while len(skills) < 15:
        skills.append(skills[-2] + skills[-1])
    x = [f"{skill}/{skills[-1]}" for skill in skills[:-1]]
    usage = run_gamesweep("shootout", *x, "--air", "forbidden", "--tiebreak", "next", "--json")
    return Row(
        "one question of 14 seats without the air, whole process",
        f"{usage.seconds:.2f} s",
        "at most 2 s",
        usage.seconds <= 2,
    )
