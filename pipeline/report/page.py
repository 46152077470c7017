"""The page: one HTML file that holds its own scripts, styles, pictures and data."""

from __future__ import annotations

import base64
import gzip
import json
import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs

from pipeline.report.chart import Chart
from pipeline.report.contents import Chapter
from pipeline.report.images import Images
from pipeline.report.source import Source

BOUNDS = """\
SELECT objective, min(cards) AS fewest_cards, max(cards) AS most_cards,
  count(*) AS games, max(error_bound) AS error_bound
FROM bidding_games GROUP BY ALL ORDER BY ALL"""


@dataclass(frozen=True)
class Plate:
    """An entry of the contents, drawn."""

    name: str
    chart: Chart
    images: Images
    data: Mapping[str, Any] | None


@dataclass(frozen=True)
class Section:
    chapter: Chapter
    headlines: Sequence[str]
    plates: Sequence[Plate]
    left_out: Mapping[str, str]
    """The reason, for each figure that the run has no data for."""


def render(source: Source, sections: Sequence[Section]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    results = source.results
    data = {plate.name: plate.data for s in sections for plate in s.plates if plate.data}
    return templates.get_template("page.html").render(
        results=results,
        sections=sections,
        command=f"gamesweep query {shlex.quote(results.out)}",
        config=config_text(results.record.config),
        bounds=source.records(BOUNDS) if "bidding_games" in source.tables else [],
        bounds_sql=BOUNDS,
        explorers=list(data),
        data=pack(data),
        plotly=get_plotlyjs() if "truel" in source.tables else "",
    )


def pack(data: Mapping[str, Any]) -> str:
    """JSON, gzipped and in base64, which the browser undoes. It holds no markup, come what may."""
    text = json.dumps(data, default=_plain, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def config_text(config: Mapping[str, Any]) -> str:
    """The config as TOML, ready to save and run again."""
    return "\n\n".join(
        "\n".join([f"[{name}]", *(f"{key} = {_toml(value)}" for key, value in section.items())])
        for name, section in config.items()
    )


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _plain(array: np.ndarray | np.generic) -> Any:
    if isinstance(array, np.ndarray) and array.dtype.kind == "f":
        if array.ndim > 1:
            return list(array)
        return [None if math.isnan(value) else float(f"{value:.8g}") for value in array.tolist()]
    return array.tolist()
