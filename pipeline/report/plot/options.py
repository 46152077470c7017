"""A plot's options, validated as far as is possible without reading the data."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, is_color_like

from gamesweep.pipeline.report.drawing.palette import Colouring
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_number, parse_whole, quoted, unknown

AGGREGATES = {"mean": "avg", "median": "median", "min": "min", "max": "max", "sum": "sum"}
MOST_BINS = 1000
LARGEST_NUMBER = 1e150
"""Beyond this, Matplotlib overflows as it works out margins, ticks and contours."""

Limits = tuple[float, float]


@dataclass(frozen=True)
class Plot:
    """The validated options of a plot. Make one with `Plot.of`; docs/plots.md explains each."""

    x: str
    y: Sequence[str] = ()
    color: str | None = None
    where: str | None = None
    table: str | None = None
    sql: str | None = None
    panels: Sequence[str] = ()
    by: Sequence[str] = ()
    aggregate: str | None = None
    interval: str | Limits | None = None
    """Either "ci" or "sd", or the levels of two quantiles."""
    bins: int | None = None
    xlim: Limits | None = None
    ylim: Limits | None = None
    clim: Limits | None = None
    log: Sequence[str] = ()
    contour: Sequence[float] = ()
    cmap: Colormap | None = None
    colors: Mapping[str, Any] = field(default_factory=dict)
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    clabel: str | None = None
    colouring: Colouring | None = None
    """A built-in game's own colours. It is not an option for users."""

    @classmethod
    def of(cls, **given: Any) -> "Plot":
        """Parse options as users give them: one or a list, numbers as text, None as default."""
        names = [option.name for option in dataclasses.fields(cls) if option.name != "colouring"]
        for name in given.keys() - names:
            raise unknown("option", name, names)
        read = {
            name: named(name, _READERS.get(name, _text), value)
            for name, value in given.items()
            if value is not None
        }
        if "x" not in read or not (read.get("y") or "color" in read):
            raise InputError("Give x and y for a line, or x, y and color for a map.")
        if "interval" in read:
            read.setdefault("aggregate", "mean" if read["interval"] in ("ci", "sd") else "median")
        plot = cls(**read)
        if not plot.y:
            plot = plot._with_colour_as_height()
        plot._check()
        return plot

    @property
    def is_map(self) -> bool:
        return self.color is not None

    def _with_colour_as_height(self) -> "Plot":
        return dataclasses.replace(
            self,
            y=[str(self.color)],
            color=None,
            ylim=self.ylim or self.clim,
            clim=None,
            ylabel=self.ylabel or self.clabel,
            log=["y" if name == "color" else name for name in self.log],
        )

    def _check(self) -> None:
        if self.sql is not None and self.table is not None:
            raise InputError("Give `sql` or `table`, and not both.")
        if self.interval and self.is_map:
            raise InputError("`interval` is a band around a line. Leave color out.")
        around = ["mean"] if self.interval == "sd" else ["mean", "median"]
        if self.interval and self.aggregate not in around:
            raise InputError(f"This `interval` needs the `aggregate` {' or '.join(around)}.")
        if self.is_map and len(self.y) > 1:
            raise InputError("A map has one y. Leave color out for a line of each.")
        if self.is_map and self.by:
            raise InputError(
                "by gives several lines, and color a map. For several maps use panels."
            )
        if not self.is_map and (self.contour or self.clim or "color" in self.log):
            raise InputError("contour, clim and a log color need a map: give x, y and color.")
        for name, limits in {"x": self.xlim, "y": self.ylim, "color": self.clim}.items():
            if limits and limits[0] <= 0 and name in self.log:
                raise InputError(f"{name} is on a log scale, so its limits must be above 0.")


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{quoted(value)} is not text: put it in quotes")
    return value


def _texts(value: object) -> list[str]:
    return list(dict.fromkeys(map(_text, _several(value))))


def _word(value: object, words: Sequence[str]) -> str:
    if (word := _text(value).strip().lower()) not in words:
        raise unknown("value", value, words)
    return word


def _number(value: object) -> float:
    if abs(number := parse_number(value)) > LARGEST_NUMBER:
        raise InputError(f"{quoted(value)} is too large")
    return float(number)


def _limits(value: object) -> Limits:
    ends = [_number(end) for end in _several(value)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError("give two numbers, the lower one first")
    return ends[0], ends[1]


def _interval(value: object) -> str | Limits:
    if isinstance(value, str) and value.strip().lower() in ("ci", "sd"):
        return value.strip().lower()
    with contextlib.suppress(InputError):
        low, high = _limits(value.split(",") if isinstance(value, str) else value)
        if low >= 0 and high <= 1:
            return low, high
    raise InputError(f"{quoted(value)} is not ci, sd, or two quantiles such as 0.1,0.9")


def _colour_map(value: object) -> Colormap:
    if isinstance(value, Colormap):
        return value
    if _text(value) not in matplotlib.colormaps:
        raise InputError(f"Matplotlib has no {quoted(value)}: try viridis, magma, RdBu or Greys")
    return matplotlib.colormaps[_text(value)]


def _colours(value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping) or not all(map(is_color_like, value.values())):
        raise InputError('give a colour for each value, such as {"better": "navy"}')
    return {str(k).lower() if isinstance(k, bool) else str(k): c for k, c in value.items()}


_READERS: dict[str, Any] = {
    **dict.fromkeys(("y", "panels", "by"), _texts),
    **dict.fromkeys(("xlim", "ylim", "clim"), _limits),
    "aggregate": lambda value: _word(value, list(AGGREGATES)),
    "interval": _interval,
    "bins": lambda value: parse_whole(value, 2, MOST_BINS),
    "log": lambda value: [_word(name, ["x", "y", "color"]) for name in _several(value)],
    "contour": lambda value: sorted(set(map(_number, _several(value)))),
    "cmap": _colour_map,
    "colors": _colours,
}
