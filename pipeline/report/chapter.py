"""The interface through which each game adds a chapter to the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gamesweep.pipeline.report.chart import Chart
from gamesweep.pipeline.report.explorer import Space
from gamesweep.pipeline.report.source import Source


@dataclass(frozen=True)
class Entry:
    """One figure of the report. Its functions raise `NothingToDraw` if a run lacks its data."""

    name: str
    """The name of the figure's files, and of its anchor on the page."""
    chart: Callable[..., Chart]
    """Builds the chart from a `Source`, with the figure's options as keywords."""
    view: Callable[[Source], dict[str, Any]] | None = None
    """Returns the data for an interactive view that is no map. Its code is in `assets/<name>/`:
    `view.html`, and `main.js` with a function `start(data)`.
    """
    options: Sequence[str] = ()
    """The columns, such as `firing`, of which the figure shows only one value at a time.

    The figure's function in `gamesweep.report` takes them as keywords, and the report says how to
    draw the other values.
    """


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
    entries: Sequence[Entry] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    """The meaning of each word of the chapter that a reader cannot be expected to know."""
    precision: str = ""
    """A sentence on the precision of the game's numbers."""
    bounds: str = ""
    """SQL for the chapter's small table of error bounds. Its column names become the headings."""
