"""The colours of a map's values or of a plot's lines, with the bar or the legend for them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import LogNorm, Normalize, to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.selection import NULL, Selection
from gamesweep.pipeline.report.words import in_order, labels, shortened
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_KINDS = 20
FEW_WHOLE_NUMBERS = 6
"""Up to this many whole numbers are coloured as categories, like the targets of a truel."""


class Kind(NamedTuple):
    """Cells that have a colour of their own, and not one from a scale."""

    name: str
    cells: np.ndarray
    """A mask over the map's cells."""
    colour: Any
    words: str


class Colours:
    """The colours of a map's cells. Without a scale, each cell has a `category` among the kinds."""

    def __init__(
        self, values: np.ndarray, kinds: Sequence[Kind], scale: palette.Scale | None = None
    ) -> None:
        self.kinds, self.scale = kinds, scale
        rgba, category = np.zeros((len(values), 4)), np.zeros(len(values), np.int8)
        if scale:
            rgba = scale(values)
        for at, kind in enumerate(kinds):
            rgba[kind.cells], category[kind.cells] = to_rgba(kind.colour), at
        self.columns = {"rgba": rgba} | ({} if scale else {"category": category})
        self.legend = [Patch(facecolor=k.colour, label=k.words) for k in kinds if k.cells.any()]


def of_cells(selection: Selection, values: np.ndarray) -> Colours:
    plot, (expression,) = selection.plot, selection.values
    label = plot.clabel
    if label is None:
        label = shortened(" of ".join(filter(None, [plot.aggregate, expression.text])))
    if plot.colouring:
        return _by_colouring(plot.colouring, label, values)
    if not selection.is_numeric:
        return _by_kind(plot, label, values)
    scaled = plot.aggregate or plot.clim or plot.cmap or plot.contour or "color" in plot.log
    few = FEW_WHOLE_NUMBERS if not plot.colors else MOST_KINDS
    if expression.kind == "whole" and not scaled and len(np.unique(values)) <= few:
        texts = [None if np.isnan(value) else f"{value:.0f}" for value in values.tolist()]
        return _by_kind(plot, label, np.array(texts, dtype=object))
    log = "color" in plot.log
    shown, scale = values[values > 0 if log else np.isfinite(values)], None
    if len(shown):
        scale = _scale(plot, label, shown.min(), shown.max())
        if expression.kind == "truth" and plot.aggregate == "mean" and not log:
            scale = replace(scale, ticks=PercentFormatter(1))
    no_log = _counted("0 or less", log & (values <= 0), palette.RULE)
    return Colours(values, [_missing(np.isnan(values)), no_log], scale)


def of_kinds(plot: Plot, kinds: Sequence[str], ordered: bool = False) -> list[Any]:
    """Return a colour for each category of a plot, preferring any that the user gave."""
    colours: Sequence[Any] = palette.DISTINCT
    if plot.cmap or ordered:
        colours = list((plot.cmap or palette.AMOUNT)(np.linspace(0, 0.88, len(kinds))))
    elif len(kinds) > len(colours):
        colours = list(matplotlib.colormaps["turbo"](np.linspace(0.03, 0.97, len(kinds))))
    return [plot.colors.get(kind, colour) for kind, colour in zip(kinds, colours, strict=False)]


def _by_colouring(colouring: palette.Colouring, label: str, values: np.ndarray) -> Colours:
    scale = None
    if colouring.scale:
        scale = palette.about_zero(f"{label}\n{colouring.ends}".strip(), values, colouring.scale)
        scale = replace(scale, norm=Normalize(*colouring.limits)) if colouring.limits else scale
    kinds = [
        Kind(str(value), np.isnan(values) if value is None else values == value, *style)
        for value, style in colouring.classes.items()
    ]
    return Colours(values, kinds, scale)


def _by_kind(plot: Plot, label: str, values: np.ndarray) -> Colours:
    names = in_order(value for value in values if value is not None)
    if len(names) > MOST_KINDS:
        raise InputError(
            f"{plot.color} has {len(names):,} values, and colours tell {MOST_KINDS} apart. "
            "Narrow them with `where`."
        )
    start = f"{label}: " if 0 < len(label) < 25 else ""
    words = labels([start + name for name in names], 60)
    kinds = [
        Kind(name, values == name, colour, words[start + name])
        for name, colour in zip(names, of_kinds(plot, names), strict=True)
    ]
    return Colours(values, [*kinds, _missing(np.equal(values, np.array(None)))])


def _scale(plot: Plot, label: str, least: float, greatest: float) -> palette.Scale:
    low, high = plot.clim or (least, greatest)
    # A tiny value on the other side of zero is rounding, and does not call for two hues.
    signed = min(-low, high) > 1e-9 * (high - low) and not plot.cmap
    if signed and not plot.clim:
        low, high = -max(-low, high), max(-low, high)
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    colours = plot.cmap or (palette.BALANCED if signed and low == -high else palette.AMOUNT)
    norm = (LogNorm if "color" in plot.log else Normalize)(low, high)
    beyond = ["neither", "min", "max", "both"][int(least < low) + 2 * int(greatest > high)]
    return palette.Scale(label, colours, norm, None, beyond)


def _missing(cells: np.ndarray) -> Kind:
    return _counted("No value", cells, palette.NEITHER)._replace(name=NULL)


def _counted(words: str, cells: np.ndarray, colour: str) -> Kind:
    return Kind(words, cells, colour, f"{words} ({count(int(cells.sum()), 'cell')})")
