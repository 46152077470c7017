"""`gamesweep presets`: list the ready-made configs, or print one."""

from typing import Annotated

from typer import Argument

from gamesweep.pipeline.cli.printing import print_table


def presets(
    name: Annotated[
        str | None, Argument(help="A preset to print, for you to save and edit.")
    ] = None,
) -> None:
    """List the ready-made configs, or print one."""
    from gamesweep.pipeline.config import catalog

    if name is not None:
        print(catalog.preset_text(name), end="")
        return
    print_table(None, catalog.presets().items(), align="<")
