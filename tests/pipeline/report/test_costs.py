import itertools

import numpy as np
import pytest

from gamesweep.pipeline.report.bidding import costs
from gamesweep.pipeline.report.bidding.costs import cost_ranges, known_ranges
from gamesweep.solvers import bidding, matrix


def ranges_of(payoffs):
    solved = matrix.solve(payoffs)
    stack = (np.array([x], float) for x in (payoffs, solved.strategy, solved.rival_strategy))
    return np.array(cost_ranges(*stack, 0))[:, 0], float(solved.value)


def test_the_costs_run_between_those_of_the_exact_and_the_compiled_solvers_mixes():
    (upcard,) = bidding.solve(5, ordering="3,5,2,1,4").upcards
    (least, most), _ = ranges_of(upcard.payoffs)
    assert least == pytest.approx(0, abs=1e-9)
    assert most == pytest.approx([9 / 44, 0, 9 / 35, 0, 9 / 44])


def test_ranges_are_unknown_and_no_error_when_highs_gives_up(monkeypatch):
    (upcard,) = bidding.solve(5, ordering="3,5,2,1,4").upcards
    solved = matrix.solve(upcard.payoffs)
    game = [np.array([x], float) for x in (upcard.payoffs, solved.strategy, solved.rival_strategy)]
    assert known_ranges(*game, 1e-13)[1].most[0] == pytest.approx([9 / 44, 0, 9 / 35, 0, 9 / 44])
    monkeypatch.setitem(costs._OPTIONS, "maxiter", 0)
    with pytest.raises(ArithmeticError, match="HiGHS found no range"):
        cost_ranges(*game, 1e-13)
    assert known_ranges(*game, 1e-13) is None


def test_ranges_are_unknown_when_the_payoffs_are_too_rough():
    pennies, even = np.eye(2)[None], np.full((1, 2), 0.5)
    assert known_ranges(pennies, even, even, 1e-3) is None
    assert known_ranges(pennies, even, even, 1e-13)[0].most.tolist() == [[0.5, 0.5]]


def corners(payoffs, value):
    """Of the rival's optimal mixes, by trying every set of constraints that can pin one."""
    bids = len(payoffs)
    slack = np.vstack([value - payoffs, np.eye(bids)])
    for tight in itertools.combinations(slack, bids - 1):
        equations = np.vstack([np.ones(bids), *tight])
        if abs(np.linalg.det(equations)) > 1e-9:
            mix = np.linalg.solve(equations, np.eye(bids)[0])
            if (slack @ mix > -1e-9).all():
                yield mix


def test_the_ranges_are_those_over_the_corners_of_the_rivals_optimal_mixes():
    varying = 0
    for payoffs in np.random.default_rng(0).integers(-2, 3, (60, 4, 4)):
        found, value = ranges_of(payoffs.tolist())
        gaps = np.array([value - payoffs @ mix for mix in corners(payoffs, value)])
        assert found == pytest.approx(np.array([gaps.min(axis=0), gaps.max(axis=0)]), abs=1e-7)
        varying += (found[0] < found[1]).any()
    assert 5 < varying < 55
