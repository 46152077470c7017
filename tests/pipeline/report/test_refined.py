"""Plots and shares of a refined run, held against the full grid that it stands for."""

import re

import numpy as np
import pytest

from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.shootout import air, shares
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.truel.headlines import headlines
from gamesweep.solvers.errors import InputError
from tests.pipeline.report.runs import axis
from tests.pipeline.report.test_plot import colours_at, panels_of

HOLDS = "fire1 = 0"


def square(cells):
    return dict.fromkeys(["x1", "x2"], axis(0, 1, 1 / cells))


@pytest.fixture(scope="module")
def refined(sweep):
    refine = {"by": HOLDS, "depth": 4}
    return Source(sweep({"shootout": {**square(16), "x3": 0.7, "x4": 0.4, "refine": refine}}))


@pytest.fixture(scope="module")
def full(sweep):
    results = sweep({"shootout": {**square(256), "x3": 0.7, "x4": 0.4}})
    return results.to_pandas(f"select x1, x2, {HOLDS} as holds from shootout")


def chart_of(source, **options):
    return charts.chart(source, Plot.of(**options))


@pytest.mark.parametrize("limits", [(0, 1), (0.38, 0.41)])
def test_the_map_has_the_regions_of_the_full_grid(refined, full, limits):
    colors = {True: "red", False: "blue"}
    chart = chart_of(refined, x="x1", y="x2", color=HOLDS, colors=colors, xlim=limits)
    rows = full[full.x1.between(*limits)]
    seen = colours_at(panels_of(chart)[0], *(rows[x].clip(1e-6, 1 - 1e-6) for x in ("x1", "x2")))
    assert seen[:, 3].all()
    assert (seen[:, 0] == rows.holds).all()
    assert len(chart.cells.rows) < 0.05 * len(full)


def test_a_mean_uses_the_weights_and_has_no_bias_beside_a_border(refined, full):
    rows = chart_of(refined, x="x1", y=HOLDS, aggregate="mean").cells.rows
    assert rows["x"] == pytest.approx(np.linspace(0, 1, 17))
    areas = np.where(full.x1 % 1, 1, 0.5) * np.where(full.x2 % 1, 1, 0.5)
    nearness = (1 - 16 * np.abs(full.x1.to_numpy() - rows["x"][:, None])).clip(0) * areas
    assert rows["value"] == pytest.approx(nearness @ full.holds / nearness.sum(axis=1), abs=1e-9)


def test_the_shares_are_by_weight(refined, full):
    areas = np.where(full.x1 % 1, 1, 0.5) * np.where(full.x2 % 1, 1, 0.5)
    legend = [item.get_label() for item in air.air_map(refined, one_equilibrium=True).legend]
    assert f"Fires: {np.average(~full.holds, weights=areas):.1%}" in legend

    seats = refined.results.to_pandas("from shootout_seats")
    seats = seats[
        (seats.groupby("point").accuracy.transform("nunique") == 4) & (seats["rank"] == 1)
    ]
    share = refined.rows(shares.holding_by_rank(refined).sql)["share"][0]
    assert share == pytest.approx(np.average(seats.fire == 0, weights=seats.weight))
    assert abs(share - (seats.fire == 0).mean()) > 0.1


def test_the_truels_headline_is_by_weight(sweep):
    results = sweep({"truel": {**square(8), "x3": 1, "refine": {"by": "target1 = 0", "depth": 3}}})
    rows = results.to_pandas("from truel where cycle = 'WMS' and weak < middle and middle < strong")
    share = np.average(rows.air_verdict == "better", weights=rows.weight)
    assert re.search(r"[\d.]+%", headlines(Source(results))[0])[0] == f"{share:.1%}"


def test_a_line_joins_uneven_refined_points_but_not_across_a_gap(refined):
    where = "x1 = 0.25 and x2 not between 0.1 and 0.4"
    (line,) = panels_of(chart_of(refined, x="x2", y="win1", where=where))[0].lines
    x = line.get_xdata()
    assert np.nanmin(np.diff(x)) == 1 / 256
    assert x[np.flatnonzero(np.isnan(x)) - 1].tolist() == [1 / 16]


def test_points_off_the_first_grid_are_dots_and_have_no_regions(refined, tmp_path):
    options = {"x": "x1", "y": "x2", "color": HOLDS, "where": "depth > 0"}
    assert [panel.layers for panel in chart_of(refined, **options).maps.values()] == [[]]
    with pytest.raises(InputError, match="form one grid"):
        refined.results.plot(regions=tmp_path / "regions.csv", **options)
    with pytest.raises(InputError, match="only points near a border"):
        chart_of(refined, aggregate="mean", **options)


def test_labels_named_weight_and_depth_weigh_nothing(sweep):
    points = [{"x1": x, "x2": 0.5, "x3": 1, "weight": 10 * x, "depth": 1} for x in (0.1, 0.3)]
    chart = chart_of(Source(sweep({"truel": {"points": points}})), x="x2", y="x1", aggregate="mean")
    assert chart.cells.rows["value"] == pytest.approx([0.2])


def test_a_median_or_a_band_is_refused_unless_it_keeps_to_the_first_grid(refined):
    with pytest.raises(InputError, match="depth = 0"):
        chart_of(refined, x="x1", y="win1", aggregate="median")
    rows = chart_of(refined, x="x1", y="win1", interval="sd", where="depth = 0").cells.rows
    first = refined.results.to_pandas("from shootout where depth = 0").groupby("x1").win1
    assert rows["high"] == pytest.approx(first.mean() + first.std())
