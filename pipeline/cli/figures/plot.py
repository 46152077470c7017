"""`gamesweep plot`: draw any table of a run as a map or as lines."""

import re
import sys
from functools import partial
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.options import Others, Out, Verbose
from gamesweep.solvers.errors import InputError

Text = str | None
Texts = list[str] | None
Limits = tuple[str, str] | None


def _option(flag: str, metavar: str, help: str) -> Any:
    return Option(flag, metavar=metavar, help=help)


FigureFile = Annotated[str, _option("--to", "FILE", "A .png, .svg or .pdf to write.")]
XLimits = Annotated[Limits, _option("--xlim", "LOW HIGH", "The limits of the x axis.")]
YLimits = Annotated[Limits, _option("--ylim", "LOW HIGH", "The limits of the y axis.")]
Caption = Annotated[bool, Option(help="Add notes on what the figure shows and omits.")]
Regions = Annotated[
    Text,
    _option(
        "--regions",
        "FILE",
        "Also write a map's regions and their borders to this .csv or .parquet file.",
    ),
]


def plot(
    out: Out,
    x: Annotated[str, _option("--x", "SQL", "The x axis: a column or an expression.")],
    to: FigureFile,
    y: Annotated[Texts, _option("--y", "SQL", "The y axis. Repeat it for several lines.")] = None,
    color: Annotated[
        Text, _option("--color", "SQL", "Draw a map, coloured by this number or category.")
    ] = None,
    where: Annotated[
        Text, _option("--where", "SQL", "Use only the rows that meet this condition.")
    ] = None,
    table: Annotated[
        Text, _option("--table", "NAME", "The table, if several have these columns.")
    ] = None,
    sql: Annotated[
        Text, _option("--sql", "QUERY", "Draw this query's answer, in place of a table.")
    ] = None,
    panels: Annotated[
        Texts, _option("--panels", "SQL", "Draw a panel for each value of this.")
    ] = None,
    by: Annotated[Texts, _option("--by", "SQL", "Draw a line for each value of this.")] = None,
    aggregate: Annotated[
        Text, _option("--aggregate", "HOW", "Combine a cell's rows: mean, median, min, max or sum.")
    ] = None,
    interval: Annotated[
        Text,
        _option("--interval", "BAND", "A band around each line: ci, sd, or quantiles as 0.1,0.9."),
    ] = None,
    bins: Annotated[Text, _option("--bins", "N", "The most cells along each axis.")] = None,
    xlim: XLimits = None,
    ylim: YLimits = None,
    clim: Annotated[
        Limits, _option("--clim", "LOW HIGH", "The limits of the colour scale.")
    ] = None,
    log: Annotated[Texts, _option("--log", "AXIS", "A log scale for x, y or color.")] = None,
    contour: Annotated[
        Texts, _option("--contour", "LEVEL", "Draw a contour where color has this value.")
    ] = None,
    cmap: Annotated[Text, _option("--cmap", "NAME", "One of Matplotlib's colour maps.")] = None,
    title: Annotated[Text, _option("--title", "TEXT", "The figure's title.")] = None,
    xlabel: Annotated[Text, _option("--xlabel", "TEXT", "The label of the x axis.")] = None,
    ylabel: Annotated[Text, _option("--ylabel", "TEXT", "The label of the y axis.")] = None,
    clabel: Annotated[Text, _option("--clabel", "TEXT", "The label of the colour scale.")] = None,
    caption: Caption = True,
    others: Others = None,
    verbose: Verbose = False,
    regions: Regions = None,
) -> None:
    """Draw any table as a map or as lines. The axes and the colour are SQL expressions.

    For example: gamesweep plot OUT --x x2 --y x3 --color "win1 - win3" --where "x1 = 0.3" --to
    map.png
    """
    results = open_results([out, *others] if others else out)

    from gamesweep.pipeline.report.plot import Plot, charts, publish

    try:
        asked = Plot.of(
            x=x, y=y, color=color, where=where, table=table, sql=sql, panels=panels, by=by,
            aggregate=aggregate, interval=interval, bins=bins, xlim=xlim, ylim=ylim, clim=clim,
            log=log, contour=contour, cmap=cmap, title=title, xlabel=xlabel, ylabel=ylabel,
            clabel=clabel,
        )  # fmt: skip
        make_chart = partial(charts.chart, plot=asked)
        _, chart = publish(results, make_chart, None, to, caption, regions, title)
    except InputError as error:
        raise InputError(with_option_flags(str(error))) from error
    for note in chart.notes:
        print(note, file=sys.stderr)
    print(to)


def with_option_flags(message: str) -> str:
    """Rewrite a message's options as flags, such as `table='truel'` as --table truel."""
    return re.sub(r"`(\w+)(?:='(\w+)')?`", lambda m: f"--{m[1]} {m[2] or ''}".strip(), message)
