"""The page in a real browser: its commands and links, the truel's explorer and the openings."""

import re
from fractions import Fraction

import numpy as np
import pytest
from playwright.sync_api import expect

from gamesweep.pipeline import report
from gamesweep.pipeline.report.atlas import inline
from gamesweep.solvers import truel
from tests.pipeline.report.browser import DESKTOP, PHONE, Explorer, cells, copy, paste, swipe_up
from tests.pipeline.report.runs import BOTH_AIRS, CONFIGS

pytestmark = pytest.mark.servers

ORDER = "at=opening&cards=5&ordering=all&prizes=3,5,2,1,4&prize=3"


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


def link(**choices):
    return "&".join(f"truel-explorer.{key}={value}" for key, value in choices.items())


def assert_shows(truels, row):
    shown, ranks = truels.point(), {"W": "weakest", "M": "middle", "S": "strongest"}
    for seat, rank in enumerate(row["lineup"], 1):
        player, target = ranks[rank], row[f"target{seat}"]
        assert float(shown[f"{player.title()} shot's accuracy"]) == pytest.approx(row[f"x{seat}"])
        victim = ranks[row["lineup"][target - 1]] if target else "air"
        assert shown[f"The {player} fires at"] == f"the {victim}"
        win = float(shown[f"The {player} wins with chance"])
        assert win == pytest.approx(row[f"win{seat}"], rel=5e-4)


def test_each_copied_command_gives_all_the_rows_that_it_claims(visit, atlas, results):
    counts = []
    with visit(atlas, ORDER) as page:
        for holder in page.locator("details.sql:has(.rows)").all():
            counts.append(len(paste(copy(page, holder), results)))
            assert holder.locator(".rows").inner_text() == f"{counts[-1]:,} rows"
    assert len(counts) >= 13
    assert max(counts) > 1000


def test_a_pinned_point_outlasts_every_change_of_view(visit, atlas, results):
    with visit(atlas) as page:
        truels, view = Explorer(page, "truel"), {"lineup": "WMS"}
        page.mouse.move(*truels.place(0.65, 0.3))
        assert_shows(truels, row_at(results, 0.3, 0.65, 1))
        truels.click(0.4, 0.25)
        page.mouse.move(*truels.place(0.9, 0.1))
        assert_shows(truels, row_at(results, 0.25, 0.4, 1))
        truels.slider("strong").fill("12")
        for key, value in [("lineup", "SMW"), ("air", "forbidden"), ("firing", "simultaneous")]:
            truels.menu(key).select_option(value)
            row = row_at(results, 0.25, 0.4, 0.6, **(view := view | {key: value}))
            assert_shows(truels, row)
        behind = paste(copy(page, truels.box.locator(".sql")), results)
        assert row["win3"] in [float(one["weakest_win"] or "nan") for one in behind]
        assert {(one["lineup"], one["strong"]) for one in behind} == {("SMW", "0.6")}
        truels.root.locator(".unpin").click()
        page.mouse.move(*truels.place(0.5, 0.1))
        assert_shows(truels, row_at(results, 0.1, 0.5, 0.6, **view))


def test_the_keyboard_reaches_a_point_by_arrows_and_by_typing(visit, atlas, results):
    with visit(atlas) as page:
        truels = Explorer(page, "truel")
        truels.slider("strong").press("ArrowLeft")
        for key in ["ArrowRight", "ArrowRight", "ArrowDown"]:
            truels.map.press(key)
        assert_shows(truels, row_at(results, 0.3, 0.75, 0.95))
        truels.type(weak="0,1", middle="45 %", strong="3/5")
        assert_shows(truels, row_at(results, 0.1, 0.45, 0.6))
        assert truels.text(".nearest") == ""
        truels.menu("lineup").select_option("MSW")
        truels.type(weak="1/3")
        assert_shows(truels, row_at(results, 0.35, 0.45, 0.6, "MSW"))
        assert "gamesweep truel 45% 3/5 1/3 --firing fixed" in truels.text(".nearest")
        truels.type(weak="a third")
        assert "is not a number" in truels.control("weak", ".note").inner_text()


def test_the_frontier_parts_the_colours_and_the_star_asks_for_the_puzzle(visit, atlas, results):
    on_frontier = (0.35, truel.threshold("WMS", 0.35, 1.0))
    with visit(atlas) as page:
        truels = Explorer(page, "truel")
        fires, line, air = truels.colours([(0.25, 0.1), on_frontier, (0.45, 0.1)])
        assert fires[1:3] > fires[5:7] and air[1:3] < air[5:7]  # noqa: PT018
        assert max(line[1:3], line[5:7]) < "80"
        truels.click(2 / 3, 1 / 3)
        assert_shows(truels, row_at(results, 0.35, 0.65, 1))
        assert "gamesweep truel 1/3 2/3 1 " in truels.text(".nearest")
        truels.menu("firing").select_option("random")
        assert "frontier" not in truels.text(".key")


def test_dragging_and_the_keyboard_zoom_and_a_link_keeps_the_zoom(visit, atlas, results):
    with visit(atlas) as page:
        truels = Explorer(page, "truel")
        whole, start, end = truels.limits(), truels.place(0.2, 0.1), truels.place(0.6, 0.4)
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=3)
        page.mouse.up()
        page.reload()
        page.wait_for_selector("body[data-ready]")
        np.testing.assert_allclose(truels.limits(), [[0.2, 0.6], [0.1, 0.4]], atol=0.005)
        truels.click(0.4, 0.25)
        assert_shows(truels, row_at(results, 0.25, 0.4, 1))
        truels.map.press("+")
        np.testing.assert_allclose(truels.limits()[0], [0.3, 0.5], atol=0.005)
        truels.map.dblclick()
        assert truels.limits() == whole


def test_the_gain_is_given_from_the_weakests_turn_and_from_the_start(visit, atlas):
    x = [Fraction(19, 20), Fraction(13, 20), Fraction(3, 10)]
    air, fire = (truel.evaluate(x, [2, 1, target]).wins[2] for target in (0, 1))
    with visit(atlas, link(lineup="SMW", weak=0.3, middle=0.65, strong=0.95)) as page:
        shown = Explorer(page, "truel").point()
    gains = [float(shown[key]) for key in shown if "gain" in key]
    assert gains == pytest.approx([float(truel.solve(x).air_gain), float(air - fire)], rel=5e-4)


def test_a_point_has_its_price_of_peace_its_ban_and_its_equilibria(visit, atlas, results):
    with visit(atlas, link(weak=0.7, middle=0.8, strong=0.9)) as page:
        truels = Explorer(page, "truel")
        shown, price = truels.point(), row_at(results, 0.7, 0.8, 0.9)["peace_price"]
        free, banned = (truel.solve([0.7, 0.8, 0.9], air=a).wins[1] for a in BOTH_AIRS)
        change = float(shown["A ban of the air changes the middle's chance by"])
        assert change == pytest.approx(float(banned - free), rel=5e-4)
        assert float(shown["The price of peace"]) == pytest.approx(price, rel=5e-4)
        truels.menu("firing").select_option("simultaneous")
        count = len(truel.solve([0.7, 0.8, 0.9], firing="simultaneous").equilibria)
        assert int(truels.point()["Pure equilibria"]) == count > 1


def test_a_view_has_a_link_and_survives_reload_and_back(visit, atlas, results):
    with visit(atlas) as page:
        truels = Explorer(page, "truel")
        truels.click(0.4, 0.25)
        truels.menu("lineup").select_option("MWS")
        page.select_option("#bid-lead", "2")
        page.get_by_role("link", name="About this run").click()
        expect(page.locator("#run h2")).to_be_in_viewport()
        page.reload()
        page.wait_for_selector("body[data-ready]")
        assert_shows(truels, row_at(results, 0.25, 0.4, 1, "MWS"))
        expect(page.locator("#bid-lead")).to_have_value("2")
        address = copy(page, truels.root.locator(".link"))
        for _ in range(3):
            page.go_back()
        expect(page.locator("#bid-lead")).to_have_value("0")
        assert_shows(truels, row_at(results, 0.25, 0.4, 1))
        page.goto("about:blank")
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        assert_shows(truels, row_at(results, 0.25, 0.4, 1, "MWS"))
        expect(truels.map).to_be_in_viewport()


def test_a_link_with_choices_that_the_run_lacks_gives_the_usual_view(visit, atlas, results):
    odd = "&".join(f"truel-explorer-{key}=constructor" for key in ("result", "x", "y", "zoom"))
    with visit(atlas, f"{odd}&{link(firing='x', weak='<b>')}&cards=99&at=nowhere") as page:
        assert_shows(Explorer(page, "truel"), row_at(results, 0.35, 0.65, 1))
        expect(page.locator("#bid-cards")).to_have_value("5")


def test_a_chapters_link_moves_the_keyboards_focus(visit, atlas):
    with visit(atlas) as page:
        page.get_by_role("link", name="The bidding game").press("Enter")
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.closest('section').id") == "bidding_openings"


def test_in_dark_mode_the_focus_shows_and_the_frontiers_key_is_dark_like_its_line(visit, atlas):
    def lightness(colour):
        return np.mean([int(part) for part in re.findall(r"\d+", colour)[:3]])

    def style(one):
        return one.evaluate("one => ({...getComputedStyle(one)})")

    with visit(atlas, device=DESKTOP | {"color_scheme": "dark"}) as page:
        truels = Explorer(page, "truel")
        truels.map.press("ArrowLeft")
        ring, body = style(truels.map), style(page.locator("body"))
        assert lightness(ring["outlineColor"]) > lightness(body["backgroundColor"]) + 120
        assert (ring["outlineStyle"], ring["outlineWidth"]) == ("solid", "3px")
        key = style(truels.box.locator("li", has_text="Exact frontier").locator(".swatch"))
        assert lightness(key["color"]) < 60 < 240 < lightness(key["backgroundColor"])


def test_a_sobol_point_shows_its_row(visit, run_of):
    results = run_of("sobol")
    with visit(report.write(results)) as page:
        truels = Explorer(page, "truel")
        where = "air = 'allowed' AND lineup = 'WMS' AND strong > 0.8"
        (row,) = results.sql(f"FROM truel WHERE {where} ORDER BY x1 LIMIT 1 OFFSET 200").to_pylist()
        truels.click(row["middle"], row["weak"])
        assert_shows(truels, row)
        assert truels.text(".nearest") == ""


def test_on_a_phone_a_swipe_over_the_map_scrolls_and_a_tap_pins(visit, atlas, results):
    with visit(atlas, device=PHONE) as page:
        truels = Explorer(page, "truel")
        page.touchscreen.tap(*truels.place(0.8, 0.3))
        expect(truels.field("middle")).to_have_value("0.8")
        assert_shows(truels, row_at(results, 0.3, 0.8, 1))
        truels.map.evaluate("one => one.scrollIntoView({block: 'center'})")
        before = page.evaluate("scrollY")
        swipe_up(page, 200, 400)
        page.wait_for_function("top => scrollY > top + 50", arg=before)


def test_on_a_phone_eight_cards_fit_and_a_wider_table_says_that_it_scrolls(visit, sweep):
    results = sweep({"bidding": {"cards": 8, "objective": "points", "ranges": False}})
    with visit(report.write(results), device=PHONE) as page:
        hint = page.locator(".wider:has(+ #bid-list)")
        expect(page.locator("#bid-opening tbody tr").first.locator("td").last).to_be_attached()
        assert page.locator("#bid-list").evaluate("one => one.scrollWidth <= one.clientWidth")
        expect(hint).to_be_hidden()
        page.select_option("#bid-digits", "all")
        expect(hint).to_be_visible()


def test_a_tournaments_table_offers_only_what_it_does_not_show(visit, sweep):
    config = {"strategies": ["prize", "random"], "cards": [4, 5], "ties": ["discard", "carry"]}
    with visit(report.write(sweep({"tournament": config}))) as page:
        tables = page.locator("#cross-table img, #margin-table img").all()
        said = [table.get_attribute("alt").split("Left out")[1] for table in tables]
        assert not re.search(r"cards\s*=", page.inner_text("#tournament"))
    assert [("carry" in text, "cards" in text) for text in said] == [(True, False)] * 2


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
    with visit(atlas, f"{ORDER}&digits=all&{link(weak='1/3')}", PHONE) as page:
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert Explorer(page, "truel").map.bounding_box()["width"] > 260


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
        shown = Explorer(page, "truel").point()
        assert f"who: {label}" in shown["Labels"]
        assert shown["The likeliest winner"] == "the strongest"
        assert "one point with three different" in page.inner_text(".headlines")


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
