"""`gamesweep report`: write a run's HTML report and its figures."""

import sys
from typing import Annotated

from typer import Option

from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.options import Out, Verbose


def report(
    out: Out,
    to: Annotated[
        str | None, Option(metavar="DIR", help="The folder to write. Default: OUT/report.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Write a run's report: an HTML page that works offline, and its figures as PNG and SVG."""
    results = open_results(out)

    from gamesweep.pipeline.report import write

    page = write(results, to, progress=lambda name: print(f"Drawing {name}", file=sys.stderr))
    print("The figures are in the same folder as this page. Open it in a browser:", file=sys.stderr)
    print(page)
