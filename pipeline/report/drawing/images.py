"""Render a chart as PNG and SVG files, and as images to embed in the page."""

import base64
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from gamesweep.pipeline.report.drawing.chart import Chart, draw
from gamesweep.pipeline.store.reader import Reader, refuse_inside
from gamesweep.solvers.errors import InputError

DPI = 200
_UNDATED: dict[str, Any] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_NO_LAYOUT: dict[Any, bool] = {"figure.autolayout": False, "figure.constrained_layout.use": False}


@dataclass(frozen=True)
class Images:
    png: bytes
    svg: bytes
    wide: str
    narrow: str
    """`wide` and `narrow` hold the figure as `data:` URLs, for large and for small screens."""


def render(chart: Chart) -> Images:
    figure, png = draw(chart), io.BytesIO()
    wide, narrow = _pixels(figure), _pixels(draw(chart, narrow=True))
    wide.save(png, "png", dpi=(DPI, DPI))
    with matplotlib.rc_context(_NO_LAYOUT):
        figure.set_layout_engine(None)  # Keep the layout, which is slow to compute.
    return Images(png.getvalue(), save(figure, "svg"), _inline(wide), _inline(narrow))


def destination(
    results: Reader, to: str | os.PathLike[str], endings: Sequence[str] = tuple(_UNDATED)
) -> Path:
    """Return the absolute path of an output file, or raise `InputError` if it is unsuitable."""
    file = Path(os.path.realpath(os.path.expanduser(to)))
    if file.suffix.lower() not in endings:
        raise InputError(f"{to} must end in {', '.join(endings[:-1])} or {endings[-1]}.")
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{to} must name a file in a folder that exists.")
    refuse_inside(results, file)
    return file


def save(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    # With no date and no random ids, the same tables give the same files.
    with matplotlib.rc_context(
        {"svg.hashsalt": "gamesweep", "savefig.bbox": "standard", "pdf.fonttype": 42}
    ):
        figure.savefig(file, format=kind, dpi=DPI, metadata=_UNDATED[f".{kind}"])
    return file.getvalue()


def _pixels(figure: Figure) -> Image.Image:
    figure.set_dpi(DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def _inline(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "webp", quality=80, method=2)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
