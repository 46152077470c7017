"""Plots of awkward columns: names that are no SQL names, control characters, extreme numbers."""

from xml.etree import ElementTree

import pytest

from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.source import Source
from gamesweep.solvers.errors import InputError


@pytest.fixture(scope="module")
def results(sweep):
    points = {"x1": [0.1, 0.5, 0.9], "x2": [0.2, 0.3, 0.6], "x3": [1, 1, 1]}
    labels = {"2024": [7, 8, 9], "group": ["a\x07", "b\x1b", "a\x07"], "zero": [0.0, -0.0, 0.0]}
    return sweep({"truel": {"points": points | labels}})


def chart_of(results, **options):
    return charts.chart(Source(results), Plot.of(**options))


def test_the_exact_name_of_a_column_means_that_column(results):
    chart = chart_of(results, x="x1", y="2024", by="Group")
    assert results.sql(chart.sql)["value"].to_pylist() == [7, 9, 8]
    assert len(chart.legend) == 2


def test_such_a_name_inside_an_expression_gets_a_hint_at_quotes(results):
    with pytest.raises(InputError, match='double quotes: "group"'):
        chart_of(results, x="x1", y="win1", where="group = 'a'")
    with pytest.warns(UserWarning, match='reads 2024 as a number.*"2024"'):
        chart_of(results, x="x1", y="2024 + 1")
    chart = chart_of(results, x="x1", y='"2024" + 0.2024', where="\"group\" != '2024'")
    assert results.sql(chart.sql)["value"].to_pylist() == [7.2024, 8.2024, 9.2024]


@pytest.mark.parametrize("panels", ["(x1 - 0.5) * 0", "zero"])
def test_negative_zero_shares_the_panel_of_zero(results, panels):
    (panel,) = chart_of(results, x="x1", y="win1", panels=panels).panels
    assert panel.title == f"{panels} = 0"


@pytest.mark.parametrize("option", ["x", "y", "color"])
def test_numbers_too_large_to_draw_are_refused(results, option):
    options = {"x": "x1", "y": "x2"} | {option: "(x1 - 0.5) * 1e308 * 4"}
    with pytest.raises(InputError, match="cannot be drawn"):
        results.plot(**options)


def test_an_svg_is_well_formed_whatever_the_labels_hold(results, tmp_path):
    results.plot(x="group", y="win1", by="group", aggregate="max", to=tmp_path / "a.svg")
    results.plot(x="x1", y="win1", title="\x00\ufffe -->", to=tmp_path / "b.svg")
    for name in "a.svg", "b.svg":
        assert ElementTree.parse(tmp_path / name).getroot().tag.endswith("svg")
    assert r"b\x1b" in (tmp_path / "a.svg").read_text()


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_query_gets_the_same_hints_at_quotes(results, cli):
    outcome = cli("query", results.out, "select group from truel")
    assert (outcome.code, outcome.err.endswith('double quotes: "group".\n')) == (2, True)
    for ask in results.sql, results.to_pandas:
        with pytest.warns(UserWarning, match="reads 2024 as a number"):
            ask("select 2024 from truel")
    assert results.sql('select sum("2024") n from truel -- 2024')["n"].to_pylist() == [24]
    with pytest.raises(InputError, match=r"^(?!(?s:.*)double quotes)"):
        results.sql("select zero, nothing from truel")
