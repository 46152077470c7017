"""Grids and samples in other dimensions than the truel's."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import qmc

from gamesweep import InputError
from gamesweep.pipeline.accuracies import PointsSection, block_of, unit_cube


class Six(PointsSection):
    most_dimensions = 6


def points_of(section, *dimensions):
    return Six.read("six", section).read_points("six", dimensions, ())


def test_a_grids_points_are_numbered_like_the_product_of_its_axes():
    thirds, ends = [Fraction(n, 3) for n in range(4)], [Fraction(1, 10), 1]
    two, five = points_of({"accuracy": thirds, "x2": ends, "x5": ends}, 2, 5)
    wanted = list(product(thirds, ends, thirds, thirds, ends))
    assert (two.size, five.size) == (8, len(wanted))
    block = block_of(five, 37, 201).take(np.arange(5, 100)).take(np.array([90, 0, 7]))
    assert block.numbers.tolist() == [132, 42, 49]
    assert [block.exact(at) for at in range(3)] == [wanted[n] for n in block.numbers]
    assert block.x.T.tolist() == [list(map(float, wanted[n])) for n in block.numbers]
    assert points_of(five.settings, 5) == [five]


@pytest.mark.parametrize("dimensions", [1, 3, 16])
@pytest.mark.parametrize("start", [1, 2, 3, 1023, 1024, 1025, 3_456_789])
def test_a_sobol_block_is_where_scipy_steps_to(dimensions, start):
    stepped = qmc.Sobol(dimensions, rng=5).fast_forward(start).random(70)
    assert (stepped == block_of(unit_cube(2**30, dimensions, 5), start, start + 70).x.T).all()


def test_the_last_sobol_block_takes_no_steps_and_is_evenly_spread(monkeypatch):
    monkeypatch.delattr(qmc.Sobol, "fast_forward")
    for axis in block_of(unit_cube(2**30, 4), 2**30 - 64, 2**30).x:
        assert sorted((axis * 64).astype(int)) == list(range(64))


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"accuracy": 1, "x5": 1}, "six.x5: there are only 4 seats"),
        ({"accuracy": 1, "x7": 1}, "unknown key 'x7'"),
        ({"accuracy": 1, "x4": 2}, "six.x4: 2 is not a chance"),
        ({"x1": 1, "x2": 1, "x4": 1}, "no values for x3"),
    ],
)
def test_an_axis_too_many_or_too_few_is_refused(section, cause):
    with pytest.raises(InputError, match=cause):
        points_of(section, 4)


@pytest.mark.parametrize("tiny", [Fraction(1, 2**20), Fraction(1, 2**60)])
def test_accuracies_are_ordered_exactly_even_where_they_round_to_one_double(tiny):
    half = Fraction(1, 2)
    (points,) = points_of({"x1": [half - tiny, half, half + tiny], "x2": half}, 2)
    assert np.sign(np.subtract(*block_of(points, 0, 3).order)).tolist() == [-1, 0, 1]
