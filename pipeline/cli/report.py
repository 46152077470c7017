"""`gamesweep report`."""

import sys
from typing import Annotated

from typer import Argument, Option

from pipeline import open_results


def report(
    out: Annotated[str, Argument(help="A run's folder or URL.")],
    to: Annotated[
        str | None, Option(metavar="DIR", help="Where the files go. Default: OUT/report.")
    ] = None,
) -> None:
    """Draw a run as an atlas: one HTML page that works offline, and figures as PNG and SVG."""
    results = open_results(out)

    from pipeline.report import write

    page = write(results, to, progress=lambda name: print(f"Drawing {name}", file=sys.stderr))
    print("The figures lie beside the page. Open it in a browser:", file=sys.stderr)
    print(page)
