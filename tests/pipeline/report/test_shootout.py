import itertools
import re

import numpy as np
import pytest

from gamesweep.pipeline.report.drawing.chart import draw
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.shootout import CHAPTER, maps, shares
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.solvers import shootout
from tests.pipeline.report.runs import CONFIGS

SLICE = CONFIGS["shootouts"]["shootout"]


@pytest.fixture(scope="module")
def source(run_of):
    return Source(run_of("shootouts"))


def test_every_figure_is_drawn_and_says_how_many_points_are_unsolved(source):
    for name, make_chart in CHAPTER.figures.items():
        chart = make_chart(source)
        draw(chart)
        said = [chart.notes[0], *(item.get_label() for item in chart.legend)]
        assert "unsolved" in " ".join(said).lower(), name


def test_the_shares_are_those_of_the_exact_solver(source):
    holds = np.zeros(5)
    for x2 in SLICE["x2"]:
        for x4 in SLICE["x4"]:
            x = [0.2, x2, 0.4, x4, 0.5]
            holds += np.array([o.fire == 0 for o in shootout.solve(x).openings])[np.argsort(x)]
    rows = source.rows(shares.holding_by_rank(source).sql).where(players=5)
    assert holds.any()
    assert rows["share"].tolist() == (holds / 4).tolist()
    assert f"{holds[0] / 4:.1%} of the points with 5" in CHAPTER.headlines(source)[1]


def test_the_map_marks_the_point_that_mixes(source):
    rows = source.rows(maps.holders(source).sql)
    assert rows.where(players=5, x=0.7, y=0.6)["seats"].tolist() == ["some mix"]


@pytest.mark.slow
def test_an_unsolved_point_is_counted_and_is_in_no_share(sweep):
    grid = {"x1": 0.7, "x2": 0.7, "x3": 0.7, "x4": [0.1, 0.8], "x5": 0.9}
    source = Source(sweep({"shootout": grid}))
    chart = shares.winners_by_rank(source)
    assert chart.notes[0] == (
        "From 1 solved point. Equal accuracies, which rank in seat order, occur at 1. "
        "Unsolved and left out: 1 with 5 players."
    )
    assert source.rows(chart.sql)["share"].sum() == 1
    assert "no equilibrium was found for 1" in CHAPTER.headlines(source)[2]


@pytest.mark.parametrize(
    ("section", "drawn"),
    [
        ({"players": 2, "accuracy": [0, 1]}, {"winners"}),
        ({"players": 3, "accuracy": [0.5, 1], "air": "forbidden"}, {"winners"}),
        ({"players": 3, "sample": {"points": 64}}, {"ranks", "air", "winners"}),
    ],
)
def test_a_figure_without_data_is_left_out(sweep, section, drawn):
    source = Source(sweep({"shootout": section}))
    for name, make_chart in CHAPTER.figures.items():
        if name.removeprefix("shootout-") in drawn:
            draw(make_chart(source))
        else:
            with pytest.raises(NothingToDraw):
                make_chart(source)
    assert CHAPTER.headlines(source)


def test_the_bullets_figure_shows_holds_beside_gains(sweep):
    grid = {"x1": [0.1, 0.2], "x2": 0.7, "x3": 0.4, "x4": 0.6, "x5": 0.5, "bullets": [1, 2]}
    source = Source(sweep({"shootout": grid}))
    openings = [shootout.solve([x, 0.7, 0.4, 0.6, 0.5], bullets=2).openings[0] for x in grid["x1"]]
    assert [(opening.fire, opening.air_gain) for opening in openings] == [(0, 0)] * 2
    chart = shares.air_by_bullets(source)
    holds, gains = (axes.lines[0].get_ydata()[-1] for axes in draw(chart).axes[:2])
    assert (holds, gains) == (1, 0)


def test_no_series_of_the_bullets_figure_hides_another_and_the_verdicts_are_counted(sweep):
    rules = {"bullets": [1, 2], "worth": ["lone", "share", "survive"]}
    results = sweep({"shootout": {"x1": [0.1, 0.3], "x2": [0.4, 0.8], "x3": 1, **rules}})
    *_, depends, _ = panels = draw(shares.air_by_bullets(Source(results))).axes
    for axes in panels:
        marks = [tuple(xy) for line in axes.lines for xy in line.get_xydata()]
        assert len(set(marks)) == len(marks) == 6
    rows = results.to_pandas("FROM shootout")
    expected = (rows.air_best1 == "depends").groupby([rows.worth, rows.bullets]).mean().tolist()
    assert [y for line in depends.lines for y in line.get_ydata()] == expected
    assert max(expected) > 0


def test_the_headline_gives_each_verdicts_share(sweep):
    grid = {"x1": [0.1, 0.2, 0.3], "x2": [0.35, 0.4, 0.8], "x3": 1, "bullets": 1, "worth": "share"}
    results = sweep({"shootout": grid})
    verdicts = results.to_pandas("FROM shootout").air_best1
    said = re.findall(r"at (no point|[\d.]+%)", CHAPTER.headlines(Source(results))[0])
    shares = [(verdicts == name).mean() for name in ("always", "depends", "open")]
    assert said == [f"{share:.1%}" if share else "no point" for share in shares]
    assert shares[1] > 0


def test_shares_by_rank_leave_out_equal_accuracies_and_say_so(sweep):
    values = [0.2, 0.5, 0.9]
    source = Source(sweep({"shootout": {"players": 3, "accuracy": values}}))
    orders = list(itertools.permutations(values))
    holds = sum(shootout.solve(x).openings[x.index(0.2)].fire == 0 for x in orders)
    chart = shares.holding_by_rank(source)
    assert source.rows(chart.sql)["share"][0] == holds / 6 > 0
    assert "6 solved points whose accuracies all differ, and not from the 21" in chart.notes[0]
    assert "leaves out 21 points with two equal accuracies" in CHAPTER.headlines(source)[1]
    assert maps.weakests_air(source).cells.rows["rows"].tolist() == [6]


def test_a_slice_is_not_said_to_cover_all_accuracies(source):
    for figure in (maps.weakests_air, shares.holding_by_rank):
        assert "x1 = 0.2, x3 = 0.4 and x5 = 0.5 throughout" in figure(source).subtitle


@pytest.mark.slow
def test_every_share_counts_the_points_that_rounding_decided(sweep):
    grid = {"x1": 0.9, "x2": 0.3, "x3": 0.1, "x4": 0.3, "firing": "random", "bullets": [2, 40]}
    source = Source(sweep({"shootout": grid}))
    said = "At 1 point, rounding decided a near tie (settled is false)."
    assert said in shares.air_by_bullets(source).notes
    assert said in CHAPTER.headlines(source)[2]
    for x, y, where in ("x1", "fire1 = 0", None), ("seat", "fire = 0", "seat = 1"):
        chart = charts.chart(source, Plot.of(x=x, y=y, where=where, aggregate="mean"))
        assert said.replace("point", "row") in chart.notes
