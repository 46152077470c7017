"""The report's colours. They contrast blue with orange and light with dark, never red-green."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, TwoSlopeNorm, to_hex
from matplotlib.ticker import Formatter

INK = "#1b1f24"
FAINT_INK = "#525a64"
RULE = "#c5cad1"
NEITHER = "#8d8d8d"
"""The grey for indifference, a tie or no change. It is on none of the colour scales."""
UNKNOWN = "#000000"

# From Okabe and Ito's palette.
BLUE, SKY, GREEN, YELLOW = "#0072b2", "#56b4e9", "#009e73", "#f0e442"
ORANGE, RUST, PINK = "#e69f00", "#d55e00", "#cc79a7"
DISTINCT = (BLUE, ORANGE, GREEN, PINK, SKY, RUST, "#472d7b", YELLOW, INK, "#8c6d31")

_LOSS = ["#8c3503", "#e0750f", "#fdb863", "#fee3bd"]
_GAIN = ["#d6e8f5", "#8bbfdd", "#3585bd", "#083a70"]

_DEPTHS = np.array([0, 0.1, 0.4, 1]) / 2

SIGNED = LinearSegmentedColormap.from_list(
    "signed",
    list(zip([*(0.5 - _DEPTHS[::-1]), *(0.5 + _DEPTHS)], _LOSS + _GAIN, strict=True)),
    N=2048,
)
"""A diverging colour map that jumps at 0, so that the sign of even a tiny value shows."""

BALANCED = LinearSegmentedColormap.from_list("balanced", [*_LOSS, "#f2f2f2", *_GAIN])
SHARE = LinearSegmentedColormap.from_list("share", ["#f4f7fa", *_GAIN[1:]])
AMOUNT = colormaps["viridis"]


@dataclass(frozen=True)
class Scale:
    label: str
    colours: Colormap
    norm: Normalize
    ticks: str | Formatter | None = "{x:g}"
    beyond: str = "neither"
    """The ends of the colour bar beyond which there are values: neither, min, max or both."""

    def __call__(self, values: np.ndarray) -> np.ndarray:
        places = self.norm(values)
        if self.colours is SIGNED:  # Rounding must not carry a tiny loss over to the gains.
            places = np.where(values < 0, np.minimum(places, 0.499), places)
        return self.colours(places)


@dataclass(frozen=True)
class Colouring:
    """A game's own colours for one of its results, which its figures and its explorer share."""

    classes: Mapping[Any, tuple[str, str]] = field(default_factory=dict)
    """The colour and legend label of each category. On a scale, the keys may be 0 and None."""
    scale: Colormap | None = None
    limits: tuple[float, float] | None = None
    """The ends of the scale. By default it is symmetric about zero, and covers the values."""
    ends: str = ""
    """What the two ends of the scale mean."""


def stops(colours: Colormap, count: int = 256) -> list[str]:
    """Return evenly spaced colours of a colour map, for the page's scripts."""
    return [to_hex(colour) for colour in colours(np.linspace(0, 1, count))]


def about_zero(label: str, values: np.ndarray, colours: Colormap = SIGNED) -> Scale:
    """Return a colour scale that is symmetric about zero and covers the values."""
    reach = float(np.nanmax(np.abs(values), initial=0))
    reach = reach if reach > 1e-13 else 1
    return Scale(label, colours, TwoSlopeNorm(0, -reach, reach))
