"""The keys of a `[truel]` section."""

import warnings
from typing import Annotated

from pipeline.config.axes import Axis, number_axis, word_axis
from pipeline.config.sections import Section, Switch, read_by
from pipeline.sweeps.truel.grid import Grid
from pipeline.sweeps.truel.sample import MOST_POINTS, Method, Sample
from solvers.errors import InputError
from solvers.numbers import parse_chance, parse_whole, parse_word
from solvers.truel.rules import Air, Firing, Lineup

Accuracy = Annotated[Axis | None, read_by(number_axis, parse=parse_chance)]


class SampleSettings(Section):
    method: Annotated[Method, read_by(parse_word, words=Method)] = Method.SOBOL
    points: Annotated[int, read_by(parse_whole, least=1, most=MOST_POINTS)]
    seed: Annotated[int, read_by(parse_whole, least=0)] = 0


class Settings(Section):
    accuracy: Accuracy = None
    x1: Accuracy = None
    x2: Accuracy = None
    x3: Accuracy = None
    sample: SampleSettings | None = None
    firing: Annotated[tuple[Firing, ...], read_by(word_axis, words=Firing)] = (Firing.FIXED,)
    air: Annotated[tuple[Air, ...], read_by(word_axis, words=Air)] = (Air.ALLOWED,)
    lineups: Annotated[tuple[Lineup, ...], read_by(word_axis, words=Lineup)] = tuple(Lineup)
    all_equilibria: Switch = False

    def points(self) -> Grid | Sample:
        if self.sample is None:
            return self._grid()
        if given := [key for key in ("accuracy", "x1", "x2", "x3") if getattr(self, key)]:
            raise InputError(
                f"truel.sample draws from the whole cube in place of a grid: "
                f"remove either it or {' and '.join(given)}"
            )
        return Sample(self.sample.points, self.sample.seed, self.lineups)

    def _grid(self) -> Grid:
        own = {"x1": self.x1, "x2": self.x2, "x3": self.x3}
        axes = {key: axis for key in own if (axis := own[key] or self.accuracy)}
        if missing := [key for key in own if key not in axes]:
            raise InputError(
                f"truel has no values for {' or '.join(missing)}: add that, or an axis for every "
                "seat, such as accuracy = { from = 0.1, to = 1, step = 0.1 }"
            )
        if self.accuracy and all(own.values()):
            warnings.warn(
                "truel.accuracy has no effect, since x1, x2 and x3 are set.", stacklevel=1
            )
        grid = Grid(tuple(axes.values()), self.lineups)
        if not any(map(grid.has, self.lineups)):
            raise InputError(
                f"truel.lineups: no point of the grid has the lineup {' or '.join(self.lineups)}: "
                "widen the axes or remove the filter"
            )
        return grid
