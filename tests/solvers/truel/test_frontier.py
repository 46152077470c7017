from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import pytest

from gamesweep import InputError
from gamesweep.solvers.truel import solve, threshold
from gamesweep.solvers.truel.frontier import mesh
from gamesweep.solvers.truel.rules import Cycle
from tests.solvers.truel.reference import AIR_SHARE


def seated(cycle, weak, middle, strong):
    return (weak, middle, strong) if cycle == "WMS" else (weak, strong, middle)


@pytest.mark.parametrize("cycle", Cycle)
def test_the_air_is_worse_below_the_threshold_and_better_above(cycle):
    hair, crossings = Fraction(1, 10**30), 0
    for middle, strong in combinations_with_replacement([Fraction(n, 12) for n in range(1, 13)], 2):
        edge = threshold(cycle, middle, strong)
        if 0 < edge < middle:
            crossings += 1
            points = [seated(cycle, edge + step, middle, strong) for step in (-hair, 0, hair)]
            assert [solve(x).air_verdict for x in points] == ["worse", "indifferent", "better"]
        elif middle < strong:
            verdict = solve(seated(cycle, middle / 2, middle, strong)).air_verdict
            assert verdict == ("worse" if edge else "better")
    assert crossings >= 5


def test_accuracies_are_read_as_everywhere_else():
    assert threshold("wms", "3/8", 1) == threshold("WMS", "37.5%", "1") == Fraction(1, 25)
    assert threshold("WMS", 0.375, 1) == pytest.approx(0.04, rel=1e-14)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("WMS", 1, "3/8"), "give the lower one first"),
        (("WMS", 30, 100), "middle: 30 is not a chance"),
        (("WMS", 0.5, float("nan")), "strong: nan is not a number"),
        (("SMW", 0.5, 1), "cycle: unknown value"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        threshold(*arguments)


@pytest.mark.parametrize("cycle", Cycle)
def test_a_zero_denominator_gives_zero(cycle):
    assert threshold(cycle, 0.0, 0.0) == threshold(cycle, 1.0, 1.0) == 0


@pytest.mark.parametrize("cycle", Cycle)
def test_the_mesh_is_the_exact_threshold_rounded_once(cycle):
    pairs = combinations_with_replacement([Fraction(n, 25) for n in range(26)], 2)
    exact = [(float(m), float(s), float(threshold(cycle, m, s))) for m, s in pairs]
    assert list(mesh(cycle, 25)) == exact


@pytest.mark.parametrize("cycle", Cycle)
def test_the_air_has_its_known_share_of_the_volume(cycle):
    from scipy.integrate import quad

    def air_area(strong):
        """By the midpoint rule, on a mesh fine enough for the kinks."""
        middles = (np.arange(4000) + 0.5) / 4000 * strong
        return (
            sum(max(0, m - threshold(cycle, m, strong)) for m in middles.tolist()) * strong / 4000
        )

    in_all, where_strong_is_one = AIR_SHARE[cycle]
    assert 6 * quad(air_area, 0, 1, epsabs=1e-7)[0] == pytest.approx(in_all, abs=1e-6)
    assert 2 * air_area(1.0) == pytest.approx(where_strong_is_one, abs=1e-6)
