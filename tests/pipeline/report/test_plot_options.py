"""Bands, medians, queries and fonts, held against SciPy and pandas on a simulation's rows."""

import warnings

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from scipy import stats

from gamesweep.pipeline.report import source as sources
from gamesweep.pipeline.report.source import Source
from gamesweep.solvers.errors import InputError
from tests.pipeline.report.test_plot import chart_of, panels_of


@pytest.fixture(scope="module")
def source(sweep):
    def draw(rate, cap, rng):
        return {"size": rng.exponential(rate), "hit": rng.random() < rate / 3}

    axes = {"rate": [1.0, 2.0, 3.0], "cap": [None, 2, 5]}
    return Source(sweep({"function": {"call": draw, "axes": axes, "repeats": 30}}))


def order_statistics(values):
    rank = int(stats.binom.ppf(0.025, len(values), 0.5))
    return np.sort(values)[[rank - 1, -rank]]


@pytest.mark.parametrize(
    ("options", "ends", "words"),
    [
        ({"interval": "ci"}, lambda v: stats.ttest_1samp(v, 0).confidence_interval(), "95%"),
        ({"interval": "sd"}, lambda v: v.mean() + np.array([-1, 1]) * v.std(), "deviation"),
        ({"interval": "0.1,0.9"}, lambda v: v.quantile([0.1, 0.9]), "10% to the 90% quantile"),
        ({"interval": "ci", "aggregate": "median"}, order_statistics, "of the median"),
        (
            {"interval": "ci", "y": "hit"},
            lambda v: stats.binomtest(v.sum(), len(v)).proportion_ci(method="wilson"),
            "Wilson",
        ),
    ],
)
def test_a_band_has_scipys_ends_and_the_caption_says_what_it_is(source, options, ends, words):
    options = {"x": "rate", "y": "size", "where": "cap = 2"} | options
    chart = chart_of(source, **options)
    (axes,) = panels_of(chart)
    corners = axes.collections[0].get_paths()[0].vertices
    groups = source.results.to_pandas("FROM results WHERE cap = 2").groupby("rate")[options["y"]]
    for rate, values in groups:
        heights = corners[corners[:, 0] == rate, 1]
        assert [heights.min(), heights.max()] == pytest.approx(list(ends(values)))
    is_median = "median" in words or "quantile" in words
    assert axes.lines[0].get_ydata() == pytest.approx(groups.agg("median" if is_median else "mean"))
    assert axes.get_ylim()[0] < corners[:, 1].min() < corners[:, 1].max() < axes.get_ylim()[1]
    assert words in " ".join(chart.notes)


def test_none_has_a_slot_on_its_axis_and_error_bars_stand_apart(source):
    (axes,) = panels_of(chart_of(source, x="cap", y="size", by="rate", interval="ci"))
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2", "5", "null"]
    bars = [bar for drawn in axes.collections[1::2] for bar in drawn.get_segments()]
    assert len({bar[0, 0] for bar in bars}) == 9


def test_numbers_in_slots_are_joined_and_none_is_not(source):
    (axes,) = panels_of(chart_of(source, x="cap", y="size", aggregate="mean"))
    np.testing.assert_array_equal(axes.lines[0].get_xdata(), [0, 1, np.nan, 2])


@pytest.mark.parametrize("option", ["x", "by", "panels", "color"])
def test_long_values_that_differ_only_at_their_ends_get_different_labels(source, option):
    sql = "SELECT repeat('long words ', 7) || rate AS kind, rate, 1 AS one FROM results"
    figure = source.results.plot(sql=sql, **{"x": "rate", "y": "one", option: "kind"})
    texts = [text.get_text() for text in figure.findobj(Text)]
    assert {text[-3:] for text in texts if "long words long" in text} >= {"1.0", "2.0", "3.0"}


def test_a_point_with_one_row_is_said_to_have_no_band(source):
    chart = chart_of(source, x="rate", y="size", where="cap = 2 AND repeat = 0", interval="ci")
    assert "too few rows for a band at 3 points" in chart.notes[-1]


@pytest.mark.parametrize("most_held", [2, 1000], ids=["streamed", "held"])
def test_a_querys_answer_is_drawn(source, most_held, monkeypatch):
    monkeypatch.setattr(sources, "_MOST_HELD_ROWS", most_held)
    sql = "SELECT rate, var_samp(size) AS run FROM results GROUP BY ALL -- by rate\n;"
    chart = chart_of(Source(source.results), sql=sql, x="rate", y="sqrt(run)", where="rate > 1")
    expected = source.results.to_pandas("FROM results").groupby("rate")["size"].std()[2.0:]
    assert panels_of(chart)[0].lines[0].get_ydata() == pytest.approx(expected)
    assert source.results.sql(chart.sql)["value"].to_pylist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sql": "SELECT 1 AS rate; SELECT 2"}, "one SELECT"),
        ({"sql": "CREATE TABLE t AS SELECT 1"}, "one SELECT"),
        ({"sql": "SELEC 1"}, "query failed"),
        ({"sql": "FROM reslts"}, "Its tables are results"),
        ({"sql": "SELECT rate, 1 AS sise FROM results"}, "did you mean 'sise'"),
        ({"sql": "FROM results WHERE false"}, "no row in the query"),
        ({"sql": "FROM results", "table": "results"}, "not both"),
        ({"interval": "10,90"}, "two quantiles"),
        ({"interval": "sd", "aggregate": "max"}, "needs the `aggregate` mean"),
        ({"interval": "ci", "color": "hit"}, "around a line"),
    ],
)
def test_a_mistake_is_named(source, options, message):
    with pytest.raises(InputError, match=message):
        chart_of(source, x="rate", y="size", **options)


def test_the_command_takes_a_query_and_a_band(source, cli, tmp_path):
    options = ["--sql", "SELECT rate, 2 * size AS twice FROM results", "--interval", "sd"]
    to = tmp_path / "a.svg"
    outcome = cli("plot", source.results.out, "--x", "rate", "--y", "twice", *options, "--to", to)
    assert (outcome.code, to.exists()) == (0, True)
    assert "standard deviation" in outcome.err


def test_the_users_font_is_used(source):
    with matplotlib.rc_context({"font.family": "STIXGeneral"}):
        figure = source.results.plot(x="rate", y="size", aggregate="mean")
    assert {text.get_fontname() for text in figure.findobj(Text)} == {"STIXGeneral"}


@pytest.mark.parametrize(
    "letters", ["\N{SCRIPT SMALL G}", pytest.param("命中率", marks=pytest.mark.servers)]
)
def test_a_character_that_the_font_lacks_comes_from_another(source, tmp_path, letters):
    words = {"x": f"'{letters}' || rate", "title": letters * 20}
    with warnings.catch_warnings(action="error", category=UserWarning):  # Of a missing glyph.
        figure = source.results.plot(y="size", aggregate="mean", to=tmp_path / "a.png", **words)
    figure.draw_without_rendering()
    assert figure.texts[0].get_window_extent().x1 < figure.bbox.x1
