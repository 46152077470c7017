"""Parse a config section's `refine` settings, and check them against the section's grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline import units
from gamesweep.pipeline.config.axes import items
from gamesweep.pipeline.config.sections import Section, read_by
from gamesweep.pipeline.points.axes import exact_value
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.grid import Grid
from gamesweep.pipeline.points.refinement.mesh import Mesh, lattice_shape
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole, quoted, unknown

MOST_POINTS = 5_000_000
"""The most points in a refined grid. One task gathers all their rows, which must fit in memory."""
_MOST_AXES = 3
_DEEPEST = 40


def _read_expression(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(
            f'{quoted(value)} is not an expression: give SQL in quotes, as in "win1 > 0.5"'
        )
    return value.strip()


@dataclass(frozen=True)
class Refinement:
    """A starting grid, and the settings for subdividing it where neighbouring results differ."""

    grid: Grid
    by: str
    """A SQL expression over the results. A grid cell is halved if its points disagree on it."""
    depth: int
    refined: tuple[int, ...]
    """The positions, in the grid, of the axes along which cells are halved."""

    @property
    def setting(self) -> dict[str, Any]:
        axes = [self.grid.names[axis] for axis in self.refined]
        return {"by": self.by, "depth": self.depth, "axes": axes}

    @property
    def shape(self) -> list[int]:
        """The shape that the grid would have if every cell were halved `depth` times."""
        return lattice_shape(self._counts, self.refined, self.depth)

    @property
    def points_on_a_border(self) -> int:
        """The estimated points that refining adds along one flat boundary between two outcomes."""
        if len(self.refined) == 1:
            return self.depth * self.grid.size // self._counts[self.refined[0]]
        return 3 * math.prod(self.shape) // max(self.shape[axis] for axis in self.refined)

    def new_mesh(self) -> Mesh:
        return Mesh(self._counts, self.refined, self.depth)

    def widths(self) -> list[np.ndarray]:
        """Return, for each refined axis, the gaps between its values as shares of its length."""
        widths = []
        for axis in (self.grid.axes[at] for at in self.refined):
            values = [exact_value(axis, index) for index in range(axis.count)]
            length = values[-1] - values[0]
            widths.append(np.array([float((b - a) / length) for a, b in pairwise(values)]))
        return widths

    @property
    def _counts(self) -> list[int]:
        return [axis.count for axis in self.grid.axes]


class RefineSettings(Section):
    by: Annotated[str, read_by(_read_expression)]
    depth: Annotated[int, read_by(parse_whole, least=0, most=_DEEPEST)]
    axes: Annotated[Sequence[Any] | None, read_by(items)] = None

    def on(self, section: str, design: Design) -> Refinement:
        """Check these `refine` settings against a grid, and return the `Refinement` of that grid.

        Raises `InputError` if the points are not a grid, or the refinement would be too fine.
        """
        return named(f"{section}.refine", self._on, design)

    def _on(self, grid: Design) -> Refinement:
        if not isinstance(grid, Grid):
            raise InputError("it halves the cells of a grid: give axes, and no sample or points")
        refinement = Refinement(grid, self.by, self.depth, self._refined_axes(grid))
        if (needed := grid.size + refinement.points_on_a_border) > MOST_POINTS:
            raise InputError(
                f"the first grid and one flat border would take {units.count(needed, 'point')}, "
                f"and the most is {MOST_POINTS:,}: lower the depth, or start from a coarser grid"
            )
        if math.prod(refinement.shape) >= 2**62 or any(
            _is_too_fine(grid.axes[at], self.depth) for at in refinement.refined
        ):
            raise InputError(
                f"at depth {self.depth} the points would be too close to tell apart: lower it"
            )
        return refinement

    def _refined_axes(self, grid: Grid) -> tuple[int, ...]:
        pairs = zip(grid.axis_fields, grid.axes, strict=True)
        possible = [
            f.name
            for f, axis in pairs
            if f.type == pa.float64() and axis.count > 1 and not getattr(axis, "has_none", False)
        ]
        if not possible:
            raise InputError(
                "no axis can be halved: give one at least two real numbers, "
                "as in { from = 0, to = 1, count = 9 }"
            )
        for name in self.axes or ():
            if name not in possible:
                raise unknown("axis of several real numbers", name, possible)
        chosen = [name for name in possible if name in (self.axes or possible)]
        if len(chosen) > _MOST_AXES:
            raise InputError(
                f"it can halve at most {_MOST_AXES} axes, not {', '.join(chosen)}: "
                f'choose some, as in axes = ["{chosen[0]}", "{chosen[1]}"]'
            )
        return tuple(map(grid.names.index, chosen))


def _is_too_fine(axis: Any, depth: int) -> bool:
    values = (exact_value(axis, index) for index in range(axis.count))
    return any(b - a < math.ulp(max(-a, b)) * 2**depth for a, b in pairwise(values))
