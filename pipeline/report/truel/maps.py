"""Maps of the truel: the weakest's accuracy against the middle's, with the strongest's fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from gamesweep.pipeline.report.drawing.chart import Panel
from gamesweep.pipeline.report.drawing.palette import INK, RULE, YELLOW, Colouring
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.slices import Kept, Points, Slice
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, literal, spread
from gamesweep.pipeline.report.words import listing, number
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_chance
from gamesweep.solvers.truel.frontier import threshold
from gamesweep.solvers.truel.rules import RANKS

FIRINGS = {"fixed": "fixed order", "random": "random order", "simultaneous": "simultaneous fire"}
LINEUPS = ("WMS", "WSM", "MWS", "SWM", "MSW", "SMW")
"""The seatings by Weakest, Middle and Strongest, those in which the weakest shoots early first."""
MIDDLE = "Middle shot's accuracy"
WEAKEST = "Weakest shot's accuracy"
CLASSIC = {"weak": 1 / 3, "middle": 2 / 3, "strong": 1.0}
CLASSIC_WORDS = "Classic puzzle (1/3, 2/3, 1)"
STAR: dict[str, Any] = {"ls": "", "marker": "*", "ms": 11, "mfc": YELLOW, "mec": INK, "mew": 0.7}
MOST_VALUES = 260
"""The most values along an axis of a printed map."""
_MOST_DOTS = 30_000


class Truels(Points):
    """A run's truels under the first pair of rules that matches. A rule of None matches any."""

    def __init__(self, source: Source, firing: str | None, air: str | None) -> None:
        matching = [h for h in rules_held(source) if firing in (None, h[0]) and air in (None, h[1])]
        if not matching:
            wanted = [f'{k} = "{v}"' for k, v in (("firing", firing), ("air", air)) if v]
            raise NothingToDraw(
                f"The run has no truel points with {listing(wanted)}. Sweep those too."
            )
        self.firing, self.air = matching[0]
        keys = {"firing": self.firing, "air": self.air}
        super().__init__(source, "truel", keys, ["lineup", "strong", "middle", "weak"])
        self.strong = self.axes["strong"]
        held = [piece.high for piece in self.axes["lineup"].slices]
        self.lineups = [lineup for lineup in LINEUPS if lineup in held]
        self.words = f"{FIRINGS[self.firing].capitalize()}, air {self.air}."

    def choose(self, strong: Any, most: int) -> list[Slice]:
        """Return the slices that `strong` names, or else up to `most` that have many points."""
        if strong is not None:
            asked = [strong] if np.ndim(strong) == 0 else list(strong)
            if not asked:
                raise InputError("strong is empty. Give an accuracy, or several, or leave it out.")
            return list(dict.fromkeys(self.strong.at(float(parse_chance(one))) for one in asked))
        fullest = max(piece.rows for piece in self.strong.slices)
        spaced = self.strong.spaced(25)
        return spread([piece for piece in spaced if piece.rows >= 0.15 * fullest], most)

    def typical(self, strong: object) -> Slice:
        """Return one slice. Unless `strong` names it, the special case of 1 is avoided."""
        *others, last = self.choose(strong, 4)
        return others[-1] if others and last.low == 1 else last

    def select(self, columns: str, slices: Sequence[Slice], by: str, where: str = "") -> str:
        """Return SQL for one truel at each place of these slices, for each value of `by`.

        Of several seatings at one place, it takes that in which the weakest shoots first.
        """
        tests = [piece.condition("strong") for piece in slices]
        cases = [f"WHEN {t} THEN {literal(p.high)}" for t, p in zip(tests, slices, strict=True)]
        top = f"CASE {' '.join(cases)} END::DOUBLE" if self.strong.is_scattered else "strong"
        return (
            f"SELECT DISTINCT ON ({by}, {top}, middle, weak) {by}, {top} AS slice, middle, weak,\n"
            f"  {columns}{', weight, depth' * self.is_refined}\n"
            f"FROM truel\nWHERE {where or self.condition} AND ({' OR '.join(tests)})\n"
            f"  AND {self._kept(slices).condition}\n"
            f"ORDER BY {by}, {top}, middle, weak, lineup DESC, strong"
        )

    def notes(self, shown: Sequence[Slice]) -> list[str]:
        held = count(len(self.strong.slices), "band" if self.strong.is_scattered else "value")
        some = f"Shows {len(shown)} of the run's {held} of the strongest's accuracy."
        return [some] * (len(shown) < len(self.strong.slices)) + self._kept(shown).notes

    def draw(
        self,
        sql: str,
        slices: Sequence[Slice],
        by: Sequence[str],
        color: str,
        label: str,
        colouring: Colouring,
    ) -> tuple[charts.PlotChart, dict[tuple[Any, ...], Panel]]:
        """Map a column of a query by `select`. Also return the panels, by `by` and the slice."""
        panels = [*by, "slice"]
        plot = Plot("middle", ["weak"], color, sql=sql, panels=panels, colouring=colouring)
        plot = replace(plot, xlabel=MIDDLE, ylabel=WEAKEST, clabel=label)
        chart, framed = charts.chart(self.source, plot), {}
        for key, panel in chart.keyed.items():
            piece = next(one for one in slices if one.high == float(key[-1]))
            framed[*key[:-1], piece] = panel.then(partial(self._frame, piece, chart.parts[key]))
        return replace(chart, sql=sql), framed

    def paint_frontier(self, cycle: str, piece: Slice, axes: Axes) -> None:
        for strong, style in {max(piece.low, 0): "--", piece.high: "-"}.items():
            axes.plot(*frontier(cycle, strong), style, color=INK, lw=1.2, label="frontier")
        if self._holds_classic(cycle, piece):
            axes.add_line(star([CLASSIC["middle"]], [CLASSIC["weak"]]))

    def frontier_legend(self, maps: Sequence[tuple[Any, ...]]) -> list[Artist]:
        lines: Mapping[str, Any] = {"Exact frontier": "-"}
        if self.strong.is_scattered:
            lines = {"Frontier at the band's top": "-", "Frontier at its bottom": "--"}
        legend = [Line2D([], [], c=INK, lw=1.2, ls=ls, label=words) for words, ls in lines.items()]
        return [*legend, *[star([], [])] * any(self._holds_classic(*one) for one in maps)]

    def _kept(self, slices: Sequence[Slice]) -> Kept:
        is_scattered = any(axis.is_scattered for axis in self.axes.values())
        share = _MOST_DOTS / max(piece.rows for piece in slices) if is_scattered else 1
        return self.thin(share, dict.fromkeys(["middle", "weak"], MOST_VALUES))

    def _limits(self, name: str) -> tuple[float, float]:
        """Return all of [0, 1], unless the run covers only a narrow range."""
        low, high = self.axes[name].ends or (0, 1)
        margin = 0.07 * (high - low)
        return (low - margin, high + margin) if 0 < high - low < 0.25 else (-0.025, 1.025)

    def _holds_classic(self, cycle: str, piece: Slice) -> bool:
        limits = {name: self._limits(name) for name in ("weak", "middle")}
        in_view = all(low < CLASSIC[name] < high for name, (low, high) in limits.items())
        return in_view and cycle == "WMS" and piece.high == CLASSIC["strong"]

    def _frame(self, piece: Slice, rows: Rows, axes: Axes) -> None:
        top = piece.high
        axes.plot([0, top, top, 0], [0, 0, top, 0], color=RULE, lw=0.6, zorder=0)
        axes.set(xlim=self._limits("middle"), ylim=self._limits("weak"))
        for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
            axis.set_major_locator(MaxNLocator(6 if high - low > 1 else 3, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(StrMethodFormatter("{x:.8g}"))
        # A single point gets its value, since its colour has nothing to be compared with.
        if len(rows) == 1 and rows["value"].dtype.kind == "f" and np.isfinite(rows["value"][0]):
            x, y, value = (rows[name].item() for name in ("x", "y", "value"))
            shift, side = (-14, "right") if x > np.mean(axes.get_xlim()) else (14, "left")
            place: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center"}
            axes.annotate(number(value, 3), (x, y), (shift, 0), **place)


def rules_held(source: Source) -> list[tuple[str, str]]:
    """Return each pair of the rules `firing` and `air` in the run, with the default first."""
    source.require("truel")
    rows = source.records("SELECT DISTINCT firing, air FROM truel")
    return sorted((row["firing"], row["air"]) for row in rows)


def turns(lineup: str) -> str:
    return " \N{RIGHTWARDS ARROW} ".join(RANKS[rank] for rank in lineup)


def cycle_of(lineup: str) -> str:
    """Return the order of turns as read from the weakest player: `WMS` for `SWM`."""
    return (2 * lineup)[lineup.index("W") :][:3]


def star(middle: Sequence[float], weak: Sequence[float]) -> Line2D:
    return Line2D(middle, weak, label=CLASSIC_WORDS, **STAR)


def frontier(cycle: str, strong: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle and the weakest accuracies along the border between firing and missing."""
    middle = np.linspace(0, strong, 501)[1:]
    weak = np.array([threshold(cycle, value, strong) for value in middle.tolist()])
    # One point more at each end, so that the line reaches the map's edges however steep it is.
    above, below = (np.convolve(side, [1, 1, 1], "same") > 0 for side in (weak > 0, weak < middle))
    drawn = above & below
    return middle[drawn], np.clip(weak, 0, middle)[drawn]
