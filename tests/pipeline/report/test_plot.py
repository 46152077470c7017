"""What a plot paints, read back from the figure and held against pandas on the same tables."""

import base64
import io
import re

import nbformat
import numpy as np
import pytest
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure
from nbclient import NotebookClient
from PIL import Image

import gamesweep
from gamesweep.pipeline.report.drawing import marks, palette
from gamesweep.pipeline.report.drawing.chart import draw
from gamesweep.pipeline.report.drawing.grid import spans
from gamesweep.pipeline.report.plot import Plot, cells, charts
from gamesweep.pipeline.report.source import Source
from gamesweep.solvers.errors import InputError
from tests.pipeline.report.runs import axis
from tests.pipeline.report.test_chart import faults, inside

FIXED = "firing = 'fixed' and air = 'allowed'"
SLICE = {"x": "x2", "y": "x3", "where": f"x1 = 0.3 and {FIXED}"}


@pytest.fixture(scope="module")
def grid(run_of):
    return Source(run_of("everything"))


@pytest.fixture(scope="module")
def sobol(run_of):
    return Source(run_of("sobol"))


def chart_of(source, **options):
    return charts.chart(source, Plot.of(**options))


def panels_of(chart):
    return draw(chart).axes[: len(chart.panels)]


def frame(source, query, table="truel"):
    return source.results.dataset(table).to_table().to_pandas().query(query)


def colours_at(axes, x, y):
    """What a reader sees at these places: the topmost cell, or the dot that lies exactly there."""
    seen = np.zeros((len(x), 4))
    for shape in axes.patches:
        seen[inside(shape, x, y)] = shape.get_facecolor()
    for drawn in axes.collections:
        if isinstance(drawn, QuadMesh):
            corners, colours = np.asarray(drawn.get_coordinates()), np.asarray(drawn.get_array())
            colours = np.pad(colours, [(1, 1), (1, 1), (0, 0)])
            found = colours[
                np.searchsorted(corners[:, 0, 1], y), np.searchsorted(corners[0, :, 0], x)
            ]
            seen = np.where(found[:, 3:] > 0, found, seen)
        elif isinstance(drawn, PathCollection):
            dots = dict(
                zip(map(tuple, drawn.get_offsets().data), drawn.get_facecolors(), strict=True)
            )
            seen = np.array([dots[place] for place in zip(x, y, strict=True)])
    return seen


def assert_shows(chart, axes, x, y, values):
    expected = chart.scale.colours(chart.scale.norm(np.asarray(values, dtype=float)))
    np.testing.assert_allclose(colours_at(axes, x, y), expected, atol=0.02)


def legend_of(chart):
    return [item.get_label() for item in chart.legend]


def test_a_map_colours_each_point_by_its_expression(grid):
    chart = chart_of(grid, color="win1 - win3", **SLICE)
    rows = frame(grid, "x1 == 0.3 and firing == 'fixed' and air == 'allowed'")
    assert_shows(chart, panels_of(chart)[0], rows.x2, rows.x3, rows.win1 - rows.win3)
    assert chart.scale.norm(0) == 0.5
    assert chart.notes == []


def test_panels_share_one_scale_and_show_nulls_in_grey(grid):
    where = "x1 = 0.3 and firing = 'random'"
    chart = chart_of(grid, x="x2", y="x3", color="peace_price", where=where, panels="air")
    allowed, forbidden = panels_of(chart)
    rows = frame(grid, "x1 == 0.3 and firing == 'random' and air == 'allowed'")
    assert (allowed.get_title(), forbidden.get_title()) == ("air = allowed", "air = forbidden")
    assert_shows(chart, allowed, rows.x2, rows.x3, rows.peace_price)
    assert (colours_at(forbidden, rows.x2, rows.x3) == to_rgba(palette.NEITHER)).all()
    assert legend_of(chart) == ["No value (441 cells)"]


@pytest.mark.parametrize("column", ["air_verdict", "target1"])
def test_categories_have_the_colours_of_the_legend(grid, column):
    chart = chart_of(grid, color=column, colors={"better": "navy"}, **SLICE)
    key = {item.get_label(): item.get_facecolor() for item in chart.legend}
    rows = frame(grid, "x1 == 0.3 and firing == 'fixed' and air == 'allowed'")
    expected = [key[f"{column}: {value}"] for value in rows[column]]
    np.testing.assert_array_equal(colours_at(panels_of(chart)[0], rows.x2, rows.x3), expected)
    assert len(set(key.values())) == rows[column].nunique() == 3
    assert (to_rgba("navy") in key.values()) == (column == "air_verdict")


@pytest.mark.parametrize(
    ("options", "varying"),
    [
        ({"x": "x2", "y": "x3", "color": "win1"}, "firing, air and x1"),
        ({"x": "x2", "y": "x3", "color": "air_verdict", "where": FIXED}, "x1"),
        ({"x": "x2", "y": "win1", "where": f"x1 = 0.3 and {FIXED}"}, "x3"),
        ({**SLICE, "color": "air_gain * 0", "where": "x1 = 0.3 and firing = 'fixed'"}, "air"),
        ({"x": "cards", "y": "value", "where": "ordering = 'shuffled'"}, "objective and lead"),
    ],
)
def test_rows_in_one_cell_are_refused_by_the_columns_that_vary(grid, options, varying):
    with pytest.raises(InputError, match=f"differ in {varying}\\. "):
        chart_of(grid, **options)


@pytest.mark.parametrize("how", ["mean", "min", "max", "sum"])
def test_an_aggregate_is_that_of_pandas_and_says_what_it_ran_over(grid, how):
    chart = chart_of(grid, x="x2", y="x3", color="air_gain", where="x1 = 0.3", aggregate=how)
    rows = frame(grid, "x1 == 0.3").groupby(["x2", "x3"]).air_gain.agg(how).reset_index()
    assert_shows(chart, panels_of(chart)[0], rows.x2, rows.x3, rows.air_gain)
    assert chart.notes == [
        f"Each point is the {how} of 6 rows, which differ in firing and air.",
        "In all, it passes over 1,323 missing values.",
    ]


def test_differences_that_part_only_by_rounding_are_one_place(grid):
    chart = chart_of(grid, x="x2 - x3", y="win1", where=FIXED, aggregate="mean")
    (line,) = panels_of(chart)[0].lines
    rows = frame(grid, "firing == 'fixed' and air == 'allowed'")
    means = rows.win1.groupby((rows.x2 - rows.x3).round(6)).mean()
    np.testing.assert_allclose(line.get_xydata(), np.column_stack([means.index, means]), atol=1e-12)


def test_there_is_a_line_for_each_expression_and_value(grid):
    where = f"x1 in (0.05, 0.3) and x3 = 1 and {FIXED}"
    chart = chart_of(grid, x="x2", y=["win1", "win3"], by="x1", where=where)
    assert legend_of(chart)[1:3] == ["x1 = 0.05, win3", "x1 = 0.3, win1"]
    rows = frame(grid, "x1 == 0.3 and x3 == 1 and firing == 'fixed' and air == 'allowed'")
    np.testing.assert_array_equal(panels_of(chart)[0].lines[2].get_xydata(), rows[["x2", "win1"]])


@pytest.mark.parametrize(
    ("x", "log", "joined"),
    [
        ([0, 2, 3], False, [False, True]),
        ([1, 2, 4, 8], False, [True] * 3),
        ([10, 100, 1000], False, [True] * 2),
        ([100, 200, 300, 900], False, [True, True, False]),
        ([0.1, 0.2, 0.3, 0.8, 0.9], False, [True, True, False, True]),
        ([0.001, 0.01, 0.1, 1], True, [True] * 3),
        (np.sort(np.random.default_rng(0).random(100)), False, [False] * 99),
    ],
)
def test_no_line_crosses_what_was_not_solved(x, log, joined):
    assert marks.neighbours(np.array(x), log).tolist() == joined


def test_cells_hold_their_points_and_never_overlap_however_uneven_the_axis():
    rng = np.random.default_rng(0)
    for _ in range(200):
        places, log = np.unique(rng.random(rng.integers(2, 12)) ** 3), rng.random() < 0.5
        starts, ends = spans(places, log)
        assert (starts < places).all()
        assert (places < ends).all()
        assert (ends[:-1] <= starts[1:]).all()


def test_a_gap_in_an_axis_stays_blank(grid):
    where = f"{SLICE['where']} and x2 not between 0.4 and 0.6"
    (axes,) = panels_of(chart_of(grid, x="x2", y="x3", color="x3", contour=0.52, where=where))
    pieces = axes.collections[-1].get_paths()[0].to_polygons(closed_only=False)
    assert sorted((min(p[:, 0]), max(p[:, 0])) for p in pieces) == [(0, 0.35), (0.65, 1)]
    assert colours_at(axes, [0.35, 0.4, 0.6, 0.65], [0.5] * 4)[:, 3].tolist() == [1, 0, 0, 1]


def test_log_scales_and_limits_count_the_rows_that_they_leave_out(grid):
    chart = chart_of(grid, color="win2", log=["x", "color"], ylim=("1/2", 1), **SLICE)
    (axes,) = panels_of(chart)
    rows = frame(
        grid, "x1 == 0.3 and x2 > 0 and x3 >= 0.5 and firing == 'fixed' and air == 'allowed'"
    )
    assert (axes.get_xscale(), axes.get_ylim()) == ("log", (0.5, 1))
    assert isinstance(chart.scale.norm, LogNorm)
    rows = rows[rows.win2 > 0]
    assert_shows(chart, axes, rows.x2, rows.x3, rows.win2)
    assert re.findall(r"(\d+) rows where (\w+)", " ".join(chart.notes)) == [
        ("21", "x2"),
        ("200", "x3"),
    ]


@pytest.mark.parametrize("run", ["everything", "sobol"])
def test_a_contour_runs_where_the_colour_has_its_level(run_of, run):
    where = f"x1 between 0.26 and 0.34 and {FIXED}"
    options = {"x": "x2", "y": "x3", "color": "x2 + 2 * x3", "contour": [1.01, 7], "where": where}
    chart = chart_of(Source(run_of(run)), **options)
    points = panels_of(chart)[0].collections[-1].get_paths()[0].vertices
    np.testing.assert_allclose(points @ [1, 2], 1.01)
    assert np.ptp(points[:, 0]) > 0.8
    assert "The values do not cross 7." in chart.notes


def test_a_sample_is_dots_and_the_caption_names_the_accuracy_that_is_not_shown(sobol):
    chart = chart_of(sobol, x="x2", y="x3", color="win1", where=FIXED)
    rows = frame(sobol, "air == 'allowed'")
    assert_shows(chart, panels_of(chart)[0], rows.x2, rows.x3, rows.win1)
    assert chart.notes == ["Each dot is one row, and neighbours also differ in x1."]


def test_a_sample_is_binned_only_with_an_aggregate(sobol):
    options = {"x": "x2", "y": "x3", "color": "win1", "where": FIXED, "bins": 10}
    with pytest.raises(InputError, match=r"differ in x1\."):
        chart_of(sobol, **options)
    chart = chart_of(sobol, aggregate="mean", xlim=(0, 1), ylim=(0, 1), **options)
    rows = frame(sobol, "air == 'allowed'")
    means = rows.win1.groupby([rows.x2 * 10 // 1, rows.x3 * 10 // 1]).mean().reset_index()
    assert_shows(chart, panels_of(chart)[0], means.x2 / 10 + 0.09, means.x3 / 10 + 0.01, means.win1)
    assert re.match("Each of 10 . 10 bins of x2 and x3 is the mean", chart.notes[0])


def test_a_grid_too_fine_to_draw_is_thinned_to_real_rows(run_of, monkeypatch):
    monkeypatch.setattr(cells, "MOST_CELLS", 2500)
    source = Source(run_of("a close-up"))
    chart = chart_of(source, x="x1", y="x2", color="win1")
    shown = source.rows(chart.sql)
    real = frame(source, "x3 == 1").set_index(["x1", "x2"]).win1
    assert real[list(zip(shown["x"], shown["y"], strict=True))].tolist() == shown["value"].tolist()
    assert chart.notes[0].startswith("Thinned to 2,500 of 251,001 rows")
    assert (np.asarray(panels_of(chart)[0].collections[0].get_array())[..., 3] == 1).sum() == 2500


def test_a_grid_of_500_by_500_is_not_thinned_and_a_thinned_border_stays_straight(run_of):
    source, options = Source(run_of("a close-up")), {"x": "x1", "y": "x2"}
    chart = chart_of(source, color="2 * x1 + 0.15001 < x2", **options)
    assert (len(chart.cells.rows), chart.notes) == (501**2, [])
    (panel,) = chart_of(source, color="2 * x1 + 0.15001 < x2", bins=77, **options).maps.values()
    assert [len(region.rings) for region in panel.layers[0].regions] == [1, 1]
    assert len(panel.layers[0].regions[0].rings[0].corners) <= 2 * 77 + 5


def test_a_finer_patch_lies_on_the_grid_of_another_run(sweep):
    steps = axis(0, 1, 0.1), axis(0.3, 0.5, 0.02)
    outs = [sweep({"truel": {"x1": 0.3, "x2": step, "x3": step}}).out for step in steps]
    source = Source(gamesweep.open_results(outs[::-1]))
    chart, rows = chart_of(source, x="x2", y="x3", color="win1"), frame(source, "x1 == 0.3")
    (axes,) = panels_of(chart)
    assert_shows(chart, axes, rows.x2, rows.x3, rows.win1)
    assert colours_at(axes, *np.random.default_rng(0).random((2, 500)))[:, 3].all()
    assert len(chart_of(source, x="x2", y="x3", color="win1", panels="run").panels) == 2


def test_text_and_whole_numbers_on_a_map_get_a_slot_each(grid):
    where = "cards = 3 and ordering = 'all' and lead = 0 and objective = 'win'"
    chart = chart_of(grid, x="bid * bid", y="prizes", color="probability", where=where)
    (axes,) = panels_of(chart)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1", "4", "9"]
    orders = [label.get_text() for label in axes.get_yticklabels()]
    rows = frame(grid, where.replace("=", "=="), "bidding_openings")
    assert_shows(chart, axes, rows.bid - 1, rows.prizes.map(orders.index), rows.probability)


def test_own_labels_and_titles_stay_text(sweep, monkeypatch):
    labels = ["$\\nosuch$", "_hidden", "it's <b>"]
    points = [{"x1": 0.1 * n, "x2": 0.5, "x3": 1, "x": label} for n, label in enumerate(labels)]
    source = Source(sweep({"truel": {"points": points}}))
    words = dict.fromkeys(["title", "xlabel", "ylabel"], labels[0])
    for options in ({"x": "x", "y": "win1"}, {"x": "x1", "y": "x2", "color": "x", "panels": "x"}):
        figure = draw(chart_of(source, clabel="", **words, **options))
        assert list(faults(figure, monkeypatch)) == []
    assert len(figure.subfigs[0].legends[0].texts) == 3


def test_it_draws_into_axes_of_ones_own_with_its_notes(grid):
    figure = Figure()
    untouched, axes = figure.subplots(1, 2)
    drawn = grid.results.plot(x="x2", y="x3", color="win1", where=FIXED, aggregate="max", ax=axes)
    assert drawn is figure
    assert (len(untouched.collections), len(axes.collections), len(figure.axes)) == (0, 1, 3)
    assert axes.texts[0].get_text().startswith("Each point is the max")
    with pytest.raises(InputError, match="axes for 2 panels"):
        grid.results.plot(x="x2", y="win1", aggregate="max", panels="air", ax=axes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {**SLICE, "color": "win1", "caption": False},
        {**SLICE, "color": "null"},
        {**SLICE, "color": "0.5", "contour": 0.5, "log": "color"},
        {"x": "x2", "y": "x3", "color": "air_gain", "where": "x1 = 0", "panels": ["air", "firing"]},
        {
            "x": "x1",
            "y": "x2",
            "color": "win1",
            "where": f"x1 = 0 and x2 = 1 and x3 = 1 and {FIXED}",
        },
        {"x": "x1", "y": "-win1", "by": "x2", "aggregate": "min", "log": "y"},
        {"x": "prizes", "y": "value", "panels": "objective", "aggregate": "mean"},
    ],
)
def test_plots_are_whole(grid, options, monkeypatch):
    assert list(faults(grid.results.plot(**options), monkeypatch)) == []


@pytest.mark.slow
def test_figures_show_in_a_notebook_that_never_heard_of_pyplot(grid):
    code = [
        f"import sys, gamesweep\nresults = gamesweep.open_results({grid.results.out!r})",
        f"results.plot(color='win1', **{SLICE!r})",
        "gamesweep.report.opening(results)",
        "assert 'matplotlib.pyplot' not in sys.modules",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    NotebookClient(notebook, kernel_name="python3").execute()
    for cell in notebook.cells[1:3]:
        (output,) = cell.outputs
        picture = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
        assert len(picture.getcolors(10**6)) > 50
