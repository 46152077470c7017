"""Draw every figure that a run has data for, and record the tables read and the figures skipped."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gamesweep.pipeline.report import images
from gamesweep.pipeline.report.chapter import Chapter, Entry
from gamesweep.pipeline.report.chart import Chart
from gamesweep.pipeline.report.contents import CHAPTERS
from gamesweep.pipeline.report.explorer import Explorer, build
from gamesweep.pipeline.report.source import NothingToDraw, Source, spread

_OTHER_VALUES = 4
"""The most alternative values of one option that the report suggests under a figure."""


@dataclass(frozen=True)
class Picture:
    chart: Chart
    images: images.Images
    rows: int
    others: Sequence[tuple[str, Any]]
    """Pairs of an option and a value with which the figure would show other rows of the run."""


@dataclass(frozen=True)
class Plate:
    """One finished figure of the report: a picture, and the data for any interactive view."""

    entry: Entry
    picture: Picture
    data: Mapping[str, Any] | None


@dataclass(frozen=True)
class Section:
    chapter: Chapter
    headlines: Sequence[str]
    tallies: Mapping[str, str]
    explorer: Explorer | None
    plates: Sequence[Plate]
    left_out: Mapping[str, str]
    """For each figure that the run has no data for, a sentence that says what is missing."""
    reads: Mapping[str, set[str]]
    """The names of the tables read for the chapter's summary, its error bounds and each figure."""


def draw_sections(
    source: Source, progress: Callable[[str], None] = lambda name: None
) -> list[Section]:
    rows = source.results.row_counts
    return [_section(source, c, progress) for c in CHAPTERS if rows.get(c.table)]


def _section(source: Source, chapter: Chapter, progress: Callable[[str], None]) -> Section:
    source.asked.clear()
    headlines = chapter.headlines(source)
    plates, left_out, reads = [], {}, {"headlines": _tables(source.asked)}
    explored = None
    if chapter.space:
        progress(name := f"{chapter.table.removesuffix('_points')}-explorer")
        explored = build(source, name, chapter.space(source))
        reads["explorer"] = _tables([explored.data["sql"]])
    for entry in chapter.entries:
        try:
            chart = entry.chart(source)
        except NothingToDraw as reason:
            left_out[entry.name] = str(reason)
            continue
        progress(entry.name)
        others = list(_others(source, chapter, entry, chart))
        (rows,) = source.rows(f"SELECT count(*) AS rows FROM (\n{chart.sql}\n)")["rows"]
        source.asked.clear()
        data = entry.view(source) if entry.view else None
        plates.append(Plate(entry, Picture(chart, images.render(chart), int(rows), others), data))
        reads[entry.name] = _tables([*source.asked, chart.sql])
    reads["error bounds"] = _tables([chapter.bounds])
    return Section(chapter, headlines, chapter.tallies(source), explored, plates, left_out, reads)


def _others(
    source: Source, chapter: Chapter, entry: Entry, shown: Chart
) -> Iterator[tuple[str, Any]]:
    """Yield (option, value) pairs with which a figure would show other data of the same run.

    Each pair is tried first, so the report suggests none that fails.
    """
    for option in entry.options:
        held = source.rows(f"SELECT DISTINCT {option} FROM {chapter.table}").distinct(option)
        if len(held) < 2:
            continue
        drawn = source.rows(shown.sql).columns.get(option, ())
        for value in spread([value for value in held if value not in drawn], _OTHER_VALUES):
            with contextlib.suppress(NothingToDraw):
                if entry.chart(source, **{option: value}).sql != shown.sql:
                    yield option, value


def _tables(queries: Iterable[str]) -> set[str]:
    names = set(re.findall(r'\b(?:FROM|JOIN)\s+"?(\w+)', " ".join(queries), re.IGNORECASE))
    return names | ({"shootout_points", "shootout_seats"} if "shootout" in names else set())
