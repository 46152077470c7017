"""A chart as files, and as pictures inside the page."""

import base64
import io
from dataclasses import dataclass

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

from pipeline.report.chart import Chart, draw

DPI = 200


@dataclass(frozen=True)
class Images:
    png: bytes
    svg: bytes
    wide: str
    narrow: str
    """Both are `data:` addresses."""


def render(chart: Chart) -> Images:
    figure = draw(chart)
    png = _save(figure, "png")
    return Images(png, _save(figure, "svg"), _inline(png), _inline(_save(draw(chart, True), "png")))


def _save(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    # With no date and no random ids, the same tables give the same files.
    with matplotlib.rc_context({"svg.hashsalt": "gamesweep", "savefig.bbox": "standard"}):
        figure.savefig(file, format=kind, dpi=DPI, metadata={"Date": None})
    return file.getvalue()


def _inline(png: bytes) -> str:
    file = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(file, "webp", quality=90, method=1)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
