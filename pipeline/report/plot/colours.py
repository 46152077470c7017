"""The colours of a map's values or of a plot's lines, with the bar or the legend for them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import LogNorm, Normalize, to_rgba, to_rgba_array
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.selection import NULL, Selection
from gamesweep.pipeline.report.words import shortened
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_KINDS = 20
FEW_WHOLE_NUMBERS = 6
"""Up to this many whole numbers are coloured as categories, like the targets of a truel."""


@dataclass(frozen=True)
class Colours:
    rgba: np.ndarray
    """The colour of each cell."""
    scale: palette.Scale | None
    legend: Sequence[Artist]
    categories: Mapping[str, Any] = field(default_factory=dict)
    """The colour of each category, if the map has categories in place of a scale."""
    category: np.ndarray | None = None
    """For each cell, the position of its category among `categories`."""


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
    is_share = expression.kind == "truth" and plot.aggregate == "mean" and "color" not in plot.log
    return _by_scale(plot, label, values, is_share)


def of_kinds(plot: Plot, kinds: Sequence[str], ordered: bool = False) -> list[Any]:
    """Return a colour for each category of a plot, preferring any that the user gave."""
    colours: Sequence[Any] = palette.DISTINCT
    if plot.cmap or ordered:
        colours = list((plot.cmap or palette.AMOUNT)(np.linspace(0, 0.88, len(kinds))))
    elif len(kinds) > len(colours):
        colours = list(matplotlib.colormaps["turbo"](np.linspace(0.03, 0.97, len(kinds))))
    return [plot.colors.get(kind, colour) for kind, colour in zip(kinds, colours, strict=False)]


def in_order(texts: Iterable[str]) -> list[str]:
    """Return the distinct texts in natural order: 2 before 10, also within a text."""

    def key(text: str) -> list[Any]:
        pieces = re.split(r"((?:^-)?\d+(?:\.\d+)?(?:e[-+]\d+)?)", text)
        return [[float(piece) if at % 2 else piece for at, piece in enumerate(pieces)], text]

    return sorted(set(texts), key=key)


def _by_colouring(colouring: palette.Colouring, label: str, values: np.ndarray) -> Colours:
    rgba, category, scale = np.zeros((len(values), 4)), np.zeros(len(values), np.int8), None
    if colouring.scale:
        scale = palette.about_zero(f"{label}\n{colouring.ends}".strip(), values, colouring.scale)
        scale = replace(scale, norm=Normalize(*colouring.limits)) if colouring.limits else scale
        rgba = scale(values)
    legend: list[Artist] = []
    for at, (kind, (colour, words)) in enumerate(colouring.classes.items()):
        which = np.isnan(values) if kind is None else values == kind
        rgba[which], category[which] = to_rgba(colour), at
        legend += [Patch(facecolor=colour, label=words)] * bool(which.any())
    categories = {kind: colour for kind, (colour, _) in colouring.classes.items()}
    return (
        Colours(rgba, scale, legend) if scale else Colours(rgba, None, legend, categories, category)
    )


def _by_kind(plot: Plot, label: str, values: np.ndarray) -> Colours:
    kinds = in_order(value for value in values if value is not None)
    if len(kinds) > MOST_KINDS:
        raise InputError(
            f"{plot.color} has {len(kinds):,} values, and colours tell {MOST_KINDS} apart. "
            "Narrow them with `where`."
        )
    categories = dict(zip(kinds, of_kinds(plot, kinds), strict=True))
    legend: list[Artist] = [
        Patch(
            facecolor=colour, label=shortened(f"{label}: {kind}" if 0 < len(label) < 25 else kind)
        )
        for kind, colour in categories.items()
    ]
    missing = np.equal(values, np.array(None))
    categories.setdefault(NULL, palette.NEITHER)
    positions = {kind: at for at, kind in enumerate(categories)}
    category = np.array([positions[NULL if v is None else v] for v in values.tolist()], np.int8)
    rgba = to_rgba_array(list(categories.values()))[category]
    return Colours(rgba, None, legend + _grey(rgba, missing, "No value"), categories, category)


def _by_scale(plot: Plot, label: str, values: np.ndarray, is_share: bool) -> Colours:
    log = "color" in plot.log
    shown = values > 0 if log else np.isfinite(values)
    rgba, scale = np.zeros((len(values), 4)), None
    if shown.any():
        scale = _scale(plot, label, values[shown].min(), values[shown].max())
        if is_share:
            scale = replace(scale, ticks=PercentFormatter(1))
        rgba[shown] = scale(values[shown])
    legend = _grey(rgba, np.isnan(values), "No value")
    return Colours(
        rgba, scale, legend + _grey(rgba, log & (values <= 0), "0 or less", palette.RULE)
    )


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


def _grey(
    rgba: np.ndarray, which: np.ndarray, words: str, grey: str = palette.NEITHER
) -> list[Artist]:
    """Colour the map cells in the mask `which` grey, and return a legend entry that counts them."""
    rgba[which] = to_rgba(grey)
    label = f"{words} ({count(int(which.sum()), 'cell')})"
    return [Patch(facecolor=grey, label=label)] if which.any() else []
