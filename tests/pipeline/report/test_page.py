"""The page in a real headless Chromium."""

import contextlib
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from pipeline import report

pytestmark = pytest.mark.servers

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def visit():
    """Open a page. It must ask for nothing beyond itself, and log no error, until it is closed."""
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())

        @contextlib.contextmanager
        def visit(file, width=1100, before=""):
            address, faults = Path(file).as_uri(), []
            own = (address, "data:", "blob:")
            with browser.new_context(
                viewport={"width": width, "height": 900}, offline=True
            ) as context:
                page = context.new_page()
                page.set_default_timeout(120_000)
                page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
                page.on("console", lambda m: m.type == "error" and faults.append(m.text))
                page.on("pageerror", lambda error: faults.append(error))
                page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
                page.add_init_script(before or ";")
                page.goto(address)
                page.wait_for_selector("body[data-ready]")
                yield page
            assert faults == []

        yield visit
        browser.close()


@pytest.fixture(scope="module")
def atlas(run_of):
    return report.write(run_of("everything"))


def point_at(page, middle, weak):
    plot = page.locator("#air-plot")
    plot.scroll_into_view_if_needed()
    area = plot.locator(".nsewdrag").bounding_box()
    (left, right), (low, high) = plot.evaluate("p => [p.layout.xaxis.range, p.layout.yaxis.range]")
    page.mouse.move(
        area["x"] + area["width"] * (middle - left) / (right - left),
        area["y"] + area["height"] * (high - weak) / (high - low),
    )


def cells(page, table):
    rows = page.locator(f"{table} tr:has(td)").all()
    return [
        [text.replace("\u2212", "-") for text in r.locator("td").all_inner_texts()] for r in rows
    ]


def assert_pointing_shows(page, row):
    point_at(page, row["middle"], row["weak"])
    expect(page.locator("#air-point")).to_contain_text(f"{row['win2']:.6g}")
    expect(page.locator("#air-plot .hovertext")).to_contain_text(f"{row['win2']:.6g}")
    for seat, (_, accuracy, target, win) in zip((1, 2, 3), cells(page, "#air-point"), strict=True):
        assert float(accuracy) == pytest.approx(row[f"x{seat}"], rel=1e-7)
        assert target == (f"seat {row[f'target{seat}']}" if row[f"target{seat}"] else "the air")
        assert float(win) == pytest.approx(row[f"win{seat}"], rel=1e-5)
    assert row["air_verdict"] in page.inner_text("#air-verdict")


def test_the_slider_and_the_choice_change_the_map_and_a_point_shows_its_row(visit, atlas, run_of):
    pictures = set()
    with visit(atlas) as page:
        for view, firing, lineup, step, middle, weak in [
            (0, "fixed", "WMS", 20, 0.65, 0.3),
            (0, "fixed", "WMS", 12, 0.2, 0.1),
            (1, "fixed", "WSM", 12, 0.5, 0),
            (3, "simultaneous", "WSM", 12, 0.4, 0.25),
        ]:
            page.select_option("#air-view", index=view)
            slider = page.locator("#air-strong")
            slider.fill(str(int(slider.get_attribute("max")) - 20 + step))
            expect(page.locator("#air-strong-value")).to_have_text(f"{step / 20:g}")
            (row,) = (
                run_of("everything")
                .sql(
                    f"FROM truel WHERE firing = '{firing}' AND air = 'allowed' AND weak = {weak} "
                    f"AND lineup = '{lineup}' AND middle = {middle} AND strong = {step / 20}"
                )
                .to_pylist()
            )
            assert_pointing_shows(page, row)
            pictures.add(page.locator("#air-plot image").first.evaluate("i => i.href.baseVal"))
            behind = run_of("everything").sql(page.text_content("#air-sql"))
            assert row["win1"] in behind["win1"].to_pylist()
    assert len(pictures) == 4


def test_a_sobol_point_shows_its_row(visit, run_of):
    with visit(report.write(run_of("sobol"))) as page:
        shown = run_of("sobol").sql(page.text_content("#air-sql")).to_pylist()[200]
        (row,) = (
            run_of("sobol")
            .sql(f"FROM truel WHERE air = 'allowed' AND weak = {shown['weak']:.17e}")
            .to_pylist()
        )
        assert_pointing_shows(page, row)


def test_the_frontier_turns_by_hand(visit, atlas):
    with visit(atlas) as page:
        plot = page.locator("#surface-plot")
        before = plot.screenshot()
        start, end = {"x": 400, "y": 250}, {"x": 600, "y": 280}
        plot.drag_to(plot, source_position=start, target_position=end, steps=4)
        page.wait_for_function(
            "() => document.getElementById('surface-plot').layout.scene.camera.up"
        )
        assert plot.screenshot() != before


def test_without_webgl_the_printed_frontier_stands_in(visit, atlas):
    no_webgl = """{
        const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return kind.includes("webgl") ? null : real.call(this, kind, ...rest);
        };
    }"""
    with visit(atlas, before=no_webgl) as page:
        expect(page.locator("#frontier-surface img")).to_be_visible()
        expect(page.locator("#surface-plot")).to_be_hidden()


def test_the_choices_change_the_opening_and_a_row_shows_its_payoffs(visit, atlas, run_of):
    with visit(atlas) as page:
        # Don Woods' game: 85/457, 57/457 and 315/457 for prize 2; 8/35, 18/35 and 9/35 for prize 3.
        assert cells(page, "#bid-opening")[1:3] == [["19", "12", "69", ""], ["23", "", "51", "26"]]
        page.locator("#bid-opening button", has_text="3").click()
        assert cells(page, "#bid-payoffs")[1] == ["1", "0", "-1", "0.33", "0.2"]
        behind = run_of("everything").sql(page.text_content("#bid-payoffs-sql")).to_pylist()
        assert (behind[7]["payoff"], behind[7]["cost"]) == pytest.approx((1 / 3, 1 / 5))
        page.select_option("#bid-ordering", "all")
        assert page.locator("#bid-opening tr:has(.several)").count() == 2
        page.select_option("#bid-cards", "3")
        assert [len(row) for row in cells(page, "#bid-opening")] == [3] * 6
        assert len(run_of("everything").sql(page.text_content("#bid-opening-sql"))) == 18


def test_a_phones_width_needs_no_sideways_scrolling(visit, atlas):
    with visit(atlas, width=360) as page:
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("#air-plot").bounding_box()["width"] > 320


@pytest.mark.parametrize(
    "run", ["one point", "one lineup, air forbidden", "one card", "own prizes"]
)
def test_the_page_of_an_odd_run_works(visit, run_of, run):
    with visit(report.write(run_of(run))) as page:
        assert page.locator(".explorer").count() == page.locator(".explorer:visible").count() > 0
        assert not {"undefined", "NaN", "null"} & set(page.inner_text("body").split())


def test_a_name_with_markup_and_quotes_stays_text(visit, sweep, tmp_path):
    name = """<script>alert("a")<b onclick='b'> &amp; {{ 1 }}"""
    config = tmp_path / f"{name}.toml"
    config.write_text("[bidding]\ncards = 2")
    results = sweep(config, tmp_path / "<" / "script><i>")
    with visit(report.write(results)) as page:
        assert page.inner_text("h1") == name
        assert page.title().startswith(name)
        assert results.out in page.text_content(".sql pre")
