"""Pick the method that judges a fight under its rules, and turn its evidence into results."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import compiled
from gamesweep.solvers.shootout.evidence import (
    ALWAYS,
    NEVER,
    NOTHING,
    OPEN,
    Evidence,
    blank_without_choice,
)
from gamesweep.solvers.shootout.exact import rounded
from gamesweep.solvers.shootout.records import one_point
from gamesweep.solvers.shootout.rules import (
    MOST_REGRET,
    AirBest,
    Firing,
    Indifferent,
    Rules,
    Tiebreak,
)
from gamesweep.solvers.shootout.solution import Number, Opening, Policy, Solution
from gamesweep.solvers.shootout.verdicts import limited, stages


def evidence(points: RoundedPoints, rules: Rules, thorough: bool = False) -> Evidence:
    """Gather the evidence on a batch of fights. `thorough` may widen its ranges of gains found."""
    rules = _without_tie_rules(rules)
    if _has_limited_turns(rules):
        return limited.evidence(points, rules, thorough)
    if rules.has_kernel:
        return compiled.evidence(points, rules, thorough)
    return stages.evidence(points, rules)


def witnesses(accuracies: tuple[Fraction, ...], rules: Rules, seat: int) -> list[Policy]:
    """Return the equilibria in which a seat gains least and most by holding, of those found."""
    point, fixed = one_point(accuracies), _without_tie_rules(rules)
    method = stages.witness if not fixed.has_kernel else compiled.witness
    method = limited.witness if _has_limited_turns(fixed) else method
    numbers = evidence(point, rules, thorough=True).witnesses[0, seat - 1].tolist()
    return [Policy(rules, method(point, fixed, number)) for number in numbers]


def verdicts(found: Evidence, rules: Rules, air_gain: np.ndarray) -> np.ndarray:
    """Return the verdicts by point and seat, with `NOTHING` for a seat without a choice.

    `air_gain` is that of the reported equilibria. The engine, or rounding, may have chosen one that
    a proof does not cover. If it disagrees, the proof is withdrawn.
    """
    codes = found.verdicts()
    codes[((codes == ALWAYS) & (air_gain <= 0)) | ((codes == NEVER) & (air_gain > 0))] = OPEN
    blank_without_choice(codes, air_gain, rules)
    return codes


def judged(solution: Solution, accuracies: tuple[Fraction, ...], rules: Rules) -> Solution:
    """Add the verdicts, the ranges of gains and `several` to the solution of one fight."""
    found, openings = evidence(one_point(accuracies), rules, thorough=True), solution.openings or ()
    gains = [opening.air_gain if opening else None for opening in openings]
    (codes,) = verdicts(
        found, rules, np.array([[np.nan if g is None else rounded(g) for g in gains]])
    )
    by_seat = zip(openings, codes, found.bounds[0], found.found[0], strict=True)
    ours = {1: True, 0: False}.get(found.several.item())
    return replace(
        solution,
        several=solution.several if ours is None else ours,
        openings=tuple(own and _judged_opening(own, *results) for own, *results in by_seat),
    )


def _judged_opening(opening: Opening, code: int, bounds: np.ndarray, found: np.ndarray) -> Opening:
    if code == NOTHING or (gain := opening.air_gain) is None:
        return opening

    def shown(end: float) -> Number:
        """Put the reported gain, which may be a fraction, in place of a float that rounds it."""
        return gain if math.isclose(end, gain, rel_tol=MOST_REGRET) else float(end)

    found = np.array([np.fmin(found[0], float(gain)), np.fmax(found[1], float(gain))])
    # The bounds are widened by what rounding could have done, which is no news to the user.
    rounding = MOST_REGRET * float(max(opening.options.values()))
    least, most = np.where(abs(bounds - found) <= rounding, found, bounds)
    is_proved = least <= found[0] and found[1] <= most
    return replace(
        opening,
        air_best=list(AirBest)[code],
        air_gains_found=(shown(found[0]), shown(found[1])),
        air_gain_bounds=(shown(least), shown(most)) if is_proved else None,
    )


def _without_tie_rules(rules: Rules) -> Rules:
    return replace(rules, tiebreak=Tiebreak.STRONGEST, indifferent=Indifferent.HOLD)


def _has_limited_turns(rules: Rules) -> bool:
    return rules.bullets is not None and rules.firing is not Firing.SIMULTANEOUS
