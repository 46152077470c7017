"""The shootout's air map: read back from the figure, and held against the exact solver."""

import itertools
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba

import gamesweep
from gamesweep.pipeline.report.shootout import air
from gamesweep.pipeline.report.source import Source
from gamesweep.solvers import shootout
from tests.pipeline.report.runs import axis
from tests.pipeline.report.test_plot import colours_at
from tests.pipeline.report.test_regions import area

X2, X4 = [0.6, 0.65, 0.7, 0.75], [0.8, 0.84, 0.88]
GRID = {"x1": 0.7, "x2": X2, "x3": 0.7, "x4": X4, "x5": [0.5, 0.9], "bullets": ["unlimited", 2]}


@pytest.fixture(scope="module")
def results(sweep):
    return sweep({"shootout": GRID})


def exact_class(accuracies, seat, **rules):
    solution = shootout.solve(accuracies, **rules)
    if solution.status == "unsolved":
        return "unsolved"
    opening = solution.openings[seat - 1]
    if opening.fire:
        return "fires" if opening.fire == 1 else "mixes"
    return "gains" if opening.air_gain > 0 else "tied"


def test_the_map_of_one_equilibrium_keeps_the_five_classes_apart(results):
    seen = set()
    for bullets, x4s in ("unlimited", X4), (2, X4[:1]):
        figure = gamesweep.report.shootout_air_map(
            results, seat=2, x5=0.9, bullets=bullets, one_equilibrium=True
        )
        assert "one equilibrium" in figure.get_suptitle()
        places = list(itertools.product(X2, x4s))
        classes = [exact_class([0.7, x2, 0.7, x4, 0.9], 2, bullets=bullets) for x2, x4 in places]
        expected = [to_rgba(air.OPENINGS[name][0]) for name in classes]
        np.testing.assert_array_equal(colours_at(figure.axes[0], *np.transpose(places)), expected)
        seen |= set(classes)
    assert seen == {"gains", "tied", "fires", "mixes", "unsolved"}
    assert len({ink for ink, _ in air.OPENINGS.values()}) == len(air.OPENINGS)


def test_by_default_the_map_shows_the_verdict_over_all_equilibria(sweep):
    tenths = axis(0.1, 0.9, 0.1)
    rules = {"bullets": [1, "unlimited"], "worth": "share"}
    results, seen = sweep({"shootout": {"x1": tenths, "x2": tenths, "x3": 1, **rules}}), set()
    for bullets in ("1", "unlimited"):
        figure = gamesweep.report.shootout_air_map(results, bullets=bullets)
        rows = results.to_pandas(f"FROM shootout WHERE bullets = '{bullets}'")
        expected = [to_rgba(air.VERDICTS[verdict][0]) for verdict in rows.air_best1]
        np.testing.assert_array_equal(colours_at(figure.axes[0], rows.x1, rows.x2), expected)
        seen |= set(rows.air_best1)
    assert seen >= {"always", "never", "depends"}
    assert len({ink for ink, _ in air.VERDICTS.values()}) == len(air.VERDICTS)


def test_the_default_slice_shows_the_airs_region(sweep):
    source = Source(sweep({"shootout": {"players": 4, "accuracy": axis(0.2, 1, 0.2)}}))
    shown = air.air_map(source, one_equilibrium=True).cells.rows["value"]
    assert 0.1 < np.mean(shown == "gains") < 0.9


@pytest.mark.filterwarnings("ignore:The folder.s table")
def test_a_folder_without_verdicts_shows_one_equilibrium_and_says_so(sweep, tmp_path):
    # A folder keeps the columns with which it was first written.
    old = shutil.copytree(
        Path(__file__).parents[2] / "released/format-2/finished", tmp_path / "old"
    )
    results = sweep({"shootout": {"players": 4, "accuracy": [0.3, 0.9]}}, old)
    chart = air.air_map(Source(results))
    assert "one equilibrium" in chart.title
    assert "one equilibrium only" in " ".join(chart.notes)
    assert set(chart.cells.rows["value"]) <= set(air.OPENINGS)


def test_the_caption_names_the_slice_and_what_was_chosen_unasked(results):
    chart = air.air_map(Source(results), seat=2, x="x4", at={"x5": "90%"})
    assert chart.subtitle.endswith("5 players, x1 = 0.7, x3 = 0.7, x5 = 0.9; the default rules.")
    assert (chart.panels[0].xlabel[:2], chart.panels[0].ylabel[:2]) == ("x4", "x2")
    assert "The run has other values of bullets too." in chart.notes
    assert "Unsolved: 16.7%" in [item.get_label() for item in chart.legend]
    by_seat = air.air_map(Source(results), at={"bullets": "2,2,2,2,2"})
    assert "bullets 2, and otherwise the default rules" in by_seat.subtitle


def test_seats_that_the_rules_leave_no_choice_are_not_shown_as_choosing(sweep):
    rules = {"bullets": [[2, 0, 2]], "behaviour": [["best", "best", "air"]]}
    source = Source(sweep({"shootout": {"x1": [0.2, 0.3], "x2": [0.8, 0.9], "x3": 0.9, **rules}}))
    maps = [
        air.air_map(source, seat, one_equilibrium=one) for one in (False, True) for seat in (2, 3)
    ]
    shown = [set(chart.cells.rows["value"]) for chart in maps]
    assert shown == [{"no choice"}, {"no choice"}, {"no turn"}, {"bound"}]


@pytest.mark.parametrize(("kind", "bitmap"), [("svg", b"<image"), ("pdf", b"/Subtype /Image")])
def test_categories_are_vector_shapes_and_a_scale_is_a_bitmap(results, cli, tmp_path, kind, bitmap):
    file = tmp_path / f"map.{kind}"
    assert cli("air", results.out, "--panels", "bullets", "--to", file).code == 0
    assert bitmap not in file.read_bytes()
    results.plot(x="x2", y="x4", color="win2", where="x5 = 0.9 and bullets = '2'", to=file)
    assert bitmap in file.read_bytes()


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet], ids=["csv", "parquet"])
def test_the_saved_regions_have_the_area_of_their_points(results, cli, tmp_path, read):
    file = tmp_path / f"regions.{read.__name__[5:]}"
    options = ["--seat", "2", "--panels", "x5", "--regions"]
    assert cli("air", results.out, *options, file, "--to", tmp_path / "map.png").code == 0
    rings = read(file).groupby(["panel", "category", "region", "ring"])[["x", "y"]]
    areas = rings.apply(lambda ring: area(ring.to_numpy())).groupby(["panel", "category"]).sum()
    counts = results.sql(
        f"select 'x5 = ' || x5 as p, {air.verdict_sql(2)} as c, count(*) as n from shootout "
        "where bullets = 'unlimited' group by all"
    ).to_pylist()
    assert areas.to_dict() == pytest.approx(
        {(r["p"], r["c"]): r["n"] * 0.05 * 0.04 for r in counts}
    )


def test_plot_finds_the_view_only_if_no_table_has_the_columns(results, cli, tmp_path):
    options = {"x": "x2", "y": "x4", "where": "x5 = 0.9 and bullets = 'unlimited'"}
    for color, source in {"fire2 = 0": "view shootout,", "status": "table shootout_points"}.items():
        assert source in results.plot(color=color, **options).subfigs[0].get_suptitle()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--seat 6", "no seat 6: it has at most 5 players"),
        ("--seat first", "seat: "),
        ("--at x5=0.8", "The nearest is 0.9"),
        ("--at x5", "NAME=VALUE"),
        ("--at x5=0.5 --at x5=0.9", "--panels x5"),
        ("--at bulets=2", "did you mean 'bullets'"),
        ("--at bullets=3", "only '2' and 'unlimited'"),
        ("--at players=4", "only 5"),
        ("--x win1", "An axis is an accuracy"),
        ("--x x2 --y x2", "x2 is given twice"),
        ("--x x1 --y x2", "no slice in which x1 and x2 both vary"),
        ("--at x1=0.7 --at x2=0.7 --at x3=0.7 --at x4=0.8", "two accuracies that are free"),
        ("--regions regions.xlsx", ".csv or .parquet"),
        ("--xlim 1 0", "the lower one first"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(
    results, cli, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    outcome = cli("air", results.out, "--to", "map.png", *shlex.split(options))
    assert outcome.code == 2
    assert message in outcome.err
    assert not list(tmp_path.iterdir())
