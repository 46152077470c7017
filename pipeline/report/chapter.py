"""The interface through which each game adds a chapter to the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gamesweep.pipeline.report.drawing.chart import Chart
from gamesweep.pipeline.report.explorer import Space
from gamesweep.pipeline.report.source import Source


@dataclass(frozen=True)
class Chapter:
    place: int
    """The chapter's position on the page."""
    title: str
    rules: str
    table: str
    """The report includes the chapter only if the run has this table."""
    headlines: Callable[[Source], list[str]]
    tallies: Callable[[Source], Mapping[str, str]] = lambda source: {}
    """Returns the SQL behind the counts in the chapter's summary, keyed by the table it reads."""
    space: Callable[[Source], Space] | None = None
    """Describes what the chapter's explorer shows."""
    figures: Mapping[str, Callable[[Source], Chart]] = field(default_factory=dict)
    """The charts by their files' names. Each raises `NothingToDraw` if a run lacks its data."""
    views: Mapping[str, Callable[[Source], dict[str, Any]]] = field(default_factory=dict)
    """For some figures, the data of a view that is no map. Its code is in `assets/<name>`."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """The meaning of each word of the chapter that a reader cannot be expected to know."""
    precision: str = ""
    """A sentence on the precision of the game's numbers."""
    bounds: str = ""
    """SQL for the chapter's small table of error bounds. Its column names become the headings."""
