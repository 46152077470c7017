import pytest
from scipy.stats import binomtest

from gamesweep import InputError
from gamesweep.solvers.truel import evaluate, simulate
from gamesweep.solvers.truel.rules import FIRINGS

X = ["0.3", "0.8", "0.55"]


@pytest.mark.parametrize("firing", FIRINGS)
@pytest.mark.parametrize("targets", [(0, 3, 2), (2, 3, 1), (3, 1, 1), (0, 0, 1)])
def test_frequencies_agree_with_the_exact_chances(firing, targets):
    fights = 10_000
    found = simulate(X, targets, fights, seed=1, firing=firing).frequencies
    for frequency, win in zip(found, evaluate(X, targets, firing=firing).wins, strict=True):
        assert abs(frequency - win) <= 4 * (win * (1 - win) / fights) ** 0.5


def test_the_intervals_are_wilsons():
    simulation = simulate(["0.3", 1, "0.5"], (0, 3, 2), 500)
    for frequency, interval in zip(simulation.frequencies, simulation.intervals, strict=True):
        scipys = binomtest(round(500 * frequency), 500).proportion_ci(method="wilson")
        assert interval == pytest.approx(tuple(scipys), abs=1e-12)


def test_the_seed_decides_the_fights():
    first, again, other = (simulate(X, (0, 3, 2), 1000, seed=seed) for seed in (5, 5, 6))
    assert first == again
    assert first.frequencies != other.frequencies


@pytest.mark.parametrize(("x", "targets"), [(X, (0, 0, 0)), ([0, 0, 1], (2, 3, 0))])
def test_an_endless_fight_has_no_winner(x, targets):
    assert simulate(x, targets, 100).frequencies == (0, 0, 0)


@pytest.mark.parametrize(
    ("x", "fights", "message"),
    [(["1e-12"] * 3, 1, "miss too often"), (X, 10**8, "ask for at most"), (X, 0, "too small")],
)
def test_what_cannot_be_played_is_refused(x, fights, message):
    with pytest.raises(InputError, match=message):
        simulate(x, (0, 3, 2), fights)


def test_a_notebook_shows_a_simulation_as_a_table():
    shown = simulate([1, 1, 1], [2, 3, 1], fights=4)._repr_html_()
    assert "<td>3</td><td>1.000000</td><td>0.510109 to 1.000000</td>" in shown
