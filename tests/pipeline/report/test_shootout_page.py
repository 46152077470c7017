"""The shootout's explorer in a real browser, and pages of runs that are out of the ordinary."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from playwright.sync_api import expect

import gamesweep
from gamesweep.pipeline import report
from gamesweep.pipeline.report.shootout import air
from tests.pipeline.report.browser import DESKTOP, PHONE, cells, copy, launch, paste
from tests.pipeline.report.runs import axis

pytestmark = pytest.mark.servers

X2, X4 = [0.6, 0.65, 0.7, 0.75], [0.8, 0.84, 0.88]
GRID = {"x1": 0.7, "x2": X2, "x3": 0.7, "x4": X4, "x5": ["1/3", 0.9], "bullets": ["unlimited", 2]}
SLICE = "shoot-seat=2&shoot-x5=0.9"


@pytest.fixture(scope="module")
def visit():
    with launch() as visit:
        yield visit


@pytest.fixture(scope="module")
def results(sweep):
    return sweep({"shootout": GRID})


@pytest.fixture(scope="module")
def atlas(results):
    return report.write(results)


def row_at(results, x2, x4, x5=0.9, bullets="unlimited"):
    where = f"x2 = {x2} AND x4 = {x4} AND x5 = {x5:.17e} AND bullets = '{bullets}'"
    (row,) = results.sql(
        f"SELECT *, {air.class_sql(2)} AS class FROM shootout WHERE {where}"
    ).to_pylist()
    return row


def colours_at(page, shares, side="left"):
    """The canvas's colours at places given as shares of its width, from the lower left."""
    pixels = page.locator(f"#shoot-{side} canvas").evaluate(
        """(canvas, shares) => shares.map(([x, y]) => [...canvas.getContext("2d")
            .getImageData(x * canvas.width, (1 - y) * canvas.height, 1, 1).data])""",
        np.asarray(shares).tolist(),
    )
    return [to_hex(np.divide(pixel, 255)) for pixel in pixels]


def middle_of(x2, x4):
    return (X2.index(x2) + 0.5) / len(X2), (X4.index(x4) + 0.5) / len(X4)


def click(page, share):
    box = page.locator("#shoot-left .map").bounding_box()
    position = {"x": share[0] * box["width"], "y": (1 - share[1]) * box["height"]}
    page.click("#shoot-left .map", position=position)


def assert_shows(page, row, side="left"):
    accuracies = f"shootout 0.7 {row['x2']} 0.7 {row['x4']} {'0.9' if row['x5'] == 0.9 else '1/3'}"
    flags = " --bullets 2" * (row["bullets"] == "2")
    expect(page.locator(f"#shoot-{side} .solve pre")).to_have_text(f"gamesweep {accuracies}{flags}")
    for seat, (_, _, aim, gain, win, *_) in enumerate(cells(page, f"#shoot-{side} .facts"), 1):
        if row["status"] == "unsolved":
            assert {aim, gain, win} == {"\N{EN DASH}"}
            continue
        target, fire = row[f"target{seat}"], row[f"fire{seat}"]
        chance = f" with chance {fire:.4g}" * (0 < fire < 1)
        assert aim == (f"seat {target}{chance}" if target else "the air")
        assert float(win) == pytest.approx(row[f"win{seat}"], rel=6e-4, abs=0)
        assert float(gain) == pytest.approx(row[f"air_gain{seat}"], rel=6e-4, abs=0)


def test_each_cell_has_the_colour_and_the_row_of_its_point_mixed_and_unsolved_too(
    visit, atlas, results
):
    rows = [row_at(results, x2, x4) for x2 in X2 for x4 in X4]
    assert {row["class"] for row in rows} == {"gains", "fires", "mixes", "unsolved"}
    with visit(atlas, SLICE) as page:
        shares = [middle_of(row["x2"], row["x4"]) for row in rows]
        assert colours_at(page, shares) == [air.CLASSES[row["class"]][0] for row in rows]
        for row, share in zip(rows, shares, strict=True):
            click(page, share)
            assert_shows(page, row)
            is_unsolved = "No equilibrium" in page.inner_text("#shoot-left .verdict")
            assert is_unsolved == (row["status"] == "unsolved")


def test_the_keyboard_moves_the_point_and_the_sliders_and_the_link_keeps_them(
    visit, atlas, results
):
    with visit(atlas, f"{SLICE}&shoot-x2=0.6&shoot-x4=0.8") as page:
        page.focus("#shoot-left .map")
        for key in ["ArrowRight", "ArrowUp", "ArrowUp", "ArrowUp"]:
            page.keyboard.press(key)
        assert_shows(page, row_at(results, 0.65, 0.88))
        page.press("#shoot-x5", "ArrowLeft")
        page.select_option("#shoot-x", "4")
        assert_shows(page, row_at(results, 0.65, 0.88, 1 / 3))
        page.reload()
        assert_shows(page, row_at(results, 0.65, 0.88, 1 / 3))
        assert page.inner_text("#shoot-left .axis-name.up").startswith("x2")


def test_two_sets_of_rules_stand_side_by_side_and_their_commands_work(visit, atlas, results, cli):
    with visit(atlas, SLICE) as page:
        page.select_option("#shoot-maps", "2")
        click(page, middle_of(0.75, 0.8))
        rows = {
            "left": row_at(results, 0.75, 0.8),
            "right": row_at(results, 0.75, 0.8, bullets="2"),
        }
        for side, row in rows.items():
            assert_shows(page, row, side)
            assert colours_at(page, [middle_of(0.75, 0.8)], side) == [air.CLASSES[row["class"]][0]]
            _, *words = shlex.split(copy(page, page.locator(f"#shoot-{side} .solve")))
            assert json.loads(cli(*words, "--json").out)["openings"][1]["target"] == row["target2"]
        left, right = (page.locator(f"#shoot-{side} .map").bounding_box() for side in rows)
        assert left["y"] == right["y"]
        paste(copy(page, page.locator("#shoot-right .draw")) + " 2>/dev/null", results)
    assert "bullets 2" in Path(results.out).with_name("air.svg").read_text()


def test_it_fits_a_phone_and_is_light_on_dark_in_dark_mode(visit, atlas):
    with visit(atlas, "shoot-maps=2", PHONE | {"color_scheme": "dark"}) as page:
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("#shoot-right .map").bounding_box()["width"] > 260
        for name in ("body", "#shoot-seat", "#shoot-left .solve pre"):
            style = page.locator(name).evaluate("one => ({...getComputedStyle(one)})")
            ink, paper = (re.search(r"\d+", style[key])[0] for key in ("color", "backgroundColor"))
            assert int(ink) > 200 > 60 > int(paper)


def test_a_link_with_choices_that_the_run_lacks_gives_the_usual_view(visit, atlas):
    choices = "shoot-players=9&shoot-seat=<b>&shoot-x=2&shoot-y=2&shoot-x5=NaN&shoot-left-bullets=7"
    with visit(atlas, choices, DESKTOP) as page:
        expect(page.locator("#shoot-left .caption")).to_contain_text("Seat 1 of 5")
        assert not {"undefined", "NaN", "null"} & set(page.inner_text("body").split())


def test_a_refined_map_has_the_borders_of_its_finest_points(visit, sweep):
    square = dict.fromkeys(["x1", "x2"], axis(0, 1, 0.125))
    refine = {"by": "fire1 = 0", "depth": 3}
    results = sweep({"shootout": {**square, "x3": 0.7, "x4": 0.4, "refine": refine}})
    rows = results.to_pandas(f"SELECT x1, x2, {air.class_sql(1)} AS class FROM shootout")
    with visit(report.write(results)) as page:
        seen = colours_at(page, (rows[["x1", "x2"]] + 1 / 16) / 1.125)
    assert seen == [air.CLASSES[name][0] for name in rows["class"]]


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
    with visit(atlas, "shoot-x1=0.2&shoot-x2=0.5") as page:
        expect(page.get_by_role("alert")).to_contain_text("This run is partial")
        assert page.locator("#shoot-left .rules select").count() == 0
        expect(page.locator("#shoot-left .labels")).to_have_text("who: <b>Ann</b>")
        page.press("#shoot-left .map", "ArrowRight")
        expect(page.locator("#shoot-left .labels")).to_have_text("who: Bob")
        page.locator("#shoot-x3").fill("2")
        expect(page.locator("#shoot-left .labels")).to_contain_text("Ann")

        page.select_option("#bid-digits", "all")
        shown = {}
        for ties in ("discard", "carry"):
            page.select_option("#bid-ties", ties)
            shown[ties] = np.array([row[:-1] for row in cells(page, "#bid-payoffs")[:-1]], float)
            exact = gamesweep.bidding.solve(3, ties=ties, objective="points", upcard=3).upcards[0]
            np.testing.assert_allclose(shown[ties], np.array(exact.payoffs, float), atol=1e-7)
        assert not np.allclose(shown["discard"], shown["carry"])
