"""The config keys that give the accuracies to sweep: `accuracy`, `x1`, ..., `sample`, `points`."""

import os
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import ConfigDict, Field

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.accuracies.cells import seat_of, seats_filled
from gamesweep.pipeline.accuracies.own import attached, own_points
from gamesweep.pipeline.config.axes import Axis, Interval, axis_or_interval, needs_sample
from gamesweep.pipeline.config.sections import Section, read_by
from gamesweep.pipeline.plan import RUN_COLUMN, Attachment, Table
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.grid import Grid
from gamesweep.pipeline.points.input_table import InputTable, read_table
from gamesweep.pipeline.points.refinement import RefineSettings
from gamesweep.pipeline.points.sample import SampleSettings
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance

Accuracy = Annotated[Axis | Interval | None, read_by(axis_or_interval, parse=parse_chance)]


class PointsSection(Section):
    """The base of the `[truel]` and `[shootout]` config sections. Each adds its rules as fields."""

    model_config = ConfigDict(extra="allow")
    most_dimensions: ClassVar[int]

    accuracy: Accuracy = None
    sample: SampleSettings | None = None
    points: Any = None
    refine: RefineSettings | None = None
    __pydantic_extra__: dict[str, Accuracy] = Field(init=False)
    """The accuracies that the config gives for single players, under the keys `x1`, `x2`, ..."""

    @classmethod
    def known_keys(cls) -> list[str]:
        accuracy, *others = super().known_keys()
        return [accuracy, *coordinates(cls.most_dimensions), *others]

    def dimensions_given(self) -> list[int]:
        """Return the player counts implied by the config's accuracies, or [] if none is implied."""
        if isinstance(self.points, Attachment):
            return [self._attached.dimensions]
        if self.points is not None:
            filled = named(self._origin("points"), lambda: seats_filled(self._table))
            return sorted(n for n in filled if 1 < n <= self.most_dimensions) or [2]
        own = self.__pydantic_extra__
        last = max((int(key[1:]) for key in own), default=0)
        # `accuracy` and `sample` both fill in seats that are not named, so there may be more.
        is_open = self.accuracy or (self.sample and len(own) < last)
        return [last] if own and not is_open else []

    def read_points(
        self, game: str, dimensions: Sequence[int], tables: Sequence[Table]
    ) -> list[Design]:
        """Return the accuracies to sweep for each player count in `dimensions`.

        A user's label column is renamed if `tables` have a column of its name. Raises `InputError`.
        """
        self._refuse_points_with_axes(game)
        if isinstance(self.points, Attachment):
            return [self._attached]
        if self.points is not None:
            return named(self._origin(f"{game}.points"), self._own, dimensions, tables)
        axes = list(self._axes(game, max(dimensions)).items())
        return [self._design(game, dict(axes[:count])) for count in dimensions]

    def refuse_refining_with(self, game: str, **is_set: object) -> None:
        """Raise `InputError` if the section has `refine` and any of these keys is set."""
        if self.refine and (key := next(filter(is_set.get, is_set), None)):
            raise InputError(
                f"{game}.refine needs exactly one answer at every point, so it cannot be used with "
                f"{key}: remove {key}, or give it a section with other rules or a run of its own"
            )

    def _refuse_points_with_axes(self, game: str) -> None:
        keys = [key for key in ("sample", "accuracy") if getattr(self, key) is not None]
        if self.points is not None and (others := [*keys, *sorted(self.__pydantic_extra__)]):
            raise InputError(
                f"{game}.points stands in place of a grid: remove either it or "
                f"{' and '.join(others)} (--set {game}.{others[0]}=unset does that)"
            )

    @cached_property
    def _attached(self) -> Design:
        return attached(self.points)

    @cached_property
    def _table(self) -> InputTable:
        return read_table(self.points, seat_of)

    def _origin(self, key: str) -> str:
        return f"{key}: {self.points}" if isinstance(self.points, str | os.PathLike) else key

    def _own(self, dimensions: Sequence[int], tables: Sequence[Table]) -> list[Design]:
        taken = {name for table in tables for name in (*table.keys.names, *table.columns.names)}
        found = own_points(self._table, dimensions, {*taken, RUN_COLUMN})
        if missing := [count for count in dimensions if count not in found]:
            raise InputError(f"no point has {missing[0]} seats: add one, or sweep fewer sizes")
        return [found[count] for count in dimensions]

    def _axes(self, game: str, seats: int) -> dict[str, Axis | Interval]:
        own, keys = self.__pydantic_extra__, coordinates(seats)
        default = self.accuracy or (Interval.unit() if self.sample else None)
        axes = {key: axis for key in keys if (axis := own.get(key) or default)}
        if missing := [key for key in keys if key not in axes]:
            raise InputError(
                f"{game} has no values for {' or '.join(missing)}: add that, or an axis for every "
                "seat, such as accuracy = { from = 0.1, to = 1, step = 0.1 }"
            )
        if beyond := [key for key in own if key not in keys]:
            raise InputError(
                f"{game}.{beyond[0]}: there are only {len(keys)} seats: remove it, or add players"
            )
        if self.accuracy and len(own) == len(keys):
            names = f"{', '.join(keys[:-1])} and {keys[-1]}"
            warnings.warn(f"{game}.accuracy has no effect, since {names} are set.", stacklevel=1)
        return axes

    def _design(self, game: str, axes: dict[str, Axis | Interval]) -> Design:
        sampled = [key for key, axis in axes.items() if isinstance(axis, Interval)]
        given = {key: key if key in self.__pydantic_extra__ else "accuracy" for key in axes}
        if self.sample is None:
            if sampled:
                raise needs_sample(f"{game}.{given[sampled[0]]}")
            return Grid(tuple(axes.values()), tuple(axes))
        if not sampled:
            key = given["x1"]
            raise InputError(
                f"{game}.sample stands in place of a grid on some axes, but every axis has values: "
                f"remove either it or {key} (--set {game}.{key}=unset does that)"
            )
        return self.sample.design(game, axes, nested=False)
