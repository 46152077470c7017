"""The checks that `verify` runs on shootouts: properties of every row, and re-solved samples."""

from collections.abc import Iterator
from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block
from gamesweep.pipeline.accuracies.checks import holds, row_of, sample_of
from gamesweep.pipeline.plan import Check, Table
from gamesweep.pipeline.sweeps.shootout.tables import ACCURACIES, POINTS, SEATS
from gamesweep.solvers.shootout import Solution, api, counts
from gamesweep.solvers.shootout.exact import rounded
from gamesweep.solvers.shootout.rules import (
    AIR,
    MOST_REGRET,
    AirBest,
    Behaviour,
    Firing,
    Rules,
    Status,
)

_TOLERANCE = 1e-9
_FRACTION_STEPS_PER_PART, _KERNEL_STEPS_PER_PART = 100_000, 2**26
"""The most solver operations spent on checking one output file. One fight is always checked."""
_ENGINE_OUTCOMES_PER_PART = 30_000
_PLACED = "the points are the config's"


def check(points: pa.Table, seats: pa.Table, block: Block, rules: Rules) -> Iterator[Check]:
    placed = [
        _counted(POINTS, points, len(block)) or _points_placed(points, block),
        _counted(SEATS, seats, len(block) * rules.players) or _seats_placed(seats, block, rules),
    ]
    yield from placed
    if len(block) and not any(check.failure for check in placed):
        unsolved = np.array(points["status"].to_pylist()) == Status.UNSOLVED
        regret = points["regret"].to_numpy()
        certified = np.where(unsolved, np.isnan(regret), regret < MOST_REGRET)
        yield holds(POINTS, "every play is certified, or unsolved", certified)
        yield from _laws(seats, unsolved, rules)
        if "air_best" in seats.column_names:
            yield from _verdict_laws(seats, rules)
        yield from _solved_again(points, seats, block, rules)


def _counted(table: Table, rows: pa.Table, wanted: int) -> Check | None:
    failure = f"it has {rows.num_rows:,} rows, not {wanted:,}"
    return None if rows.num_rows == wanted else Check(table.name, _PLACED, failure)


def _points_placed(points: pa.Table, block: Block) -> Check:
    x = np.array([points[name].to_numpy() for name in ACCURACIES])
    there, absent = np.split(x, [len(block.picks)])
    lawful = (there == block.x).all(axis=0) & np.isnan(absent).all(axis=0)
    return holds(POINTS, _PLACED, lawful & (points["point"].to_numpy() == block.numbers))


def _seats_placed(seats: pa.Table, block: Block, rules: Rules) -> Check:
    wanted = {
        "point": block.numbers[:, None],
        "seat": np.array(rules.seats),
        "accuracy": block.x.T,
        "rank": block.ranks,
    }
    fits = [_by_point(seats, name, rules) == values for name, values in wanted.items()]
    return holds(SEATS, _PLACED, np.all(fits, axis=0).ravel())


def _laws(seats: pa.Table, unsolved: np.ndarray, rules: Rules) -> Iterator[Check]:
    names = ("target", "fire", "air_gain", "win", "survival", "payoff")
    target, fire, gain, win, survival, payoff = columns = [
        _by_point(seats, n, rules) for n in names
    ]
    blank = np.isnan(columns).all(axis=0)

    def law(name: str, lawful: np.ndarray) -> Check:
        return holds(SEATS, name, np.where(unsolved[:, None], blank, lawful).ravel())

    def at_most(one: Any, other: Any) -> np.ndarray:
        return one <= other + _TOLERANCE * (1 + abs(other))

    # [seat, seat]: whether the two are in one team. Without teams, each seat is its own.
    teammates = np.equal.outer(rules.teams, rules.teams)
    team_stands_at_least = (survival[:, None] * teammates).max(axis=2)
    team_stands_at_most = np.minimum(survival @ teammates, 1)
    one_is_left = (win / teammates.sum(axis=0)).sum(axis=1, keepdims=True)
    ordered = (win >= 0) & at_most(win, team_stands_at_most) & (survival <= 1)
    if rules.firing is not Firing.SIMULTANEOUS:  # A volley can leave nobody.
        ordered &= at_most(2 - one_is_left, survival.sum(axis=1, keepdims=True))
    yield law("chances sum as they should", ordered & at_most(one_is_left, 1))

    lone, best, worst = (float(rules.worth[place]) for place in (0, 1, -1))
    least = (lone * win + worst * (team_stands_at_least - win)) * (rules.discount == 1)
    most = lone * win + best * (team_stands_at_most - win)
    yield law("payoffs fit the chances", at_most(least, payoff) & at_most(payoff, most))

    # An order drawn by lot reports means over the orders, in which a seat may act differently.
    chooses = (np.array(rules.behaviour) == Behaviour.BEST) & (rules.firing is not Firing.LOT)
    slack = 0 if rules.has_kernel else MOST_REGRET
    unwise = chooses & (((gain > slack) & (fire > 0)) | ((gain < -slack) & (fire < 1)))
    yield law("seats hold where holding gains", ~unwise & ((fire == 0) == (target == AIR)))


def _verdict_laws(seats: pa.Table, rules: Rules) -> Iterator[Check]:
    gain = _by_point(seats, "air_gain", rules)
    has_choice = (~np.isnan(gain) & (np.array(rules.behaviour) == Behaviour.BEST)).ravel()
    verdicts = np.array(seats["air_best"].to_pylist(), object)
    fitting = np.where(gain.ravel() > 0, AirBest.ALWAYS, AirBest.NEVER)
    fits = (verdicts == fitting) | (verdicts == AirBest.DEPENDS) | (verdicts == AirBest.OPEN)
    is_null = seats["air_best"].is_null().to_numpy()
    yield holds(SEATS, "verdicts fit the gains", np.where(has_choice, fits, is_null))


def _solved_again(points: pa.Table, seats: pa.Table, block: Block, rules: Rules) -> Iterator[Check]:
    """Solve a sample of the stored shootouts again, and check that their rows agree.

    Small fights are solved in exact fractions, and large ones in floats. Fractions can prove what
    floats left open, so a verdict or `several` is compared only where both have an answer.
    """
    sample = np.random.default_rng(0).permutation(sample_of(len(block))).tolist()
    exact, size = _how_to_solve_again([block.exact(at) for at in sample], rules)
    # A file without verdicts is from a release in which `several` had another meaning.
    has_verdicts = "air_best" in seats.column_names
    names = [n for n in ("status", "turns", "settled") if n in points.column_names]
    of_points = of_seats = None
    for at in sample[: max(1, size)]:
        solve = api.solve_checked if has_verdicts else api.find_equilibrium
        solution = solve(block.exact(at), rules, exact, force=True)
        fight = {name: getattr(solution, name) for name in names}
        if has_verdicts and None not in (solution.several, points["several"][at].as_py()):
            fight["several"] = solution.several
        of_points = of_points or _difference(points, at, fight)
        for seat in range(rules.players):
            row, wanted = at * rules.players + seat, _seat_row(solution, seat)
            if not has_verdicts or AirBest.OPEN in (
                wanted["air_best"],
                seats["air_best"][row].as_py(),
            ):
                del wanted["air_best"]
            of_seats = of_seats or _difference(seats, row, wanted)
    if not exact and "settled" not in names:
        hint = " (the release that wrote this file let rounding decide near ties in large fights)"
        of_points, of_seats = (failure and failure + hint for failure in (of_points, of_seats))
    name = f"a sample solved again {'exactly' if exact else 'in floats'}"
    yield Check(POINTS.name, name, of_points)
    yield Check(SEATS.name, name, of_seats)


def _how_to_solve_again(sample: list[tuple[Fraction, ...]], rules: Rules) -> tuple[bool, int]:
    """Return whether to check stored shootouts in exact fractions, and how many to solve again.

    Results of the general solver are checked in floats, since fractions would separate payoffs that
    it counts as tied. That check is still independent: solving one fight runs the rules anew, and
    reuses nothing that the sweep recorded.
    """
    if not rules.has_kernel:
        return False, _ENGINE_OUTCOMES_PER_PART // counts.engine_outcomes(rules)
    steps = max(counts.fraction_steps(accuracies, rules) for accuracies in sample)
    if steps <= counts.MOST_FRACTION_STEPS_TO_VERIFY:
        return True, int(_FRACTION_STEPS_PER_PART / steps)
    return False, _KERNEL_STEPS_PER_PART // counts.kernel_steps(rules)


def _seat_row(solution: Solution, seat: int) -> dict[str, Any]:
    opening = solution.openings[seat] if solution.openings else None
    outcomes = {"win": solution.wins, "survival": solution.survivals, "payoff": solution.payoffs}
    return {
        **{
            name: getattr(opening, name, None)
            for name in ("target", "fire", "air_gain", "air_best")
        },
        **{name: values and values[seat] for name, values in outcomes.items()},
    }


def _difference(rows: pa.Table, at: int, wanted: dict[str, Any]) -> str | None:
    row = row_of(rows, at)
    for name, value in wanted.items():
        found = row[name]
        if isinstance(found, float) and value is not None:
            value = rounded(value)
            if isclose(found, value, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
                continue
        if found != value:
            return f"row {at + 1:,} has {name} = {found}, not {value}"
    return None


def _by_point(seats: pa.Table, name: str, rules: Rules) -> np.ndarray:
    """Return a column of `shootout_seats` as an array by fight and seat, with NaN for null."""
    return seats[name].to_numpy().reshape(-1, rules.players)
