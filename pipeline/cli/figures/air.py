"""`gamesweep air`: map where the air is best for a seat of a shootout."""

import sys
from functools import partial
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.figures.plot import (
    Caption,
    FigureFile,
    Regions,
    Text,
    Texts,
    XLimits,
    YLimits,
    with_option_flags,
)
from gamesweep.pipeline.cli.options import Out, Verbose
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted


def air(
    out: Out,
    to: FigureFile,
    seat: Annotated[str, Option(metavar="N", help="The seat whose opening is shown.")] = "1",
    x: Annotated[
        Text, Option("--x", metavar="NAME", help="The horizontal axis, such as x1.")
    ] = None,
    y: Annotated[Text, Option("--y", metavar="NAME", help="The vertical axis, such as x2.")] = None,
    at: Annotated[
        Texts,
        Option(
            metavar="NAME=VALUE",
            help=(
                "Fix the number of players, a rule or an accuracy, such as bullets=2 or x3=0.7. "
                "May be repeated."
            ),
        ),
    ] = None,
    panels: Annotated[
        Texts, Option(metavar="NAME", help="A panel for each value of this rule or accuracy.")
    ] = None,
    one_equilibrium: Annotated[
        bool,
        Option("--one-equilibrium", help="Show how the seat opens in the reported equilibrium."),
    ] = False,
    xlim: XLimits = None,
    ylim: YLimits = None,
    regions: Regions = None,
    caption: Caption = True,
    verbose: Verbose = False,
) -> None:
    """Map where the air is best for a seat of a shootout: always, never, or in some equilibria.

    Options that you leave out are chosen for you, and named in the figure: the rules nearest to the
    defaults, and the slice with the most points. For example: gamesweep air OUT --seat 2 --at
    bullets=3 --to air.svg
    """
    results = open_results(out)

    from gamesweep.pipeline.report.plot import publish
    from gamesweep.pipeline.report.shootout.air import air_map

    options: dict[str, Any] = {
        "seat": seat,
        "x": x,
        "y": y,
        "panels": panels or (),
        "xlim": xlim,
        "ylim": ylim,
    }
    asked = partial(air_map, at=_read(at or []), one_equilibrium=one_equilibrium, **options)
    try:
        _, chart = publish(results, asked, to=to, caption=caption, regions=regions)
    except InputError as error:
        raise InputError(with_option_flags(str(error))) from error
    print(chart.subtitle, *chart.notes, sep="\n", file=sys.stderr)
    print(to)


def _read(settings: list[str]) -> dict[str, str]:
    values = {}
    for setting in settings:
        name, sign, value = map(str.strip, setting.partition("="))
        if not sign:
            raise InputError(f"--at {quoted(setting)} must be NAME=VALUE, such as x3=0.7.")
        if name in values:
            raise InputError(f"--at gives {name} twice. For several values use --panels {name}.")
        values[name] = value
    return values
