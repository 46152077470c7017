"""The page of a user's function or game, in a real browser."""

import math

import numpy as np
import pytest
from matplotlib.colors import to_hex

from gamesweep.pipeline import report
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.explorer import data
from tests.pipeline.report.browser import PHONE, Explorer, copy, paste

pytestmark = pytest.mark.servers

MARKUP = '<img src=x onerror=alert(1)> it\'s "$HOME"'


def growth(rate, depth, shape, rng):
    if rate > 0.7 and depth == 2:
        raise ValueError(MARKUP)
    size = rate * (depth or 9) + rng.normal()
    return {"size": size, MARKUP: rng.random() < rate, "odd": math.nan if rate < 0.3 else rate}


class Duel:
    players, start = 2, 0

    def __init__(self, a, b):
        self.accuracy = a, b

    def actions(self, state):
        if state in (0, 1):
            return [("fire", "wait") if player == state else () for player in (0, 1)]
        return None

    def outcomes(self, state, chosen):
        hit = self.accuracy[state] if chosen[state] == "fire" else 0
        return [(hit, ("won", state)), (1 - hit, 1 - state)]

    def payoffs(self, state):
        return [state == ("won", 0), state == ("won", 1)]


@pytest.fixture(scope="module")
def results(sweep):
    axes = {"rate": [0.2, 0.4, 0.6, 0.8], "depth": [None, 2, 5], "shape": [(1, 2), {"k": MARKUP}]}
    return sweep({"function": {"call": growth, "axes": axes, "repeats": 5, "errors": "record"}})


@pytest.fixture(scope="module")
def atlas(results):
    return report.write(results)


def test_a_cell_shows_the_mean_of_its_repeats_also_where_an_axis_is_none(visit, atlas, results):
    with visit(atlas) as page:
        side = Explorer(page, "results")
        assert side.box.locator(".ticks.up span").all_text_contents() == ["None", "2", "5"]
        for shape in side.menu("shape").locator("option").all_text_contents():
            side.menu("shape").select_option(shape)
            rows = results.to_pandas("FROM results WHERE depth IS NULL").query("shape == @shape")
            means = rows.groupby("rate")["size"].mean()
            for rate, mean in means.items():
                side.click(rate, 0)
                shown = side.point()
                assert float(shown["mean of size"]) == pytest.approx(mean, rel=1e-6)
                assert (shown["depth"], shown["rows averaged"]) == ("None", "5")
                assert shown["mean of odd"] == ("NaN" if rate < 0.3 else str(rate))
            assert len(paste(copy(page, side.box.locator(".sql")), results)) == 12


def test_failures_are_counted_listed_and_black_and_users_words_stay_text(visit, atlas, results):
    with visit(atlas, device=PHONE) as page:
        side = Explorer(page, "results")
        assert "10 failed" in page.inner_text(".headlines")
        assert "depth takes the values 2, 5 and None" in page.inner_text(".headlines")
        assert side.colours([(0.8, 1)]) == ["#000000"]
        page.locator(".failures a").last.click()
        assert side.text(".failure") == f"5 of 5 rows failed: ValueError: {MARKUP}"
        side.box.locator(".result").select_option(label=f"share of {MARKUP}")
        paste(copy(page, side.box.locator(".draw")) + " 2>/dev/null", results)
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_second_map_can_have_its_own_slider_and_shares_the_colour_scale(visit, sweep):
    axes = {"x": [1.0, 2.0, 3.0], "y": [0.1, 0.2, 0.3], "z": [0.5, 1.0]}
    results = sweep({"function": {"call": lambda x, y, z: x * z, "axes": axes}})
    with visit(report.write(results)) as page:
        left, right = (Explorer(page, "results", side) for side in ("left", "right"))
        left.root.locator(".second").select_option("own z")
        right.slider("z").fill("0")
        left.click(2, 0.2)
        assert [side.point()["value"] for side in (left, right)] == ["2", "1"]
        assert left.colours([(1, 0.1)]) == right.colours([(2, 0.1)])
        assert left.colours([(3, 0.1)]) == [to_hex(palette.AMOUNT(1.0))]


def test_one_parameter_gives_a_line_on_a_log_axis(visit, sweep):
    results = sweep({"function": {"call": lambda k: k**0.5, "axes": {"k": [0.01, 0.1, 1, 10]}}})
    with visit(report.write(results)) as page:
        side = Explorer(page, "results")
        assert side.box.locator(".ticks.across span").all_text_contents() == [
            "0.01",
            "0.1",
            "1",
            "10",
        ]
        side.map.press("ArrowRight")
        assert side.point() == {"k": "10", "value": "3.162278"}
        assert side.colours([(1, 10**0.5)]) == [to_hex(palette.AMOUNT(1.0))]


def test_a_sample_is_dots_and_a_slider_keeps_a_band_of_them(visit, sweep):
    axes = {name: {"from": 0, "to": 1} for name in "abc"}
    config = {"call": lambda a, b, c: a + b * c, "axes": axes, "sample": {"points": 256}}
    results = sweep({"function": config})
    with visit(report.write(results), "results-explorer-x=a&results-explorer-y=b") as page:
        side = Explorer(page, "results")
        side.type(c="0.3")
        rows = results.to_pandas("FROM results")
        inside = (rows.c > 0.2) & (rows.c <= 0.4)
        seen = np.array([c is not None for c in side.colours(rows[["a", "b"]].to_numpy().tolist())])
        assert seen[inside].all()
        assert seen[~inside].mean() < 0.1


def test_a_games_whole_strategy_has_a_menu_for_each_key_and_a_table_for_each_point(visit, sweep):
    axes = {"a": [0.3, 0.6], "b": [0.2, 0.5]}
    results = sweep({"function": {"call": Duel, "axes": axes, "measure": lambda s: s.table()}})
    with visit(report.write(results)) as page:
        side = Explorer(page, "results")
        side.click(0.3, 0.5)
        assert float(side.point()["payoff1"]) == pytest.approx(6 / 13)
        shown = [(row["state"], row["action"], row["chance"]) for row in side.rows()]
        assert shown == [(s, a, c) for s in "01" for a, c in (("fire", "1"), ("wait", "0"))]
        assert side.menu("action").locator("option").all_text_contents() == ["fire", "wait"]


def test_a_rounded_result_says_so_and_close_values_of_an_axis_are_told_apart(
    visit, sweep, monkeypatch
):
    monkeypatch.setattr(data, "_FEW_FLOATS", 0)
    axes = {"k": [1.0, 1.00000001, math.pi, math.pi + 1e-9], "p": [0, 0.99999, 1]}
    results = sweep({"function": {"call": lambda k, p: float(p), "axes": axes}})
    with visit(report.write(results)) as page:
        side, shown = Explorer(page, "results"), []
        for p in ("0.99999", "1"):
            side.type(p=p)
            shown.append(side.text(".point .chosen td"))
        for stop in "0123":
            side.slider("k").fill(stop)
            shown.append(side.point()["k"])
        side.type(k="1.00000002")
        assert "the nearest is shown" in side.text(".nearest")
    assert shown == ["\N{ALMOST EQUAL TO}1", "1", "1", "1.00000001", "3.141592654", "3.141592655"]


def test_a_mean_does_not_count_the_repeats_that_failed(visit, sweep):
    config = {"call": lambda a, seed: a / seed, "axes": {"a": [3, 6], "seed": [0, 1, 3]}}
    with visit(report.write(sweep({"function": config | {"errors": "record"}}))) as page:
        side = Explorer(page, "results")
        assert side.point() == {"a": "6", "mean of value": "4", "rows averaged": "2"}
        assert side.text(".failure").startswith("1 of 3 rows failed")
