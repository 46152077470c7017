"""Draw every figure that a run has data for, and note why the others are skipped."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gamesweep.pipeline.report import images
from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.chart import Chart
from gamesweep.pipeline.report.contents import CHAPTERS
from gamesweep.pipeline.report.explorer import Explorer, build
from gamesweep.pipeline.report.source import NothingToDraw, Source


class Plate(NamedTuple):
    """One finished figure, with the number of rows behind it and the data for any view of it."""

    name: str
    chart: Chart
    images: images.Images
    rows: int
    data: Mapping[str, Any] | None


class Section(NamedTuple):
    chapter: Chapter
    headlines: Sequence[str]
    tallies: Mapping[str, str]
    explorer: Explorer | None
    plates: Sequence[Plate]
    left_out: Mapping[str, str]
    """For each figure that the run has no data for, a sentence that says what is missing."""


def draw_sections(
    source: Source, progress: Callable[[str], None] = lambda name: None
) -> list[Section]:
    rows = source.results.row_counts
    return [_section(source, c, progress) for c in CHAPTERS if rows.get(c.table)]


def _section(source: Source, chapter: Chapter, progress: Callable[[str], None]) -> Section:
    headlines, explorer, plates, left_out = chapter.headlines(source), None, [], {}
    if chapter.space:
        progress(name := f"{chapter.table.removesuffix('_points')}-explorer")
        explorer = build(source, name, chapter.space(source))
    for name, make_chart in chapter.figures.items():
        try:
            chart = make_chart(source)
        except NothingToDraw as reason:
            left_out[name] = str(reason)
            continue
        progress(name)
        data = chapter.views[name](source) if name in chapter.views else None
        plates.append(Plate(name, chart, images.render(chart), len(source.rows(chart.sql)), data))
    return Section(chapter, headlines, chapter.tallies(source), explorer, plates, left_out)
