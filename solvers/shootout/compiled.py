"""Solve many shootouts in compiled code, and again exactly where rounding leaves a doubt."""

import math
from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import counts, exact, graph, integers, records
from gamesweep.solvers.shootout.evidence import (
    ALWAYS,
    NEVER,
    NOTHING,
    Evidence,
    blank_without_choice,
)
from gamesweep.solvers.shootout.game import Position, targets
from gamesweep.solvers.shootout.kernel import forks, limited, newton, plain, unlimited
from gamesweep.solvers.shootout.kernel.arithmetic import residue
from gamesweep.solvers.shootout.kernel.margins import MarginTable
from gamesweep.solvers.shootout.kernel.sets import Plays
from gamesweep.solvers.shootout.kernel.work import (
    CUT_SHORT,
    DOUBTFUL,
    FORKED,
    MIXED,
    SEVERAL,
    TIED,
    UNPROVED,
    UNSETTLED,
    UNSOLVED,
    Answers,
    PointArrays,
    Work,
)
from gamesweep.solvers.shootout.positions import openings
from gamesweep.solvers.shootout.rules import AIR, AirBest, Firing, Rules, Status
from gamesweep.solvers.shootout.solution import (
    Aim,
    AimAt,
    Number,
    Opening,
    Policy,
    Solution,
    as_only_equilibrium,
    spread,
)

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
    """Solve a fight for each point. With unlimited bullets, also fill in the verdicts."""
    solver = _Solver(rules, counts.trials(rules))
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
    blank_without_choice(answers.air_best, answers.air_gain, rules)
    return answers


def evidence(points: RoundedPoints, rules: Rules, thorough: bool) -> Evidence:
    """Go through the equilibria of fights with unlimited bullets."""
    solver = _Solver(rules, counts.trials(rules), thorough)
    left = np.flatnonzero(solver.run(points, Pass.FLOATS).flags & TIED)
    found = solver.evidence
    solver.run(points.take(left), Pass.RESIDUES)
    found.put(left, solver.evidence)
    return found


def witness(point: RoundedPoints, rules: Rules, number: int) -> AimAt:
    """Return the equilibrium of one fight that has this number in its `Evidence`."""
    solver = _Solver(rules, most_trials=number, thorough=True)
    solver.run(point, Pass.RESIDUES)
    return solver.aim_at


def load_search(rules: Rules) -> None:
    """Load or compile the search for mixed equilibria, if a large sweep is likely to need it."""
    is_fixed = rules.has_kernel and rules.firing is Firing.FIXED
    if is_fixed and rules.allows_air and rules.bullets is None and rules.players >= 5:
        solver = _Solver(rules)
        newton.search(solver.work.fight, solver.work.floats, solver.plays.table)


def blank_unsolved(answers: Answers) -> None:
    """Set the results of shootouts without an equilibrium to NaN, and their targets to -1."""
    unsolved = np.flatnonzero(answers.flags & UNSOLVED)
    for name, column in answers._asdict().items():
        if name not in ("flags", "rank"):
            column[unsolved] = np.nan if column.dtype.kind == "f" else -1


def statuses(answers: Answers) -> np.ndarray:
    """Return each shootout's status as an index into `Status`: 0 pure, 1 mixed, 2 unsolved."""
    return np.where(answers.flags & UNSOLVED, 2, answers.flags & MIXED > 0).astype(np.int8)


def have_several(answers: Answers) -> np.ndarray:
    """Return by fight: 1 if two equilibria pay differently, 0 if all pay the same, or `NOTHING`."""
    unknown = answers.flags & (UNPROVED | CUT_SHORT | UNSOLVED) > 0
    is_several = answers.flags & (SEVERAL | UNSOLVED) == SEVERAL
    return np.where(is_several, 1, NOTHING * unknown).astype(np.int8)


def are_settled(answers: Answers) -> np.ndarray:
    """Return whether each point's near ties were all decided exactly, and none by rounding."""
    return answers.flags & UNSETTLED == 0


def solve(
    accuracies: tuple[Fraction, ...], rules: Rules, on_settling: Callable[[], None] = lambda: None
) -> Solution:
    """Solve one shootout in compiled code, keeping every player's aim in every position.

    If floats leave a near tie, call `on_settling` before solving the fight again exactly.
    """
    point, solver = records.one_point(accuracies), _Solver(rules)
    answers = solver.run(point, Pass.FLOATS)
    if answers.flags[0] & TIED:
        answers = solver.run(point, Pass.RESIDUES)
    if answers.flags[0] & DOUBTFUL and counts.can_settle(accuracies, rules):
        on_settling()
        return solver.solve_exactly(accuracies)
    solution = solver.solution(answers)
    if rules.bullets is None and not answers.flags[0] & (FORKED | CUT_SHORT | UNSOLVED):
        return as_only_equilibrium(solution, rules)
    return solution


class _Solver:
    """Runs the kernels under one set of rules. Its arrays keep the last fight's strategy.

    With unlimited bullets, it tries up to `last_trial` further equilibria of each fight, and keeps
    the last run's `evidence`.
    """

    def __init__(self, rules: Rules, most_trials: int = 0, thorough: bool = False) -> None:
        self.rules, seats = rules, rules.players
        if rules.bullets is None:
            choices = 1 << seats
            fire, entered = np.zeros((choices, seats)), np.zeros(choices, bool)
            self.plays = Plays(MarginTable.of(seats), fire, entered, np.zeros(choices, forks.FORK))
            positions = choices * (seats if rules.firing is Firing.FIXED else 1)
        else:
            self.graph = graph.build(rules)
            positions = choices = len(self.graph.code)
        self.work = Work(
            fight=records.new_fight(rules),
            floats=records.new_numbers(rules, np.float64, float),
            residues=records.new_numbers(rules, np.int64, residue),
            payoffs=np.zeros((positions, seats)),
            payoff_residues=np.zeros((positions, seats), np.int64),
            victims=np.zeros((choices, seats), np.uint16),
            reached=np.zeros(positions),
        )
        self.work.fight.most_trials, self.work.fight.thorough = most_trials, thorough

    @np.errstate(all="ignore")  # Interpreted kernels divide by 0 where the result is not used.
    def run(self, points: RoundedPoints, how: Pass) -> Answers:
        with_residues, seats = how is Pass.RESIDUES, self.rules.players
        given = records.point_arrays(points, with_residues)
        answers, refused = empty_answers(len(points), seats), records.unrepresentable(points, given)
        if how is Pass.PLAIN:
            lanes = plain.LaneArrays.of(seats)
            plain.solve_points(self.work.fight, self.work.floats, lanes, given, answers)
            answers.air_best[:] = np.where(answers.air_gain > 0, np.int8(ALWAYS), np.int8(NEVER))
        elif self.rules.bullets is None:
            self.evidence = self._run_unlimited(given, with_residues, answers)
            self.evidence.put(refused, Evidence.empty(1, seats))
            answers.air_best[:] = self.evidence.verdicts()
        else:
            limited.solve_points(self.work, self.graph, given, with_residues, answers)
            answers.flags[:] |= UNPROVED
        answers.flags[refused] |= DOUBTFUL | UNSOLVED
        return answers

    def _run_unlimited(self, given: PointArrays, with_residues: bool, out: Answers) -> Evidence:
        work, plays = self.work, self.plays
        bounds, found, trials, _ = Evidence.empty(*given.hit.shape)
        while not unlimited.solve_points(work, plays, given, with_residues, out, found, trials):
            work.fight.found = newton.search(work.fight, work.floats, plays.table)
        has_one = (out.flags & (FORKED | CUT_SHORT | UNSOLVED) == 0)[:, None, None]
        np.copyto(found, out.air_gain[..., None], where=has_one)
        np.copyto(bounds, found, where=(out.flags & CUT_SHORT == 0)[:, None, None])
        solved = out._replace(flags=np.where(out.flags & SEVERAL, SEVERAL, out.flags))
        return Evidence(bounds, found, trials, have_several(solved))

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
            several=None if flags & (UNPROVED | DOUBTFUL) else False,
            openings=tuple(
                self._opening(first[seat], seat, gain) if seat in first else None
                for seat, gain in enumerate(answers.air_gain[0].tolist(), 1)
            ),
            policy=Policy(self.rules, self.aim_at),
            settled=not flags & DOUBTFUL,
        )

    def _opening(self, position: Position, seat: int, air_gain: float) -> Opening:
        payoffs = self.work.fight["options"][seat - 1].tolist()
        options = {target: payoffs[target] for target in targets(self.rules, position.alive, seat)}
        return Opening(self.aim_at(position, seat), options, air_gain if AIR in options else None)

    def aim_at(self, position: Position, seat: int) -> Aim:
        if self.rules.bullets is None:
            row = sum(1 << (standing - 1) for standing in position.alive)
        else:
            row = graph.number_of(self.graph, self.rules, position)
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


def _store(solution: Solution, answers: Answers, at: int) -> None:
    flags = {Status.PURE: 0, Status.MIXED: MIXED, Status.UNSOLVED: UNSOLVED}
    is_proved = solution.several is False
    answers.flags[at] = flags[solution.status] | DOUBTFUL | (0 if is_proved else UNPROVED)
    if solution.openings is None:
        return
    answers.regret[at], answers.turns[at] = _or_nan(solution.regret), _or_nan(solution.turns)
    answers.payoff[at], answers.win[at] = solution.payoffs, solution.wins
    answers.survival[at] = solution.survivals
    for seat, opening in enumerate(solution.openings):
        answers.target[at, seat] = opening.target if opening and opening.target is not None else -1
        answers.fire[at, seat] = _or_nan(opening.fire if opening else None)
        answers.air_gain[at, seat] = _or_nan(opening.air_gain if opening else None)
        verdict = opening.air_best if opening else None
        answers.air_best[at, seat] = list(AirBest).index(verdict or AirBest.OPEN)


def _or_nan(number: Number | None) -> Number:
    return math.nan if number is None else number


def empty_answers(points: int, seats: int) -> Answers:
    kinds = {"flags": np.uint16, "rank": np.int8, "target": np.int8, "air_best": np.int8}
    return Answers._make(
        np.empty(
            points if name in ("flags", "regret", "turns") else (points, seats), kinds.get(name)
        )
        for name in Answers._fields
    )
