"""Solve many shootouts, by compiled kernels if the rules allow, else by the general solver."""

from functools import lru_cache, partial

import numpy as np

from gamesweep.solvers import stochastic
from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import compiled, counts
from gamesweep.solvers.shootout.game import Shootout
from gamesweep.solvers.shootout.general import SMALLEST_ACCURACY, Play
from gamesweep.solvers.shootout.kernel.work import MIXED, SEVERAL, UNSOLVED, Answers
from gamesweep.solvers.shootout.positions import all_turns
from gamesweep.solvers.shootout.rules import AIR, Rules, Status

_NUMBERS_PER_CHUNK = 10_000_000
"""The most values that the general solver holds at once. Larger batches are solved in chunks."""


def solve_points(points: RoundedPoints, rules: Rules) -> Answers:
    """Solve a shootout in floats for each set of accuracies in `points`.

    Where no equilibrium is found, only the status flags and the players' ranks are set.
    """
    if rules.has_kernel:
        return compiled.solve_points(points, rules)
    answers = compiled.empty_answers(len(points), rules.players)
    size = 1 + _NUMBERS_PER_CHUNK // (3 * rules.players * counts.engine_states(rules))
    for start in range(0, len(points), size):
        chunk = points.take(np.arange(start, min(start + size, len(points))))
        _solve_chunk(chunk, rules, Answers(*(column[start : start + size] for column in answers)))
    compiled.blank_unsolved(answers)
    return answers


@lru_cache(4)
def _solver(rules: Rules) -> stochastic.BatchSolver:
    """Return a batch solver for these shootout rules, cached since it remembers reading them."""
    return stochastic.BatchSolver(
        partial(Shootout, rules=rules), all_turns(rules), ending=lambda turn: turn.position.alive
    )


def _solve_chunk(points: RoundedPoints, rules: Rules, out: Answers) -> None:
    x, ranks = points.x, points.order.T.argsort(kind="stable").argsort() + 1
    solved = _solver(rules).solve({"accuracies": x.T, "ranks": ranks.astype(float)})
    is_unsolved = np.isnan(solved.regret) | _has_tiny_accuracy(points)
    found = MIXED * (solved.status == Status.MIXED) | SEVERAL * solved.several.astype(bool)
    out.flags[:], out.rank[:] = np.where(is_unsolved, UNSOLVED, found), ranks
    out.regret[:] = solved.regret
    out.turns[:] = np.where(np.isinf(solved.steps), np.nan, solved.steps - 1)

    fight = Shootout(list(x), (), rules)
    play = Play(fight, solved.strategy, lambda turn: list(solved.values(turn).T))
    out.payoff.T[:] = play.payoffs()
    out.win.T[:], out.survival.T[:] = play.chances(solved.endings.items())
    out.target[:], out.fire[:], out.air_gain[:] = -1, np.nan, np.nan
    for seat, (aim, _, gain) in play.openings().items():
        victims = {target: chance > 0 for target, chance in aim.items() if target != AIR}
        only_victim = sum(target * is_shot_at for target, is_shot_at in victims.items())
        out.target[:, seat - 1] = np.where(sum(victims.values()) > 1, -1, only_victim)
        out.fire[:, seat - 1] = 1 - aim.get(AIR, 0)
        out.air_gain[:, seat - 1] = np.nan if gain is None else gain


def _has_tiny_accuracy(points: RoundedPoints) -> np.ndarray:
    suspects = np.unique(points.picks[points.x <= float(SMALLEST_ACCURACY)]).tolist()
    tiny = [place for place in suspects if 0 < points.values.exact(place) < SMALLEST_ACCURACY]
    return np.isin(points.picks, tiny).sum(axis=0) > 0
