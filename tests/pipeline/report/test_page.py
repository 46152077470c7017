"""The page in a real browser."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gamesweep.pipeline import report
from gamesweep.pipeline.report.atlas import inline
from gamesweep.solvers import truel
from tests.pipeline.report.browser import PHONE, cells, copy, launch, paste, place_of, swipe_up
from tests.pipeline.report.runs import CONFIGS

pytestmark = pytest.mark.servers

ORDER = "at=opening&cards=5&ordering=all&prizes=3,5,2,1,4&prize=3"


@pytest.fixture(scope="module")
def visit():
    with launch() as visit:
        yield visit


@pytest.fixture(scope="module")
def results(sweep, tmp_path_factory):
    config = {
        "truel": CONFIGS["everything"]["truel"] | {"all_equilibria": True},
        "bidding": {"cards": [4, 5], "ordering": ["shuffled", "all"], "lead": [0, 2]},
    }
    return sweep(config, tmp_path_factory.mktemp("atlas") / 'it\'s "a" $run `now`!x')


@pytest.fixture(scope="module")
def atlas(results):
    return report.write(results)


def row_at(results, weak, middle, strong, lineup="WMS", firing="fixed", air="allowed"):
    (row,) = results.sql(
        f"FROM truel WHERE firing = '{firing}' AND air = '{air}' AND lineup = '{lineup}' "
        f"AND weak = {weak:.17e} AND middle = {middle:.17e} AND strong = {strong:.17e}"
    ).to_pylist()
    return row


def assert_shows(page, row):
    expect(page.locator("#air-point")).to_contain_text(f"{row['win2']:.6g}")
    for seat, (_, accuracy, target, win) in zip((1, 2, 3), cells(page, "#air-point"), strict=True):
        assert float(accuracy) == pytest.approx(row[f"x{seat}"], rel=1e-7)
        assert target == (f"seat {row[f'target{seat}']}" if row[f"target{seat}"] else "the air")
        assert float(win) == pytest.approx(row[f"win{seat}"], rel=1e-5)
    assert (row["air_verdict"] or "") in page.inner_text("#air-verdict")


def type_in(page, **accuracies):
    for rank, text in accuracies.items():
        page.fill(f"#air-{rank}", text)
        page.press(f"#air-{rank}", "Enter")


def test_each_copied_command_gives_all_the_rows_that_it_claims(visit, atlas, results):
    counts = []
    with visit(atlas, "colour=ban-weak&firing=simultaneous&" + ORDER) as page:
        for holder in page.locator("details.sql:has(.rows)").all():
            if holder.evaluate("one => !one.closest('[hidden]')"):
                counts.append(len(paste(copy(page, holder), results)))
                assert holder.locator(".rows").inner_text() == f"{counts[-1]:,} rows"
    assert len(counts) == 15
    assert max(counts) > 1000


def test_the_code_under_a_figure_draws_what_the_figure_leaves_out(
    visit, atlas, results, tmp_path, monkeypatch
):
    link = tmp_path / Path(results.out).name
    link.symlink_to(results.out)
    monkeypatch.chdir(tmp_path)
    with visit(atlas) as page:
        assert "lead\xa0=\xa02" in page.inner_text("#payoffs .others summary")
        exec(copy(page, page.locator("#peace-map .others")), {})
    names = ["peace-map-firing-random.png", "peace-map-firing-simultaneous.png"]
    assert sorted(file.name for file in tmp_path.iterdir() if file != link) == names


def test_a_pinned_point_outlasts_every_change_of_view(visit, atlas, results):
    pictures = set()
    with visit(atlas) as page:
        page.mouse.move(*place_of(page, 0.65, 0.3))
        assert_shows(page, row_at(results, 0.3, 0.65, 1))
        page.mouse.click(*place_of(page, 0.4, 0.25))
        page.mouse.move(*place_of(page, 0.9, 0.1))
        assert_shows(page, row_at(results, 0.25, 0.4, 1))
        page.locator("#air-slice").fill("12")
        view = {"lineup": "WMS"}
        for control, value, changes in [
            ("order", "WSM", {"lineup": "WSM"}),
            ("order", "SMW", {"lineup": "SMW"}),
            ("air", "forbidden", {"air": "forbidden"}),
            ("firing", "simultaneous", {"firing": "simultaneous", "lineup": "WSM"}),
        ]:
            page.select_option(f"#air-{control}", value)
            row = row_at(results, 0.25, 0.4, 0.6, **(view := view | changes))
            assert_shows(page, row)
            behind = results.sql(page.text_content("#air-sql"))
            assert row["win1"] in behind["win1"].to_pylist()
            pictures.add(page.locator("#air-plot image").first.evaluate("i => i.href.baseVal"))
        page.click("#air-unpin")
        page.mouse.move(*place_of(page, 0.5, 0.1))
        assert_shows(page, row_at(results, 0.1, 0.5, 0.6, **view))
    assert len(pictures) >= 3


def test_the_keyboard_reaches_a_point_by_arrows_and_by_typing(visit, atlas, results):
    with visit(atlas) as page:
        page.focus("#air-slice")
        for key in ["ArrowLeft", "Tab", "ArrowRight", "ArrowRight", "ArrowDown"]:
            page.keyboard.press(key)
        assert_shows(page, row_at(results, 0.25, 0.75, 0.95))
        type_in(page, weak="0,1", middle="45 %", strong="3/5")
        assert_shows(page, row_at(results, 0.1, 0.45, 0.6))
        assert page.inner_text("#air-nearest") == ""
        page.select_option("#air-order", "MSW")
        type_in(page, weak="1/3")
        assert_shows(page, row_at(results, 0.35, 0.45, 0.6, "MSW"))
        assert "gamesweep truel 45% 3/5 1/3 --firing fixed" in page.inner_text("#air-nearest")
        type_in(page, weak="30")
        assert "is not an accuracy" in page.inner_text("#air-nearest")


def test_the_star_says_that_the_run_has_only_a_point_near_the_puzzle(visit, atlas, results):
    with visit(atlas) as page:
        page.mouse.click(*place_of(page, 2 / 3, 1 / 3))
        assert_shows(page, row_at(results, 0.35, 0.65, 1))
        expect(page.locator("#air-nearest")).to_contain_text("the nearest is shown")
        assert "gamesweep truel 1/3 2/3 1 " in page.inner_text("#air-nearest")
        page.locator("#air-slice").fill("6")
        expect(page.locator("#air-nearest")).to_have_text(
            "The pinned point lies beyond the edge of this map, so the nearest is shown."
        )


def test_on_a_phone_a_note_is_beside_its_field_and_a_wide_matrix_says_that_it_scrolls(visit, atlas):
    with visit(atlas, ORDER, PHONE) as page:
        type_in(page, weak="30")
        field, note = (page.locator(name).bounding_box() for name in ("#air-weak", "#air-nearest"))
        assert 0 < note["y"] - field["y"] < 70
        expect(page.locator("#bid-wider")).to_be_hidden()
        page.select_option("#bid-digits", "all")
        expect(page.locator("#bid-wider")).to_be_visible()
        row = page.locator("#bid-payoffs tbody tr").first
        last_bid, cost = (row.locator("td").nth(at).bounding_box() for at in (-2, -1))
        assert cost["x"] >= last_bid["x"] + last_bid["width"]


def test_the_gain_is_given_from_the_weakests_turn_and_from_the_start(visit, atlas):
    x = [Fraction(19, 20), Fraction(13, 20), Fraction(3, 10)]
    air, fire = (truel.evaluate(x, [2, 1, target]).wins[2] for target in (0, 1))
    with visit(atlas, "order=SMW&weak=0.3&middle=0.65&strong=0.95") as page:
        said = page.inner_text("#air-verdict")
    from_turn, from_start = re.search(r"turn.*? by (\S+)\. .*start.* is (\S+)\.$", said).groups()
    assert float(from_turn) == pytest.approx(float(truel.solve(x).air_gain), rel=1e-5)
    assert float(from_start) == pytest.approx(float(air - fire), rel=1e-3)


def test_the_map_shows_peace_the_ban_and_the_equilibria_under_other_rules(visit, atlas, results):
    with visit(atlas, "weak=0.25&middle=0.4&strong=0.6&firing=random&colour=peace") as page:
        price = row_at(results, 0.25, 0.4, 0.6, "WSM", "random")["peace_price"]
        assert f"peace is {price:.6g}." in page.inner_text("#air-verdict")
        page.select_option("#air-firing", "simultaneous")
        page.select_option("#air-colour", "equilibria")
        type_in(page, weak="0.7", middle="0.8", strong="0.9")
        count = len(truel.solve([0.7, 0.9, 0.8], firing="simultaneous").equilibria)
        assert f"one of the point's {count} equilibria" in page.inner_text("#air-verdict")
        page.select_option("#air-firing", "fixed")
        page.select_option("#air-colour", "ban-middle")
        free, banned = (
            truel.solve([0.7, 0.8, 0.9], air=a).wins[1] for a in ("allowed", "forbidden")
        )
        said = f"{float(free):.6g} with the air, and {float(banned):.6g} without"
        assert said in page.inner_text("#air-verdict")


def test_a_view_has_a_link_and_survives_reload_and_back(visit, atlas, results):
    with visit(atlas) as page:
        page.mouse.click(*place_of(page, 0.4, 0.25))
        page.select_option("#air-order", "MWS")
        page.select_option("#bid-lead", "2")
        page.get_by_role("link", name="About this run").click()
        expect(page.locator("#run h2")).to_be_in_viewport()
        page.reload()
        assert_shows(page, row_at(results, 0.25, 0.4, 1, "MWS"))
        expect(page.locator("#bid-lead")).to_have_value("2")
        link = copy(page, page.locator("#air-map .link"))
        for _ in range(3):
            page.go_back()
        expect(page.locator("#bid-lead")).to_have_value("0")
        assert_shows(page, row_at(results, 0.25, 0.4, 1))
        page.goto("about:blank")
        page.goto(link)
        assert_shows(page, row_at(results, 0.25, 0.4, 1, "MWS"))
        expect(page.locator("#air-plot")).to_be_in_viewport()


def test_a_link_with_choices_that_the_run_lacks_gives_the_usual_view(visit, atlas):
    with visit(atlas, "colour=constructor&firing=x&weak=<b>&strong=7&cards=99&at=nowhere") as page:
        expect(page.locator("#air-colour")).to_have_value("gain")
        expect(page.locator("#bid-cards")).to_have_value("5")


def test_a_sobol_point_shows_its_row(visit, run_of):
    results = run_of("sobol")
    with visit(report.write(results)) as page:
        shown = results.sql(page.text_content("#air-sql")).to_pylist()[200]
        page.mouse.click(*place_of(page, shown["middle"], shown["weak"]))
        assert_shows(page, shown)
        assert page.inner_text("#air-nearest") == ""


def test_the_frontier_turns_by_hand_and_by_keyboard_and_the_wheel_scrolls_over_plots(visit, atlas):
    with visit(atlas, webgl=True) as page:
        plot = page.locator("#surface-plot")
        pictures = [plot.screenshot()]
        start, end = {"x": 400, "y": 250}, {"x": 600, "y": 280}
        plot.drag_to(plot, source_position=start, target_position=end, steps=4)
        page.wait_for_function(
            "() => document.getElementById('surface-plot').layout.scene.camera.up"
        )
        pictures.append(plot.screenshot())
        page.press("#surface-turn", "PageDown")
        assert len({*pictures, plot.screenshot()}) == 3
        for name in ("#surface-plot", "#air-plot"):
            page.hover(name)
            before = page.evaluate("scrollY")
            page.mouse.wheel(0, 100)
            page.wait_for_function("top => scrollY > top + 50", arg=before, timeout=30_000)


def test_on_a_phone_a_swipe_over_a_plot_scrolls_and_a_tap_pins(visit, atlas, results):
    with visit(atlas, device=PHONE, webgl=True) as page:
        page.touchscreen.tap(*place_of(page, 0.8, 0.3))
        assert_shows(page, row_at(results, 0.3, 0.8, 1))
        expect(page.locator("#air-point")).to_be_in_viewport(ratio=1)
        for name in ("#air-plot", "#surface-plot"):
            page.locator(name).evaluate("one => one.scrollIntoView({block: 'center'})")
            before = page.evaluate("scrollY")
            swipe_up(page, 200, 400)
            page.wait_for_function("top => scrollY > top + 50", arg=before, timeout=30_000)


def test_without_webgl_the_printed_frontier_stands_in(visit, atlas):
    with visit(atlas) as page:
        expect(page.locator("#frontier-surface img")).to_be_visible()
        expect(page.locator("#surface-plot")).to_be_hidden()


def test_the_choices_change_the_opening_and_a_row_shows_its_payoffs(visit, atlas, results):
    with visit(atlas, "cards=4") as page:
        # Don Woods' game: 85/457, 57/457 and 315/457 for prize 2; 8/35, 18/35 and 9/35 for prize 3.
        assert cells(page, "#bid-opening")[1:3] == [["19", "12", "69", ""], ["23", "", "51", "26"]]
        page.locator("#bid-opening button", has_text="3").click()
        assert cells(page, "#bid-payoffs")[1] == ["1", "0", "-1", "0.33", "0.2"]
        assert "same against every optimal mix" in page.inner_text("#bid-optima")
        behind = results.sql(page.text_content("#bid-payoffs-sql")).to_pylist()
        assert (behind[7]["payoff"], behind[7]["cost"]) == pytest.approx((1 / 3, 1 / 5))
        page.select_option("#bid-digits", "all")
        assert cells(page, "#bid-opening")[1][0] == f"{8500 / 457:.8g}"
        assert cells(page, "#bid-payoffs")[1][3] == "0.33333333"
        page.select_option("#bid-lead", "2")
        expect(page.locator("#bid-opening .chosen button")).to_have_text("3")
        page.select_option("#bid-lead", "0")
        page.select_option("#bid-ordering", "all")
        assert page.locator("#bid-opening tr:has(.several)").count() == 2
        assert len(results.sql(page.text_content("#bid-opening-sql"))) == 24 * 4


def test_costs_that_depend_on_the_rivals_mix_come_with_that_mix_and_their_ranges(visit, atlas):
    with visit(atlas, ORDER + "&digits=all") as page:
        *rows, (*mix, _) = cells(page, "#bid-payoffs")
        for *payoffs, cost in rows:
            value = sum(float(p) * float(w or 0) / 100 for p, w in zip(payoffs, mix, strict=True))
            assert float(cost.split()[0].replace("none", "0")) == pytest.approx(-value, abs=1e-7)
        # 9/44 against the exact solver's mix, and 9/35 against the compiled one's.
        assert "bid 1 from 0 to 0.205; bid 3 from 0 to 0.257" in page.inner_text("#bid-optima")
        assert rows[2][-1].endswith("0 to 0.257143")


@pytest.mark.parametrize("device", [{}, {"device": PHONE}], ids=["desktop", "phone"])
def test_one_of_120_orders_is_in_view_together_with_its_matrix(visit, atlas, device):
    with visit(atlas, ORDER, **device) as page:
        page.focus("#bid-opening .chosen button")
        page.keyboard.press("ArrowDown")
        page.locator(".pair").evaluate("one => one.scrollIntoView()")
        expect(page.locator("#bid-opening .chosen button")).to_have_text("3,5,2,4,1")
        expect(page.locator("#bid-payoffs-title")).to_contain_text("3,5,2,4,1")
        for part in ("#bid-opening .chosen", "#bid-payoffs"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
            assert page.locator(part).evaluate("one => getComputedStyle(one).fontSize") == "14px"


def test_a_phones_width_needs_no_sideways_scrolling(visit, atlas):
    with visit(atlas, ORDER + "&digits=all&weak=1/3&middle=2/3&strong=1", PHONE) as page:
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("#air-plot").bounding_box()["width"] > 320


@pytest.mark.parametrize("run", ["one lineup, air forbidden", "one card", "own prizes"])
def test_the_page_of_an_odd_run_works(visit, run_of, run):
    with visit(report.write(run_of(run))) as page:
        expect(page.locator("article").first.locator(".explorer")).to_be_visible()
        assert not {"undefined", "NaN", "null"} & set(page.inner_text("body").split())
        assert page.locator("#frontier-surface").count() == 0


def test_a_point_of_ones_own_shows_its_label_as_text(visit, sweep):
    label = "<b>Mosteller</b>"
    point = {"x1": 0.3, "x2": 1, "x3": 0.5, "who": label, "unequal": "no", "likeliest": "me"}
    results = sweep({"truel": {"points": [point]}})
    with visit(report.write(results)) as page:
        assert f"who: {label}" in page.inner_text("#air-labels")
        assert "one point with three different" in page.inner_text(".headlines")
        (row,) = paste(copy(page, page.locator(".sql:has(#air-sql)")), results)
        assert (row["labels"], row["likeliest"]) == (page.inner_text("#air-labels"), "S")


def test_in_a_notebooks_cell_choices_links_history_and_copying_work(visit, sweep, tmp_path):
    results = sweep({"bidding": {"cards": [3, 4]}}, tmp_path / "run")
    files = sorted(tmp_path.rglob("*"))
    shown = inline(results)._repr_html_()
    assert sorted(tmp_path.rglob("*")) == files
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{shown}", encoding="utf-8")
    with visit(tmp_path / "notebook.html") as page:
        cell, address = page.frames[-1], page.url
        assert cell.evaluate("origin") == "null"
        assert cell.locator("a:not([href^='#'])").count() == 0
        cell.select_option("#bid-cards", "3")
        cell.get_by_role("link", name="About this run").click()
        expect(cell.locator("#run h2")).to_be_in_viewport()
        assert (page.url, len(cells(cell, "#bid-opening"))) == (address, 3)
        page.evaluate("history.go(-2)")
        expect(cell.locator("#bid-cards")).to_have_value("4")
        assert len(paste(copy(page, cell.locator(".sql:has(#bid-opening-sql)")), results)) == 16


def test_a_name_with_markup_and_quotes_stays_text(visit, sweep, tmp_path):
    name = """<script>alert("a")<b onclick='b'> &amp; {{ 1 }}"""
    config = tmp_path / f"{name}.toml"
    config.write_text("[bidding]\ncards = 2")
    results = sweep(config, tmp_path / "<" / "script><i>\t\r\n\u00e9")
    with visit(report.write(results)) as page:
        assert page.inner_text("h1") == name
        assert page.title().startswith(name)
        assert paste(copy(page, page.locator(".sql").first), results)[0]["games"] == "1"
