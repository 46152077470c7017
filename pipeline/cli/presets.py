"""`gamesweep presets`."""

from typing import Annotated

from typer import Argument


def presets(
    name: Annotated[str | None, Argument(help="Print this one, to save and edit.")] = None,
) -> None:
    """List the ready-made configs, or print one."""
    from pipeline.config import catalog

    if name is not None:
        print(catalog.preset_text(name), end="")
        return
    descriptions = catalog.presets()
    width = max(map(len, descriptions))
    for preset, description in descriptions.items():
        print(f"{preset:<{width}}  {description}")
