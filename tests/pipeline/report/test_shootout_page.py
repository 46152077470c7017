"""The shootout's explorer in a real browser, and pages of runs that are out of the ordinary."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import gamesweep
from gamesweep.pipeline import report
from gamesweep.pipeline.report.shootout import air
from tests.pipeline.report.browser import PHONE, Explorer, cells, copy, paste
from tests.pipeline.report.runs import axis

pytestmark = pytest.mark.servers

X2, X4 = [0.6, 0.65, 0.7, 0.75], [0.8, 0.84, 0.88]
GRID = {"x1": 0.7, "x2": X2, "x3": 0.7, "x4": X4, "x5": ["1/3", 0.9], "bullets": ["unlimited", 2]}
X1 = "x1, the accuracy of seat 1"


def link(**choices):
    return "&".join(f"shootout-explorer.{key}={value}" for key, value in choices.items())


def sides(page):
    """Open the second map, and return both."""
    left, right = (Explorer(page, "shootout", side) for side in ("left", "right"))
    left.root.locator(".second").select_option("choices")
    return left, right


@pytest.fixture(scope="module")
def results(sweep):
    return sweep({"shootout": GRID})


@pytest.fixture(scope="module")
def atlas(results):
    return report.write(results)


@pytest.fixture(scope="module")
def variants(sweep):
    """Each section changes one rule, and that of two bullets has a finer and narrower grid."""
    coarse = {"x1": [0.2, 0.4, 0.6], "x2": [0.3, 0.6, 0.9], "x3": [0.5, 1]}
    fine = {"x1": axis(0.2, 0.4, 0.05), "x2": axis(0.3, 0.6, 0.1), "x3": [0.5, 0.75]}
    sections = [coarse, fine | {"bullets": 2}, coarse | {"bullets": 1, "worth": "share"}]
    return report.write(sweep({"shootout": sections}))


def row_at(results, x2, x4, x5=0.9, bullets="unlimited"):
    where = f"x2 = {x2} AND x4 = {x4} AND x5 = {x5:.17e} AND bullets = '{bullets}'"
    classes = f"{air.opening_sql(2)} AS opening, {air.verdict_sql(2)} AS verdict"
    (row,) = results.sql(f"SELECT *, {classes} FROM shootout WHERE {where}").to_pylist()
    return row


def assert_shows(side, row):
    accuracies = f"shootout 0.7 {row['x2']} 0.7 {row['x4']} {'0.9' if row['x5'] == 0.9 else '1/3'}"
    flags = " --bullets 2" * (row["bullets"] == "2")
    expect(side.box.locator(".solve pre")).to_have_text(f"gamesweep {accuracies}{flags}")
    assert bool(side.text(".failure")) == (row["status"] == "unsolved")
    for seat, shown in enumerate(side.rows() if row["status"] != "unsolved" else [], 1):
        target = row[f"target{seat}"]
        assert shown["Fires at"] == (f"seat {target}" if target else "the air")
        assert (side.point() | shown)["The air is best"] == row[f"air_best{seat}"]
        for label, name in {"Wins": "win", "Air gain": "air_gain", "Payoff": "payoff"}.items():
            assert float(shown[label]) == pytest.approx(row[f"{name}{seat}"], rel=1e-6, abs=0)


def test_each_cell_has_the_colour_and_the_row_of_its_point(visit, atlas, results):
    rows = [row_at(results, x2, x4) for x2 in X2 for x4 in X4]
    assert {row["opening"] for row in rows} == {"gains", "fires", "mixes", "unsolved"}
    with visit(atlas, link(seat=2, x5=0.9)) as page:
        side, points = Explorer(page, "shootout"), [(row["x2"], row["x4"]) for row in rows]
        # The ring around the chosen point is not on the canvas.
        assert side.colours(points) == [air.VERDICTS[row["verdict"]][0] for row in rows]
        side.box.locator(".result").select_option("opening")
        assert side.colours(points) == [air.OPENINGS[row["opening"]][0] for row in rows]
        for row, point in zip(rows, points, strict=True):
            side.click(*point)
            assert_shows(side, row)


def test_a_fraction_in_a_link_is_that_fraction_and_the_axes_can_be_swapped(visit, atlas, results):
    with visit(atlas, link(x5="1/3", x2=0.65, x4="22/25")) as page:
        side = Explorer(page, "shootout")
        assert_shows(side, row_at(results, 0.65, 0.88, 1 / 3))
        assert (side.field("x5").input_value(), side.text(".nearest")) == ("1/3", "")
        side.root.locator("select.x").select_option("x4")
        assert_shows(side, row_at(results, 0.65, 0.88, 1 / 3))
        assert side.text(".axis-name.up").startswith("x2")


def test_the_unsolved_points_of_the_headline_are_listed_and_lead_to_the_map(visit, atlas, results):
    unsolved = results.sql("FROM shootout WHERE status = 'unsolved' ORDER BY bullets, x2, x4, x5")
    with visit(atlas) as page:
        assert f"found for {len(unsolved)}" in page.inner_text(".headlines")
        assert len(paste(copy(page, page.locator(".failures .sql")), results)) == len(unsolved)
        assert page.locator(".failures a").count() == len(unsolved) > 0
        page.locator(".failures a").last.click()
        assert_shows(Explorer(page, "shootout"), unsolved.to_pylist()[-1])


def test_the_page_explains_its_words(visit, atlas):
    with visit(atlas) as page:
        page.click(".terms summary")
        terms = page.inner_text(".terms dl").lower()
    for words in ("air gain\n", "worth\n", "reshuffled:", "the default rules\nfiring fixed"):
        assert words in terms


def test_two_sets_of_rules_stand_side_by_side_and_their_commands_work(visit, atlas, results, cli):
    with visit(atlas, link(seat=2, x5=0.9)) as page:
        left, right = sides(page)
        left.click(0.75, 0.8)
        for side, bullets in (left, "unlimited"), (right, "2"):
            assert_shows(side, row := row_at(results, 0.75, 0.8, bullets=bullets))
            _, *words = shlex.split(copy(page, side.box.locator(".solve")))
            assert json.loads(cli(*words, "--json").out)["openings"][1]["target"] == row["target2"]
        assert left.map.bounding_box()["y"] == right.map.bounding_box()["y"]
        paste(copy(page, right.box.locator(".draw")) + " 2>/dev/null", results)
    assert Path(results.out).with_name("map.png").read_bytes().startswith(b"\x89PNG")


def test_maps_on_different_grids_share_limits_and_stops_and_each_says_what_it_lacks(
    visit, variants
):
    with visit(variants, link(x3=0.5)) as page:
        left, right = sides(page)
        right.menu("bullets").select_option("2")
        assert left.limits() == right.limits()
        right.click(0.25, 0.4)
        assert (right.point()[X1], right.text(".nearest")) == ("0.25", "")
        assert "the nearest is shown" in left.text(".nearest")
        left.click(0.6, 0.9)
        assert (left.point()[X1], left.text(".nearest")) == ("0.6", "")
        assert "the nearest is shown" in right.text(".nearest")
        left.click(0.4, 0.6)
        left.slider("x3").fill("1")  # Only the right map has 0.75.
        assert "shootout 0.4 0.6 0.75 --bullets 2" in right.text(".solve pre")
        assert [bool(side.text(".nearest")) for side in (left, right)] == [True, False]


def test_changing_one_rule_changes_no_other(visit, variants):
    with visit(variants) as page:
        left, right = sides(page)

        def rules():
            return [
                s.menu(rule).input_value() for s in (left, right) for rule in ("bullets", "worth")
            ]

        assert rules() == ["unlimited", "lone", "2", "lone"]
        left.menu("bullets").select_option("2")
        assert rules() == ["2", "lone", "2", "lone"]
        left.menu("worth").select_option("share")
        assert rules() == ["2", "share", "2", "lone"]
        assert left.rows() == []
        left.box.get_by_role("button", name="Bullets: 1").click()
        assert rules() == ["1", "share", "2", "lone"]
        assert "--bullets 1 --worth share" in left.text(".solve pre")


def test_on_a_phone_the_seats_table_says_that_it_scrolls_to_the_payoff(visit, atlas):
    with visit(atlas, "shootout-explorer-second=choices", PHONE) as page:
        side = Explorer(page, "shootout", "right")
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert side.map.bounding_box()["width"] > 260
        expect(side.box.locator(".wider")).to_be_visible()
        payoff = side.box.locator(".rows tr", has_text="Payoff").locator("td").last
        payoff.scroll_into_view_if_needed()
        expect(payoff).to_be_in_viewport(ratio=0.9)


def test_a_refined_map_has_the_borders_of_its_finest_points(visit, sweep):
    square = dict.fromkeys(["x1", "x2"], axis(0, 1, 0.125))
    refine = {"by": "fire1 = 0", "depth": 3}
    results = sweep({"shootout": {**square, "x3": 0.7, "x4": 0.4, "refine": refine}})
    rows = results.to_pandas(f"SELECT x1, x2, {air.verdict_sql(1)} AS class FROM shootout")
    with visit(report.write(results)) as page:
        seen = Explorer(page, "shootout").colours(rows[["x1", "x2"]].to_numpy().tolist())
    assert seen == [air.VERDICTS[name][0] for name in rows["class"]]


def test_a_folder_of_an_earlier_release_says_that_it_shows_one_equilibrium(visit, tmp_path):
    results = gamesweep.open_results(Path(__file__).parents[2] / "released/format-3/finished")
    with visit(report.write(results, tmp_path)) as page:
        side = Explorer(page, "shootout")
        assert side.box.locator(".result").input_value() == "opening"
        assert "one equilibrium only" in side.root.inner_text()
        assert "one equilibrium only" in page.inner_text("#shootout_points .headlines")
        assert Explorer(page, "results").point().keys() >= {"a", "b"}


def test_a_partial_run_with_labelled_points_and_carried_ties(visit, sweep, tmp_path):
    file = tmp_path / "points.csv"
    file.write_text("x1,x2,x3,who\n0.2,0.5,0.9,<b>Ann</b>\n0.6,0.8,0.7,Bob\n")
    config = {
        "shootout": {"points": str(file), "bullets": ["unlimited", 2]},
        "bidding": {"cards": 3, "ties": ["discard", "carry"], "objective": "points"},
    }
    out = Path(sweep(config, tmp_path / "run").out)
    next(out.glob("shootout_points/**/bullets=2/**/*.parquet")).unlink()
    with pytest.warns(gamesweep.PartialRunWarning):
        results = gamesweep.open_results(out)
    atlas = report.write(results)
    assert str(tmp_path) not in Path(atlas).read_text()
    with visit(atlas, link(x1=0.2, x2=0.5)) as page:
        side = Explorer(page, "shootout")
        expect(page.get_by_role("alert")).to_contain_text("This run is partial")
        assert side.menu("bullets").count() == 0
        assert side.point()["Labels"] == "who: <b>Ann</b>"
        side.map.press("ArrowRight")
        assert side.point()["Labels"] == "who: Bob"
        side.slider("x3").press("End")
        assert "Ann" in side.point()["Labels"]

        page.select_option("#bid-digits", "all")
        shown = {}
        for ties in ("discard", "carry"):
            page.select_option("#bid-ties", ties)
            shown[ties] = np.array([row[:-1] for row in cells(page, "#bid-payoffs")[:-1]], float)
            exact = gamesweep.bidding.solve(3, ties=ties, objective="points", upcard=3).upcards[0]
            np.testing.assert_allclose(shown[ties], np.array(exact.payoffs, float), atol=1e-7)
        assert not np.allclose(shown["discard"], shown["carry"])
