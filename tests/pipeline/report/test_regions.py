"""Bins, traced regions and the filling of refined points, each against a plain computation."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from gamesweep.pipeline.report.bins import Bins
from gamesweep.pipeline.report.drawing.grid import BLANK, Grid
from gamesweep.pipeline.report.plot import refined, regions


def area(corners):
    """The shoelace formula: positive for an outer outline, and negative for a hole."""
    x, y = corners.T
    return (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


@pytest.mark.parametrize("log", [False, True])
def test_sql_and_numpy_put_a_value_into_the_bin_that_pandas_does(log):
    values = pd.DataFrame({"v": np.random.default_rng(0).uniform(0.5, 7, 500)})
    bins, edges = Bins(0.5, 7, 13, log), (np.geomspace if log else np.linspace)(0.5, 7, 14)
    expected = pd.cut(values.v, edges, labels=False).to_numpy()
    assert (bins.number(values.v.to_numpy()) == expected + 1).all()
    middles = duckdb.from_df(values).project(bins.middle_sql("v")).df().iloc[:, 0]
    assert (np.searchsorted(edges, middles) == expected + 1).all()


def test_a_value_on_an_edge_is_in_the_bin_below_whatever_the_rounding():
    tenths = np.cumsum([0.1] * 10)
    assert Bins(0, 1, 10).number(np.append(0, tenths)).tolist() == [1, *range(1, 11)]
    bins = Bins.with_round_edges(0.1, 1, 10)
    found = duckdb.from_df(pd.DataFrame({"v": tenths})).project(bins.upper_edge_sql("v")).fetchall()
    assert found == [(n / 10,) for n in range(1, 11)]


@pytest.mark.parametrize("seed", range(20))
def test_regions_cover_their_cells_exactly_and_know_their_neighbours(seed):
    rng = np.random.default_rng(seed)
    xs, ys = (np.cumsum(rng.uniform(0.1, 1, rng.integers(2, 14))) for _ in "xy")
    cells = rng.choice([BLANK, 0, 1, 2], (len(ys) - 1, len(xs) - 1), p=[0.1, 0.55, 0.25, 0.1])
    traced = list(regions.trace(Grid(xs, ys, cells), np.arange(3)))
    for category in range(3):
        own = [area(ring.corners) for r in traced if r.category == category for ring in r.rings]
        assert sum(own) == pytest.approx(
            np.outer(np.diff(ys), np.diff(xs))[cells == category].sum()
        )

    padded = np.pad(cells, 1, constant_values=BLANK)
    for region in traced:
        assert [area(ring.corners) > 0 for ring in region.rings] == [True] + [False] * (
            len(region.rings) - 1
        )
        for ring in region.rings:
            along = np.diff(ring.corners, axis=0)
            places = ring.corners[:-1] + rng.random((len(along), 1)) * along
            left = 0.01 * np.sign(along) @ [[0, 1], [-1, 0]]
            for side, expected in (left, region.category), (-left, ring.neighbours[:-1]):
                x, y = (places + side).T
                assert (padded[np.searchsorted(ys, y), np.searchsorted(xs, x)] == expected).all()


def refine(is_inside, depth, first=8):
    """The points of a quadtree over the unit square, which splits every cell near the border."""
    found = {(i / first, j / first): 0 for i in range(first + 1) for j in range(first + 1)}
    cells = [(i / first, j / first) for i in range(first) for j in range(first)]
    for level in range(1, depth + 1):
        half = 1 / first / 2**level
        probe = np.meshgrid(*[np.linspace(0, 2 * half, 2 ** (depth - level + 1) + 1)] * 2)
        cells = [(x, y) for x, y in cells if np.ptp(1 * is_inside(x + probe[0], y + probe[1]))]
        for x, y in cells:
            for i, j in np.ndindex(3, 3):
                found.setdefault((x + i * half, y + j * half), level)
        cells = [(x + i * half, y + j * half) for x, y in cells for i, j in np.ndindex(2, 2)]
    return np.array(list(found)).T, np.array(list(found.values()))


def disc(x, y):
    return (x - 0.43) ** 2 + (y - 0.52) ** 2 < 0.1


def shown_at(grid, values, x, y):
    columns = np.searchsorted(grid.xs[1:-1], x)
    return grid.spread(values, BLANK)[np.searchsorted(grid.ys[1:-1], y), columns]


FULL = np.meshgrid(*[np.linspace(0, 1, 129)] * 2)


def test_filling_refined_points_gives_the_full_grid():
    places, depth = refine(disc, 4)
    grid, reached = refined.fill(places, depth, [None, None], 10**6)
    assert reached == 4
    assert len(depth) < 0.15 * 129**2
    assert (shown_at(grid, 1 * disc(*places), *FULL) == disc(*FULL)).all()
    # A column midway between two corners shows one of them, and reaches 3/4 across their cell.
    for along, wanted in zip(places, FULL, strict=True):
        assert np.abs(shown_at(grid, along, *FULL) - wanted).max() <= 3 / 32


@pytest.mark.parametrize("removed", [lambda x, y: x > y, lambda x, y: abs(x - 0.5) < 0.2])
def test_filling_does_not_paint_over_points_that_a_condition_removed(removed):
    places, depth = refine(disc, 4)
    kept = ~removed(*places)
    grid, _ = refined.fill(places[:, kept], depth[kept], [None, None], 10**6)
    shown = shown_at(grid, np.ones(kept.sum()), *FULL)
    x, y = FULL  # As in a plain grid, a point may reach half a cell, which is 1/16.
    assert (shown[removed(x - 0.07, y + 0.07) & removed(x + 0.07, y - 0.07)] == BLANK).all()
    assert (
        shown[~removed(x - 0.13, y + 0.13) & ~removed(x + 0.13, y - 0.13) & ~removed(x, y)] == 1
    ).all()


def test_narrow_limits_reach_a_depth_that_the_whole_map_has_no_room_for():
    places, depth = refine(disc, 4)
    assert refined.fill(places, depth, [None, None], 1000)[1] == 2
    grid, reached = refined.fill(places, depth, [(0.7, 0.8), (0.4, 0.6)], 1000)
    assert (reached, grid.xs[0], grid.ys[-1]) == (4, 0.7, 0.6)
    x, y = (along[52:77, 90:103] for along in FULL)
    assert (shown_at(grid, 1 * disc(*places), x, y) == disc(x, y)).all()
