"""Solve many shootouts, by compiled kernels if the rules allow, else by the general solver."""

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import compiled, counts, general
from gamesweep.solvers.shootout.evidence import NOTHING
from gamesweep.solvers.shootout.general import SMALLEST_ACCURACY
from gamesweep.solvers.shootout.kernel.work import MIXED, SEVERAL, UNPROVED, UNSOLVED, Answers
from gamesweep.solvers.shootout.rules import AIR, Rules, Status
from gamesweep.solvers.shootout.verdicts import judge

_NUMBERS_PER_CHUNK = 10_000_000
"""The most values that the general solver holds at once. Larger batches are solved in chunks."""


def solve_points(points: RoundedPoints, rules: Rules) -> Answers:
    """Solve and judge a fight in floats for each point. An unsolved one has no results."""
    if rules.has_kernel:
        answers = compiled.solve_points(points, rules)
        return answers if rules.bullets is None else _judged(points, rules, answers)
    answers = compiled.empty_answers(len(points), rules.players)
    size = 1 + _NUMBERS_PER_CHUNK // (3 * rules.players * counts.engine_states(rules))
    for start in range(0, len(points), size):
        chunk = points.take(np.arange(start, min(start + size, len(points))))
        out = Answers(*(column[start : start + size] for column in answers))
        _solve_chunk(chunk, rules, out)
        compiled.blank_unsolved(out)
        _judged(chunk, rules, out)
    return answers


def _judged(points: RoundedPoints, rules: Rules, answers: Answers) -> Answers:
    found = judge.evidence(points, rules)
    answers.air_best[:] = judge.verdicts(found, rules, answers.air_gain)
    answers.flags[found.several != NOTHING] &= ~np.uint16(UNPROVED)
    answers.flags[found.several == 1] |= SEVERAL
    return answers


def _solve_chunk(points: RoundedPoints, rules: Rules, out: Answers) -> None:
    solved, play = general.solve_points(points, rules)
    is_unsolved = np.isnan(solved.regret) | _has_tiny_accuracy(points)
    found = MIXED * (solved.status == Status.MIXED) | SEVERAL * solved.several.astype(bool)
    found |= UNPROVED * np.array([several is None for several in solved.several])
    out.flags[:], out.rank[:] = np.where(is_unsolved, UNSOLVED, found), points.ranks
    out.regret[:] = solved.regret
    out.turns[:] = np.where(np.isinf(solved.steps), np.nan, solved.steps - 1)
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
