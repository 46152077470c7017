"""Solve many shootouts in compiled code, and again exactly where rounding leaves a doubt."""

import math
from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.shootout import counts, exact, graph, integers
from gamesweep.solvers.shootout.game import Position, targets
from gamesweep.solvers.shootout.kernel import limited, newton, plain, unlimited
from gamesweep.solvers.shootout.kernel.arithmetic import residue
from gamesweep.solvers.shootout.kernel.margins import MarginTable
from gamesweep.solvers.shootout.kernel.sets import Plays
from gamesweep.solvers.shootout.kernel.work import (
    DOUBTFUL,
    MIXED,
    SEVERAL,
    TIED,
    UNSETTLED,
    UNSOLVED,
    Answers,
    PointArrays,
    Work,
)
from gamesweep.solvers.shootout.positions import openings
from gamesweep.solvers.shootout.records import new_fight, new_numbers
from gamesweep.solvers.shootout.rules import AIR, Firing, Rules, Status
from gamesweep.solvers.shootout.solution import Aim, Number, Opening, Policy, Solution, spread

_SMALLEST_CHANCE = 1e-100
"""A point with a smaller chance of a hit or a miss is solved exactly, since floats underflow."""
_NO_RESIDUES = np.empty((0, 0), np.int64)
_MOST_VALUES_OF_A_COARSE_GRID = 64


class Pass(Enum):
    """The passes over a batch of shootouts, fastest first.

    Each takes the fights in which the pass before met a near tie: vectorised floats, then plain
    floats, then floats with exact tests of equality modulo a prime.
    """

    PLAIN = auto()
    FLOATS = auto()
    RESIDUES = auto()


def solve_points(points: RoundedPoints, rules: Rules) -> Answers:
    """Solve a shootout in compiled code for each set of accuracies in `points`.

    Where no equilibrium is found, only the status flags and the players' ranks are set.
    """
    solver = _Solver(rules)
    passes = [Pass.PLAIN] * _are_mostly_plain(points, rules) + [Pass.FLOATS, Pass.RESIDUES]
    answers = solver.run(points, passes[0])
    for following in passes[1:]:
        left = np.flatnonzero(answers.flags & TIED)
        for column, again in zip(answers, solver.run(points.take(left), following), strict=True):
            column[left] = again
    for at in np.flatnonzero(answers.flags & DOUBTFUL).tolist():
        if counts.can_settle(accuracies := points.exact(at), rules):
            _store(solver.solve_exactly(accuracies), answers, at)
        else:
            answers.flags[at] |= UNSETTLED
    blank_unsolved(answers)
    return answers


def blank_unsolved(answers: Answers) -> None:
    """Set the results of shootouts without an equilibrium to NaN, and their targets to -1."""
    unsolved = np.flatnonzero(answers.flags & UNSOLVED)
    for name, column in answers._asdict().items():
        if name not in ("flags", "rank"):
            column[unsolved] = -1 if name == "target" else np.nan


def statuses(answers: Answers) -> np.ndarray:
    """Return each shootout's status as an index into `Status`: 0 pure, 1 mixed, 2 unsolved."""
    return np.where(answers.flags & UNSOLVED, 2, answers.flags & MIXED > 0).astype(np.int8)


def are_among_several(answers: Answers) -> np.ndarray:
    """Return whether each point's equilibrium was chosen among several."""
    return answers.flags & SEVERAL > 0


def are_settled(answers: Answers) -> np.ndarray:
    """Return whether each point's near ties were all decided exactly, and none by rounding."""
    return answers.flags & UNSETTLED == 0


def solve(
    accuracies: tuple[Fraction, ...], rules: Rules, on_settling: Callable[[], None] = lambda: None
) -> Solution:
    """Solve one shootout in compiled code, keeping every player's aim in every position.

    If floats leave a near tie, call `on_settling` before solving the fight again exactly.
    """
    point = RoundedPoints(Values.of_fractions(accuracies), np.arange(rules.players)[:, None])
    solver = _Solver(rules)
    answers = solver.run(point, Pass.FLOATS)
    if answers.flags[0] & TIED:
        answers = solver.run(point, Pass.RESIDUES)
    if answers.flags[0] & DOUBTFUL and counts.can_settle(accuracies, rules):
        on_settling()
        return solver.solve_exactly(accuracies)
    return solver.solution(answers)


class _Solver:
    """Runs the compiled shootout solver under one set of rules.

    Its working arrays keep the strategy of the last fight solved.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, seats = rules, rules.players
        if rules.bullets is None:
            choices = 1 << seats
            fire, entered = np.zeros((choices, seats)), np.zeros(choices, bool)
            self.plays = Plays(MarginTable.of(seats), fire, entered)
            positions = choices * (seats if rules.firing is Firing.FIXED else 1)
        else:
            self.graph = graph.build(rules)
            positions = choices = len(self.graph.code)
        self.work = Work(
            fight=new_fight(rules),
            floats=new_numbers(rules, np.float64, float),
            residues=new_numbers(rules, np.int64, residue),
            payoffs=np.zeros((positions, seats)),
            payoff_residues=np.zeros((positions, seats), np.int64),
            victims=np.zeros((choices, seats), np.uint16),
            reached=np.zeros(positions),
        )

    def run(self, points: RoundedPoints, how: Pass) -> Answers:
        with_residues = how is Pass.RESIDUES
        values, picks = points.values, np.ascontiguousarray(points.picks.T)
        residues = _residues(values, picks) if with_residues else _NO_RESIDUES
        given = PointArrays(values.hit[picks], values.miss[picks], values.order[picks], residues)
        answers = empty_answers(*picks.shape)
        fight, floats = self.work.fight, self.work.floats
        if how is Pass.PLAIN:
            plain.solve_points(
                fight, floats, plain.LaneArrays.of(self.rules.players), given, answers
            )
        elif self.rules.bullets is None:
            while not unlimited.solve_points(self.work, self.plays, given, with_residues, answers):
                fight["found"] = newton.search(fight, floats, self.plays.table)
        else:
            limited.solve_points(self.work, self.graph, given, with_residues, answers)
        answers.flags[_unrepresentable(values, picks, given)] |= DOUBTFUL | UNSOLVED
        return answers

    def solve_exactly(self, accuracies: tuple[Fraction, ...]) -> Solution:
        """Solve a shootout in exact arithmetic, after floats met a tie too near to decide."""
        if self.rules.bullets is None:
            return exact.solve(accuracies, self.rules, in_floats=True)
        return integers.solve(accuracies, self.rules, self.graph)

    def solution(self, answers: Answers) -> Solution:
        flags, turns = answers.flags[0], answers.turns.item()
        if flags & UNSOLVED:
            return Solution(Status.UNSOLVED, settled=False if flags & DOUBTFUL else None)
        first = openings(self.rules)
        return Solution(
            status=Status.MIXED if flags & MIXED else Status.PURE,
            payoffs=tuple(answers.payoff[0].tolist()),
            wins=tuple(answers.win[0].tolist()),
            survivals=tuple(answers.survival[0].tolist()),
            turns=None if math.isnan(turns) else turns,
            regret=answers.regret.item(),
            several=bool(flags & SEVERAL),
            openings=tuple(
                self._opening(first[seat], seat, gain) if seat in first else None
                for seat, gain in enumerate(answers.air_gain[0].tolist(), 1)
            ),
            policy=Policy(self.rules, self._aim_at),
            settled=not flags & DOUBTFUL,
        )

    def _opening(self, position: Position, seat: int, air_gain: float) -> Opening:
        payoffs = self.work.fight["options"][seat - 1].tolist()
        options = {target: payoffs[target] for target in targets(self.rules, position.alive, seat)}
        return Opening(self._aim_at(position, seat), options, air_gain if AIR in options else None)

    def _aim_at(self, position: Position, seat: int) -> Aim:
        if self.rules.bullets is None:
            row = sum(1 << (standing - 1) for standing in position.alive)
        else:
            row = self.graph.position[graph.code_of(self.rules, position)]
        mask = self.work.victims[row, seat - 1].item()
        fire = self.plays.fire[row, seat - 1] if self.rules.bullets is None else mask > 0
        return spread(float(fire), tuple(s for s in position.alive if mask >> (s - 1) & 1))


def _are_mostly_plain(points: RoundedPoints, rules: Rules) -> bool:
    """Return whether to try the vectorised shootout solver, which gives up on any tie.

    A coarse grid of accuracies has too many ties for it.
    """
    values = points.values
    is_fine = values.are_doubles or len(values.hit) > _MOST_VALUES_OF_A_COARSE_GRID
    return is_fine and counts.has_plain_points(rules)


def _residues(values: Values, picks: np.ndarray) -> np.ndarray:
    """Return each accuracy modulo a large prime, for exact tests of whether payoffs are equal.

    The array is empty if the floats are the exact accuracies.
    """
    if values.are_doubles:
        return _NO_RESIDUES
    table = np.zeros(len(values.hit), np.int64)
    table[picks] = 1
    for place in np.flatnonzero(table).tolist():
        table[place] = residue(values.exact(place))
    return table[picks]


def _unrepresentable(values: Values, picks: np.ndarray, given: PointArrays) -> np.ndarray:
    """Return the indices of the shootouts that the compiled solver cannot represent.

    They have an accuracy very near 0 or 1, or one whose denominator is a multiple of the prime that
    is used to test for ties.
    """
    extreme = np.minimum(given.hit, given.miss) < _SMALLEST_CHANCE
    for place in np.unique(picks[extreme]).tolist():
        if values.exact(place) in (0, 1):
            extreme &= picks != place
    return np.union1d(np.flatnonzero(extreme), np.flatnonzero(given.residue < 0)) // len(picks.T)


def _store(solution: Solution, answers: Answers, at: int) -> None:
    flags = {Status.PURE: 0, Status.MIXED: MIXED, Status.UNSOLVED: UNSOLVED}
    answers.flags[at] = flags[solution.status] | SEVERAL * bool(solution.several) | DOUBTFUL
    if solution.openings is None:
        return
    answers.regret[at], answers.turns[at] = _or_nan(solution.regret), _or_nan(solution.turns)
    answers.payoff[at], answers.win[at] = solution.payoffs, solution.wins
    answers.survival[at] = solution.survivals
    for seat, opening in enumerate(solution.openings):
        answers.target[at, seat] = opening.target if opening and opening.target is not None else -1
        answers.fire[at, seat] = _or_nan(opening.fire if opening else None)
        answers.air_gain[at, seat] = _or_nan(opening.air_gain if opening else None)


def _or_nan(number: Number | None) -> Number:
    return math.nan if number is None else number


def empty_answers(points: int, seats: int) -> Answers:
    return Answers(
        np.empty(points, np.uint8),
        *np.empty((2, points)),
        *np.empty((2, points, seats), np.int8),
        *(np.empty((points, seats)) for _ in range(5)),
    )
