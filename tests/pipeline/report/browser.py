"""A real headless Chromium, and what a reader does in it."""

import contextlib
import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from matplotlib.colors import to_hex
from playwright.sync_api import expect, sync_playwright

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
DESKTOP = {"viewport": {"width": 1100, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@contextlib.contextmanager
def launch():
    """A way to open a page, which must ask for nothing beyond itself, and log no error."""
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on PATH."
    expect.set_options(timeout=20_000)  # After a reload, the page first unpacks its scripts.

    @contextlib.contextmanager
    def visit(file, choices="", device=DESKTOP):
        address, faults = Path(file).as_uri(), []
        own = (address, "data:", "blob:")
        with browser.new_context(**device, offline=True) as context:
            context.grant_permissions(["clipboard-read", "clipboard-write"])
            page = context.new_page()
            page.set_default_timeout(30_000)
            page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
            page.on("console", lambda m: m.type == "error" and faults.append(m.text))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.goto(f"{address}#{choices}" if choices else address)
            page.frames[-1].wait_for_selector("body[data-ready]")
            yield page
        assert faults == [], faults

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
        yield visit
        browser.close()


class Explorer:
    """One side of an explorer on a page. `side` is "left" or "right"."""

    def __init__(self, page, table, side="left"):
        self.page, self.name, self.side = page, f"{table}-explorer", side
        self.root = page.locator(f"#{self.name}")
        self.box = self.root.locator(f".side.{side}")
        self.map = self.box.locator(".map")

    def control(self, column, kind):
        prefix = self.name + "2" * (self.side == "right")
        return self.page.locator(f'[id="{prefix}.{column}"] {kind}')

    def menu(self, column):
        return self.control(column, "select")

    def slider(self, column):
        return self.control(column, "input[type=range]")

    def field(self, column):
        return self.control(column, "label input")

    def type(self, **texts):
        for column, text in texts.items():
            self.field(column).fill(text)
            self.field(column).press("Enter")

    def text(self, selector):
        return self.box.locator(selector).text_content().replace("\u2212", "-")

    def limits(self):
        return json.loads(self.map.get_attribute("data-limits"))

    def shares(self, x, y):
        (left, right), (low, high) = self.limits()
        return (x - left) / (right - left), (high - y) / (high - low)

    def place(self, x, y):
        """Where a point is on the screen. An axis of text counts its values from 0."""
        self.map.scroll_into_view_if_needed()
        area, (across, down) = self.map.bounding_box(), self.shares(x, y)
        return area["x"] + area["width"] * across, area["y"] + area["height"] * down

    def click(self, x, y):
        self.page.mouse.click(*self.place(x, y))

    def colours(self, points):
        (left, right), (low, high) = self.limits()
        pixels = self.box.locator("canvas").evaluate(
            """(canvas, shares) => shares.map(([x, y]) => [...canvas.getContext("2d")
                .getImageData(x * canvas.width, y * canvas.height, 1, 1).data])""",
            [[(x - left) / (right - left), (high - y) / (high - low)] for x, y in points],
        )
        return [to_hex([part / 255 for part in pixel]) if pixel[3] else None for pixel in pixels]

    def point(self):
        """The chosen point's values, by their labels."""
        pairs = self.box.locator(".point tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return {label: plain(text) for label, text in pairs}

    def rows(self):
        heads = self.box.locator(".rows th").all_text_contents()
        rows = cells(self.page, f"#{self.name} .{self.side} table.rows")
        is_turned = self.box.locator(".rows tr:has(th):has(td)").count()
        rows = zip(*rows, strict=True) if is_turned else rows
        return [dict(zip(heads, row, strict=True)) for row in rows]


def plain(text):
    """A cell's text as `float` reads it: with a hyphen for minus, and no sign of rounding."""
    return text.replace("\u2212", "-").removeprefix("\u2248")


def cells(page, table):
    texts = page.locator(f"{table} tr:has(td)").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('td')].map(cell => cell.innerText))"
    )
    return [list(map(plain, row)) for row in texts]


def copy(page, holder):
    """Press the button in a folded block, and return the clipboard."""
    holder.evaluate("one => { for (; one; one = one.parentElement) one.open = true; }")
    holder.locator("button.copy").click()
    expect(holder.get_by_role("status")).to_have_text("Copied.")
    return page.evaluate("navigator.clipboard.readText()")


def swipe_up(page, x, y):
    session = page.context.new_cdp_session(page)
    for step in range(9):
        kind = "touchMove" if step else "touchStart"
        touch = {"x": x, "y": y - 15 * step}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [touch]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def paste(command, results):
    """The rows that a command prints in a shell, in the folder that holds the run."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    shell = subprocess.run(
        ["bash", "-H", "-o", "history"],  # As at a prompt, where "!" is special.
        input=command,
        cwd=Path(results.out).parent,
        env=os.environ | {"PATH": path, "HISTFILE": ""},
        capture_output=True,
        text=True,
    )
    assert (shell.returncode, shell.stderr) == (0, "")
    return list(csv.DictReader(shell.stdout.splitlines()))
