from fractions import Fraction
from itertools import pairwise

import pytest

from gamesweep import InputError, shootout, truel
from gamesweep.solvers.shootout import thresholds

HAIR = Fraction(1, 10**9)


def where_seat_1_holds(x):
    return [(each.start, each.stop) for each in shootout.intervals(x) if each.targets[0] == 0]


def test_a_seat_may_hold_from_the_start_or_only_in_a_narrow_band():
    assert where_seat_1_holds(["x", 0.7, 0.9, 0.6]) == [(0, pytest.approx(0.480818, abs=5e-7))]
    assert where_seat_1_holds(["X", 0.06, 0.7, 0.9]) == [(pytest.approx(0.038259, abs=5e-7), 0.06)]


@pytest.mark.parametrize("middle", ["0.37", "0.3178", "0.317675"])
def test_the_truel_s_closed_formula_is_met_however_narrow_the_band_below_a_rival(middle):
    """The last band is narrower than the scan's step."""
    start = truel.threshold("WMS", middle, Fraction(1))
    band = where_seat_1_holds(["x", middle, 1])[0]
    assert band == (pytest.approx(start, abs=1e-9), float(middle))


@pytest.mark.parametrize(
    ("x", "rules"),
    [
        (["x", 0.7, 0.4, 0.6, 0.5], {}),
        ([0.9, 0.3, "x", 0.3], {"bullets": [2, 0, 2, 1], "worth": "share"}),
        ([0.5, "x", 1], {"firing": "random", "tiebreak": "random"}),
        ([0.3, 0.8, "x"], {"firing": "simultaneous"}),
        (["x", 0.5, 0.9], {"firing": "lot", "discount": 0.99}),
    ],
)
def test_the_exact_solver_has_each_interval_s_openings_up_to_both_ends(x, rules):
    found = shootout.intervals(x, **rules)
    assert (found[0].start, found[-1].stop) == (0, 1)
    assert len(found) > 1
    for one, following in pairwise(found):
        assert one.stop == following.start
        assert (one.targets, one.fire, one.air_best) != (
            following.targets,
            following.fire,
            following.air_best,
        )
    for each in found:
        for value in Fraction(str(each.start)) + HAIR, Fraction(str(each.stop)) - HAIR:
            openings = shootout.solve([value if a == "x" else a for a in x], **rules).openings
            assert each.targets == tuple(opening and opening.target for opening in openings)
            assert each.air_best == tuple(opening and opening.air_best for opening in openings)
            for fire, opening in zip(each.fire, openings, strict=True):
                if fire is None:
                    assert opening is None or 0 < opening.fire < 1
                else:
                    assert fire == pytest.approx(opening.fire)


def test_an_interval_ends_where_only_the_verdict_changes():
    """If seat 3 aims at seat 1, holding pays x / 2 + (1 - x) / 300, and a hit 1/2 - x / 2."""
    found = shootout.intervals([0.3, "x", 0.99], bullets=1, worth="share")
    depends, always = next(pair for pair in pairwise(found) if pair[1].air_best[0] == "always")
    assert (depends.air_best[0], always.air_best[0]) == ("depends", "always")
    assert depends.targets == always.targets
    assert always.start == pytest.approx(149 / 299, abs=1e-9)


@pytest.mark.slow
def test_values_without_an_equilibrium_make_an_interval_without_openings():
    found = shootout.intervals([0.7, 0.7, 0.7, "x", 0.9])
    (unsolved,) = (each for each in found if each.targets is None)
    assert unsolved.start == 0.7 < 0.8 < unsolved.stop


def test_openings_that_change_too_often_are_refused(monkeypatch):
    monkeypatch.setattr(thresholds, "_MOST_CHANGES", 2)
    with pytest.raises(InputError, match="change over 2 times"):
        shootout.intervals(["x", 0.7, 0.9, 0.6])
