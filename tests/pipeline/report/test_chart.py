"""Whatever a run holds, each figure is whole: nothing clipped, nothing overlapping, none empty."""

import contextlib
import itertools
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path as Outline
from matplotlib.text import Text

import gamesweep
from gamesweep.pipeline.report import explorer
from gamesweep.pipeline.report.drawing.chart import Chart, Panel, draw
from gamesweep.pipeline.report.explorer import packing
from gamesweep.pipeline.report.page import CHAPTERS
from gamesweep.pipeline.report.source import NothingToDraw, Source
from tests.pipeline.report.runs import CONFIGS

MAPS = {"air-map", "frontier-surface", "winner-map", "peace-map"}
GAME = {"opening", "payoffs"}
ALL = {name for chapter in CHAPTERS for name in chapter.figures}
SHOOTOUT = {name for name in ALL if name.startswith("shootout-")}
TOURNAMENT = {"cross-table", "margin-table"}
FIGURES = {
    "everything": ALL - SHOOTOUT - TOURNAMENT,
    "tournament": TOURNAMENT,
    "shootouts": SHOOTOUT,
    "one point": MAPS | {"forbidding-cost"},
    "nobody can hit": MAPS | {"firing-rules"},
    "a slice": MAPS,
    "a close-up": MAPS,
    "uneven axes": MAPS,
    "a line": MAPS | {"forbidding-cost"},
    "tiny accuracies": MAPS,
    "sobol": MAPS | {"forbidding-cost"},
    "one lineup, air forbidden": {"winner-map"},
    "random firing": MAPS - {"frontier-surface"},
    "one game": GAME,
    "one card": GAME,
    "own prizes": GAME | {"first-bid-by-order", "head-starts"},
    "all orders": GAME | {"first-bid-by-order"},
}


def charts_of(results):
    source, charts = Source(results), {}
    for chapter in CHAPTERS:
        for name, make_chart in chapter.figures.items():
            with contextlib.suppress(NothingToDraw):
                charts[name] = make_chart(source)
                packing.pack(chapter.views.get(name, lambda source: {})(source))
        if chapter.space and chapter.table in source.tables:
            assert explorer.build(source, "name", chapter.space(source)).data["size"]
        assert chapter.table not in source.tables or chapter.headlines(source)
    return charts


def inside(shape, x, y):
    """Which places a vector shape covers: those within an odd number of its outlines."""
    path = shape.get_path()
    outlines = map(Outline, np.split(path.vertices, np.flatnonzero(path.codes == path.MOVETO)[1:]))
    return sum(each.contains_points(np.column_stack([x, y])) for each in outlines) % 2 == 1


def faults(figure, monkeypatch):
    """Draw it, and find fault with each text that was really drawn."""
    drawn, draw_text = [], Text.draw

    def record(text, renderer):
        draw_text(text, renderer)
        if text.get_visible() and text.get_text():
            drawn.append((text, text.get_window_extent(renderer).padded(-1)))

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw(RendererAgg(*figure.bbox.size, figure.dpi))
    for text, box in drawn:
        if not (figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)):
            yield f"clipped: {text.get_text()}"
    # The upright box round a slanted label says little about where its letters are.
    upright = [(text, box) for text, box in drawn if text.get_rotation() % 90 == 0]
    for (one, box), (other, others) in itertools.combinations(upright, 2):
        if one is not other and box.overlaps(others):
            yield f"overlap: {one.get_text()} and {other.get_text()}"
    for axes in figure.axes:
        if not (axes.collections or axes.lines or axes.patches):
            yield f"empty: {axes.get_title()}"


@pytest.mark.slow
@pytest.mark.parametrize("run", CONFIGS)
def test_a_run_gets_the_figures_that_it_has_data_for_and_each_is_whole(run_of, run, monkeypatch):
    charts = charts_of(run_of(run))
    assert set(charts) == FIGURES[run]
    found = [
        f"{name}, narrow={narrow}: {fault}"
        for (name, chart), narrow in itertools.product(charts.items(), [False, True])
        for fault in faults(draw(chart, narrow), monkeypatch)
    ]
    assert found == []


def test_a_partial_run_gets_the_figures_of_its_finished_rules(sweep):
    out = Path(sweep({"truel": CONFIGS["everything"]["truel"] | {"accuracy": [0.5, 1]}}).out)
    for rules in ("firing=fixed/air=allowed", "firing=random/air=forbidden"):
        (out / "truel" / rules / "part-00000.parquet").unlink()
    with pytest.warns(gamesweep.PartialRunWarning):
        charts = charts_of(gamesweep.open_results(out))
    assert charts["air-map"].subtitle.startswith("Random order")
    assert "firing-rules" in charts


def test_a_spoilt_figure_is_found_out(monkeypatch):
    chart = Chart("Title", "", "", [Panel("long " * 30, lambda axes: None)] * 2, columns=2)
    kinds = {fault.split(":")[0] for fault in faults(draw(chart), monkeypatch)}
    assert kinds == {"clipped", "overlap", "empty"}
