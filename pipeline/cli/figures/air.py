"""`gamesweep air`: map where the air is best for a seat of a shootout."""

import sys
from functools import partial
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.figures.plot import OPTIONS, Caption, FigureFile, Regions, naming_flags
from gamesweep.pipeline.cli.options import Out, Verbose, add_options
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

_AT = "Fix the number of players, a rule or an accuracy: bullets=2, or x3=0.7. May be repeated."
_PANELS = "A panel for each value of this rule or accuracy."
_ONE = "Show how the seat opens in the reported equilibrium."


@add_options("one_equilibrium", {name: OPTIONS[name] for name in ("xlim", "ylim")})
def air(
    out: Out,
    to: FigureFile,
    seat: Annotated[str, Option(metavar="N", help="The seat whose opening is shown.")] = "1",
    x: Annotated[str | None, Option("--x", metavar="NAME", help="The x axis, such as x1.")] = None,
    y: Annotated[str | None, Option("--y", metavar="NAME", help="The y axis, such as x2.")] = None,
    at: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help=_AT)] = None,
    panels: Annotated[list[str] | None, Option(metavar="NAME", help=_PANELS)] = None,
    one_equilibrium: Annotated[bool, Option("--one-equilibrium", help=_ONE)] = False,
    regions: Regions = None,
    caption: Caption = True,
    verbose: Verbose = False,
    **limits: Any,
) -> None:
    """Map where the air is best for a seat of a shootout: always, never, or in some equilibria.

    Options that you leave out are chosen for you, and named in the figure: the rules nearest to the
    defaults, and the slice with the most points. For example: gamesweep air OUT --seat 2 --at
    bullets=3 --to air.svg
    """
    results = open_results(out)

    from gamesweep.pipeline.report.plot import publish
    from gamesweep.pipeline.report.shootout.air import air_map

    asked = partial(air_map, seat=seat, x=x, y=y, panels=panels or (), at=_read(at or []), **limits)
    with naming_flags():
        make_chart = partial(asked, one_equilibrium=one_equilibrium)
        _, chart = publish(results, make_chart, to=to, caption=caption, regions=regions)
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
