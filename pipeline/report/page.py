"""Render the report as one HTML file that holds its own scripts, styles, pictures and data."""

import base64
import importlib
import os
import pkgutil
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import tomli_w

from gamesweep.pipeline.report import explorer
from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.drawing import images
from gamesweep.pipeline.report.drawing.chart import Chart
from gamesweep.pipeline.report.explorer.packing import pack
from gamesweep.pipeline.report.source import NothingToDraw, Source

_ASSETS = Path(__file__).with_name("assets")
_PACKAGES = [
    importlib.import_module(f"{__package__}.{module.name}")
    for module in pkgutil.iter_modules([str(_ASSETS.parent)])
    if module.ispkg
]
CHAPTERS: list[Chapter] = sorted(
    (package.CHAPTER for package in _PACKAGES if hasattr(package, "CHAPTER")),
    key=lambda chapter: chapter.place,
)
"""The `CHAPTER` of each package `report/<game>`."""


class Plate(NamedTuple):
    """One finished figure, with the number of rows behind it and the data for any view of it."""

    name: str
    chart: Chart
    images: images.Images
    rows: int
    data: Mapping[str, Any] | None


class Section:
    """A chapter, filled in from one run."""

    def __init__(self, source: Source, chapter: Chapter, progress: Callable[[str], None]) -> None:
        self.chapter, self.explorer = chapter, None
        self.headlines, self.tallies = chapter.headlines(source), chapter.tallies(source)
        if chapter.space:
            progress(name := f"{chapter.table.removesuffix('_points')}-explorer")
            self.explorer = explorer.build(source, name, chapter.space(source))
        self.plates: list[Plate] = []
        self.left_out: dict[str, str] = {}
        """For each figure that the run has no data for, a sentence that says what is missing."""
        for name, make_chart in chapter.figures.items():
            try:
                chart = make_chart(source)
            except NothingToDraw as reason:
                self.left_out[name] = str(reason)
                continue
            progress(name)
            data = chapter.views[name](source) if name in chapter.views else None
            rows = len(source.rows(chart.sql))
            self.plates.append(Plate(name, chart, images.render(chart), rows, data))


def sections(source: Source, progress: Callable[[str], None] = lambda name: None) -> list[Section]:
    rows = source.results.row_counts
    return [Section(source, one, progress) for one in CHAPTERS if rows.get(one.table)]


def render(source: Source, sections: Sequence[Section], with_files: bool = True) -> str:
    """Return the page's HTML. `with_files` says whether to link to the figures' files."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    results = source.results
    views: dict[str, dict[str, Any]] = {}
    for section in sections:
        if section.explorer:
            views[section.explorer.name] = {"code": "explorer", "data": section.explorer.data}
        for plate in (plate for plate in section.plates if plate.data):
            views[plate.name] = {"code": plate.name, "data": plate.data}
    text = templates.get_template("page.html").render(
        results=results,
        sections=sections,
        with_files=with_files,
        folder=shell_word(folder_name(results.out)),
        config=config_text(results.record.config),
        records=source.records,
        modules=_modules(["page", *(view["code"] for view in views.values())]),
        data=pack(views),
    )
    return text.encode(errors="replace").decode()


def folder_name(out: str) -> str:
    """Return the name of a run's folder, for the example commands in its report.

    Reports get shared, so the rest of a local path is left out. An S3 URL stays whole.
    """
    if out.startswith("s3://"):
        return out
    name = os.path.basename(out)
    return f"./{name}" if name.startswith(("-", "~")) else name


def shell_word(path: str) -> str:
    """Quote a path for a shell. Unprintable characters are escaped, to survive being copied."""
    if path.isprintable():
        return shlex.quote(path)
    return "$'" + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + "'"


def config_text(config: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_for_the_page(config))


def _for_the_page(value: Any) -> Any:
    """Prepare a config value for printing as TOML: drop None, and cut paths to file names."""
    if isinstance(value, str) and os.path.isabs(value):
        return os.path.basename(value)
    if isinstance(value, Mapping):
        return {key: _for_the_page(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return ["None" if item is None else _for_the_page(item) for item in value]
    return value


def _modules(folders: Sequence[str]) -> dict[str, str]:
    """Return the scripts in these asset folders as `data:` URLs, by their import names."""
    return {
        f"{folder}/{file.name}": "data:text/javascript;base64,"
        + base64.b64encode(file.read_bytes()).decode()
        for folder in folders
        for file in sorted((_ASSETS / folder).glob("[!.]*.js"))
    }
