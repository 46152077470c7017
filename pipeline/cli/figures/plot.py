"""`gamesweep plot`: draw any table of a run as a map or as lines."""

import contextlib
import re
import sys
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.options import Others, Out, Verbose, add_options
from gamesweep.solvers.errors import InputError

Text = str | None
Texts = list[str] | None
Limits = tuple[str, str] | None


def _option(kind: Any, name: str, metavar: str, help: str) -> Any:
    return Annotated[kind, Option(f"--{name}", metavar=metavar, help=help)]


_OPTIONS = [
    (Texts, "y", "SQL", "The y axis. Repeat it for several lines."),
    (Text, "color", "SQL", "Draw a map, coloured by this number or category."),
    (Text, "where", "SQL", "Use only the rows that meet this condition."),
    (Text, "table", "NAME", "The table, if several have these columns."),
    (Text, "sql", "QUERY", "Draw this query's answer, in place of a table."),
    (Texts, "panels", "SQL", "Draw a panel for each value of this."),
    (Texts, "by", "SQL", "Draw a line for each value of this."),
    (Text, "aggregate", "HOW", "Combine a cell's rows: mean, median, min, max or sum."),
    (Text, "interval", "BAND", "A band around each line: ci, sd, or quantiles as 0.1,0.9."),
    (Text, "bins", "N", "The most cells along each axis."),
    (Limits, "xlim", "LOW HIGH", "The limits of the x axis."),
    (Limits, "ylim", "LOW HIGH", "The limits of the y axis."),
    (Limits, "clim", "LOW HIGH", "The limits of the colour scale."),
    (Texts, "log", "AXIS", "A log scale for x, y or color."),
    (Texts, "contour", "LEVEL", "Draw a contour where color has this value."),
    (Text, "cmap", "NAME", "One of Matplotlib's colour maps."),
    (Text, "title", "TEXT", "The figure's title."),
    (Text, "xlabel", "TEXT", "The label of the x axis."),
    (Text, "ylabel", "TEXT", "The label of the y axis."),
    (Text, "clabel", "TEXT", "The label of the colour scale."),
]
OPTIONS = {option[1]: (_option(*option), None) for option in _OPTIONS}
"""The options that are passed on to `Plot.of`, in the form that `add_options` takes."""

FigureFile = Annotated[str, Option(metavar="FILE", help="A .png, .svg or .pdf to write.")]
Caption = Annotated[bool, Option(help="Add notes on what the figure shows and omits.")]
_REGIONS = "Also write a map's regions and their borders to this .csv or .parquet file."
Regions = Annotated[Text, Option(metavar="FILE", help=_REGIONS)]


@add_options("to", OPTIONS)
def plot(
    out: Out,
    x: Annotated[str, Option("--x", metavar="SQL", help="The x axis: a column or an expression.")],
    to: FigureFile,
    caption: Caption = True,
    others: Others = None,
    verbose: Verbose = False,
    regions: Regions = None,
    **options: Any,
) -> None:
    """Draw any table as a map or as lines. The axes and the colour are SQL expressions.

    For example: gamesweep plot OUT --x x2 --y x3 --color "win1 - win3" --where "x1 = 0.3" --to
    map.png
    """
    results = open_results([out, *others] if others else out)

    from gamesweep.pipeline.report.plot import Plot, charts, publish

    with naming_flags():
        make_chart = partial(charts.chart, plot=Plot.of(x=x, **options))
        _, chart = publish(results, make_chart, None, to, caption, regions, options["title"])
    for note in chart.notes:
        print(note, file=sys.stderr)
    print(to)


@contextlib.contextmanager
def naming_flags() -> Iterator[None]:
    """Rewrite the options in an error as flags, such as `table='truel'` as --table truel."""
    try:
        yield
    except InputError as error:
        text = re.sub(
            r"`(\w+)(?:='(\w+)')?`", lambda m: f"--{m[1]} {m[2] or ''}".strip(), str(error)
        )
        raise InputError(text) from error
