"""Judge fights with turns and limited bullets: lay out their moves, and run `kernel/judging.py`."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import counts, game, graph
from gamesweep.solvers.shootout.evidence import Evidence
from gamesweep.solvers.shootout.game import Position
from gamesweep.solvers.shootout.kernel import judging
from gamesweep.solvers.shootout.kernel.arithmetic import residue
from gamesweep.solvers.shootout.kernel.moves import SHOTS, Moves, Payoffs, Shots
from gamesweep.solvers.shootout.kernel.witnesses import ATTEMPT, Line
from gamesweep.solvers.shootout.positions import all_positions, opening_turns
from gamesweep.solvers.shootout.records import (
    SMALLEST_CHANCE,
    new_record,
    point_arrays,
    unrepresentable,
)
from gamesweep.solvers.shootout.rules import AIR, Behaviour, Rules
from gamesweep.solvers.shootout.solution import Aim, AimAt
from gamesweep.solvers.shootout.verdicts.scripts import priorities


class _Layout(NamedTuple):
    moves: Moves
    number: Callable[[Position], int]


def evidence(points: RoundedPoints, rules: Rules, thorough: bool) -> Evidence:
    if counts.is_too_large_to_bound(rules) or not _fit_floats(rules):
        return Evidence.empty(len(points), rules.players)
    return _run(points, rules, 2 * counts.attempts(rules) - 1, thorough)[0]


def witness(point: RoundedPoints, rules: Rules, number: int) -> AimAt:
    """Return the equilibrium of one fight that has this number in its `Evidence`."""
    layout = _layout(rules)
    _, line = _run(point, rules, number, thorough=True)
    searched = set(line.unsure[: line.unsure.argmin()].tolist())

    def aim_at(position: Position, seat: int) -> Aim:
        at = layout.number(position)
        move = _move(layout.moves.first_move, layout.moves.mover, at, seat)
        chances = line.aims[move]
        if at not in searched:  # All possible options pay everyone the same.
            chances = line.possible[move] >> np.arange(rules.players) & 1
        shares = enumerate((chances / chances.sum()).tolist(), 1)
        return dict(sorted((AIR if t == seat else t, share) for t, share in shares if share))

    return aim_at


def _run(
    points: RoundedPoints, rules: Rules, last_witness: int, thorough: bool
) -> tuple[Evidence, Line]:
    moves, out = _layout(rules).moves, Evidence.empty(len(points), rules.players)
    positions, columns = len(moves.ending), moves.worths.shape[1]
    bounds, payoffs = (
        Payoffs(np.zeros((positions, 2, width)), np.zeros((positions, 2, width), np.int64))
        for width in (columns, columns - 1)
    )
    line = Line(
        attempt=new_record(ATTEMPT),
        payoffs=payoffs,
        known=bounds.residues,
        possible=np.zeros_like(moves.legal),
        aims=np.zeros(moves.after.shape),
        unsure=np.zeros(positions + 1, np.int64),
    )
    given, scripts = point_arrays(points, with_residues=True), priorities(points, rules)
    shots = _shots(rules, float(moves.worths.max()))
    judging.judge_points(shots, moves, bounds, line, given, scripts, last_witness, thorough, out)
    out.put(unrepresentable(points, given), Evidence.empty(1, rules.players))
    return out, line


def _fit_floats(rules: Rules) -> bool:
    """Return whether the rules' own numbers have residues, and floats that do not underflow."""
    exposures = _exposures(rules).ravel()
    numbers = (*exposures, *1 - exposures, *rules.worth, rules.discount)
    return all(residue(n) >= 0 and not 0 < n < SMALLEST_CHANCE for n in numbers)


def _exposures(rules: Rules) -> np.ndarray:
    """Return the chance that a hit does harm, by shooter and option, in fractions."""
    seats = rules.seats
    return np.array([[game.exposure(rules, s, v) * (s != v) for v in seats] for s in seats])


def _shots(rules: Rules, largest_total: float) -> Shots:
    shots, seats = new_record(SHOTS), slice(rules.players)
    shots.seats, shots.discount = rules.players, rules.discount
    shots.team[seats] = [team - 1 for team in rules.teams]
    shots.chooses[seats] = [behaviour is Behaviour.BEST for behaviour in rules.behaviour]
    exposures = _exposures(rules)
    shots.cover[seats, seats], shots.exposure[seats, seats] = 1 - exposures, exposures
    shots.exposure_residue[seats, seats] = [list(map(residue, row)) for row in exposures]
    for ways in rules.seats:
        shots.turn_residue[ways] = residue(rules.discount / ways)
        shots.share_residue[ways] = residue(Fraction(1, ways))
    shots.rounding = 1e-13 + 1e-15 * sum(rules.bullets or ())
    shots.slack = 2 * rules.players * shots.rounding * largest_total
    return shots


@lru_cache(1)
def _layout(rules: Rules) -> _Layout:
    lay_out = _from_graph if rules.has_kernel else _from_description
    alive, at, mover, legal, after, number = lay_out(rules)
    first_move = np.searchsorted(at, np.arange(len(alive) + 1))
    turns = opening_turns(rules)
    openings = np.full((rules.players, max(map(len, turns.values()), default=1)), -1)
    for seat, own in turns.items():
        targets = game.targets(rules, rules.seats, seat)
        if AIR in targets and len(targets) > 1 and rules.behaviour[seat - 1] is Behaviour.BEST:
            openings[seat - 1] = [_move(first_move, mover, number(t.position), seat) for t in own]
    starts = np.array([number(start) for start in game.starts(rules)])
    ending, worths, worth_residues = _worths(rules, alive)
    reached = _reached(first_move, after, starts)
    moves = Moves(
        reached, first_move, ending, mover, legal, after, openings, starts, worths, worth_residues
    )
    return _Layout(moves, number)


def _move(first_move: np.ndarray, mover: np.ndarray, position: int, seat: int) -> int:
    begin, end = first_move[position : position + 2].tolist()
    return begin + mover[begin:end].tolist().index(seat - 1)


_Arrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, Callable[..., int]]
"""Who stands, by position. Then by move: its position, mover, options and next positions. Last, the
function that numbers a position."""


def _from_graph(rules: Rules) -> _Arrays:
    """Lay out a fight under the kernels' rules, which may have too many positions to list."""
    built = graph.build(rules)
    at, mover, after = graph.moves(built)
    alive = built.alive[at]
    may_hold = (np.bitwise_count(alive) > 2) & rules.allows_air
    legal = np.where(may_hold, alive, alive ^ 1 << mover)
    return built.alive, at, mover, legal, after, partial(graph.number_of, built, rules)


def _from_description(rules: Rules) -> _Arrays:
    positions = all_positions(rules)[::-1]
    numbers = {position: number for number, position in enumerate(positions)}
    turns = [turn for p in positions for turn in game.turns(rules, p) if turn.shooters]
    at, mover, legal = np.zeros((3, len(turns)), np.int64)
    after = np.zeros((len(turns), rules.players), np.int64)
    for move, turn in enumerate(turns):
        (seat,) = turn.shooters
        at[move], mover[move] = numbers[turn.position], seat - 1
        after[move] = numbers[game.after(rules, *turn)]
        for target in game.targets(rules, turn.position.alive, seat):
            legal[move] |= 1 << (target or seat) - 1
            if target != AIR:
                after[move, target - 1] = numbers[game.after(rules, *turn, (target,))]
    alive = np.array([sum(1 << seat - 1 for seat in position.alive) for position in positions])
    return alive, at, mover, legal, after, numbers.__getitem__


def _worths(rules: Rules, alive: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mask of the teams standing in each position, and each mask's row of payoffs."""
    ending, teams = np.zeros_like(alive), max(rules.teams)
    for seat, team in enumerate(rules.teams):
        ending |= (alive >> seat & 1) << team - 1
    stands = np.arange(1 << teams)[:, None] >> np.arange(teams) & 1
    standing, each = stands.sum(axis=1), (Fraction(0), *rules.worth)

    def table(convert: Callable[[Fraction], float]) -> np.ndarray:
        paid = np.array([(convert(worth), convert(worth * n)) for n, worth in enumerate(each)])
        return np.column_stack([stands * paid[standing, :1], paid[standing, 1]])

    return ending, table(float), table(residue)


def _reached(first_move: np.ndarray, after: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """List the positions that some play can lead to."""
    is_reached = np.zeros(len(first_move) - 1, bool)
    is_reached[starts] = True
    judging.mark_reached(first_move, after, is_reached)
    return np.flatnonzero(is_reached)
