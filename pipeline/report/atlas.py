"""Write a run's report (its *atlas*) to a folder, or show it in a notebook."""

import html
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.report import page
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.locations import locate
from gamesweep.pipeline.store.reader import Reader, refuse_inside
from gamesweep.solvers.errors import InputError

PAGE = "index.html"
KINDS = ("png", "svg")
_OURS = b'<meta name="generator" content="gamesweep">'


@dataclass(frozen=True, repr=False)
class Atlas:
    """The HTML report on a sweep's results, as an object that a notebook displays."""

    name: str
    page: str
    height: int

    def __repr__(self) -> str:
        return f"<The atlas of {self.name}: a notebook shows it, and report.write saves it>"

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's scripts cannot reach the notebook.
        return (
            f'<iframe title="The atlas of {html.escape(self.name)}" sandbox="allow-scripts" '
            f'allow="clipboard-write *" style="width: 100%; height: {self.height:d}px; border: 0" '
            f'srcdoc="{html.escape(self.page)}"></iframe>'
        )


def inline(results: Reader, *, height: int = 900) -> Atlas:
    """Return the report's interactive page for a notebook to display. No file is written.

    `height` is that of the page's frame, in pixels.
    """
    source = _source(results)
    text = page.render(source, page.sections(source), with_files=False)
    return Atlas(results.record.name, text, int(height))


def write(
    results: Reader,
    to: str | os.PathLike[str] | None = None,
    *,
    progress: Callable[[str], None] = lambda name: None,
) -> str:
    """Write a run's report: the page `index.html`, and each figure as PNG and SVG.

    `to` is a folder or an `s3://` URL, by default `report` in the run's folder. `progress` is
    called with the name of each figure before it is drawn. Return the page's path or URL.

    Examples
    --------
    >>> import gamesweep
    >>> results = gamesweep.run({"bidding": {"cards": 2}}, "outputs/two", progress=False)
    >>> gamesweep.report.write(results)
    '...report/index.html'
    """
    source = _source(results)
    folder = _destination(results, to)
    sections = page.sections(source, progress)
    files = {
        f"{plate.name}.{kind}": getattr(plate.images, kind)
        for section in sections
        for plate in section.plates
        for kind in KINDS
    }
    files[PAGE] = page.render(source, sections).encode()
    try:
        _publish(folder, files)
    except OSError as error:
        fault = f"Cannot write to {folder}: {error.strerror or error}."
        raise RunError(f"{fault} Give another folder with --to.") from None
    return f"{folder}/{PAGE}"


def _source(results: Reader) -> Source:
    source = Source(results)
    if len(results.runs) > 1:
        raise InputError(
            f"An atlas shows one run, and {len(results.runs)} are open as one. Open each by "
            "itself, or draw them together with results.plot."
        )
    if not any(results.row_counts.get(chapter.table) for chapter in page.CHAPTERS):
        raise InputError(
            f"{results.out} has no finished rows yet. Let `gamesweep run` finish some first."
        )
    return source


def _destination(results: Reader, to: str | os.PathLike[str] | None) -> Folder:
    folder = locate(f"{results.out}/report" if to is None else to)
    refuse_inside(results, folder)
    if to is not None and _OURS not in folder.read([PAGE]).get(PAGE, _OURS):
        raise InputError(f"{folder} has an {PAGE} that is not a report. Give another folder.")
    return folder


def _publish(folder: Folder, files: Mapping[str, bytes]) -> None:
    # Remove only the figures of an earlier report, never a user's own files in the folder.
    earlier = folder.read([PAGE]).get(PAGE, b"")
    names = [f"{name}.{kind}" for one in page.CHAPTERS for name in one.figures for kind in KINDS]
    stale = [name for name in names if name not in files and f'href="{name}"'.encode() in earlier]
    if isinstance(folder, Directory):
        # `Directory.write` would leave a `_run/staging` folder among the figures.
        folder.root.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            Path(folder.path(name)).write_bytes(content)
    else:
        folder.write({name: [content] for name, content in files.items()})
    if stale:
        folder.remove(stale)
