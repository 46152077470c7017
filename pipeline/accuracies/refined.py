"""Adaptive grid refinement for the games that are swept over accuracies: truel and shootout."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies.block import block_of, unit_cube
from gamesweep.pipeline.accuracies.checks import holds
from gamesweep.pipeline.plan import Check, Estimate, Keys, Partition, Workspace
from gamesweep.pipeline.points.columns import numbers
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.refinement.classes import Classifier
from gamesweep.pipeline.points.refinement.lattice import NUMBER, LatticePoints
from gamesweep.pipeline.points.refinement.partition import DEPTH, WEIGHT, RefinedPartition
from gamesweep.pipeline.points.refinement.settings import RefineSettings
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named

RowPerPoint = Callable[[Mapping[str, pa.Table], Keys], pa.Table]
"""A function that turns a game's result tables and rules into one row for each point, in order."""

_FOLLOWS_THE_BORDERS = "the points are those that the refinement chooses"


@dataclass(frozen=True)
class RefinedGame(RefinedPartition):
    row_per_point: RowPerPoint

    def solve(self, points: Design, workspace: Workspace) -> Mapping[str, pa.Table]:
        return self.base.rows(block_of(points, 0, points.size))

    def view(self, rows: Mapping[str, pa.Table]) -> pa.Table:
        return self.row_per_point(rows, self.keys)

    def points_per_task(self, seconds_per_point: float | None) -> int:
        return max(1, self.base.largest_part // 4)

    def estimate_for(self, points: int) -> Estimate:
        return replace(self.base, points=unit_cube(points, self.base.points.dimensions)).estimate()

    def require_columns(self, table: str, dropped: Sequence[str]) -> None:
        try:
            self.try_expression({table: dropped})
        except InputError:
            raise InputError(
                f"refine.by needs {', '.join(dropped)}, which this folder's table {table} is too "
                "old to have. Choose a new --out."
            ) from None

    def try_expression(self, without: Mapping[str, Sequence[str]]) -> None:
        """Raise `InputError` unless the expression fits the tables without these columns."""
        nothing = {
            name: table.columns.append(NUMBER).empty_table().drop_columns(without.get(name, []))
            for table in self.base.tables
            for name in [table.name]
        }
        Classifier(self.refinement.by).classify(self.view(nothing), 0, 0)

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        """Verify a refined grid by replaying the refinement on its stored results.

        The number of points, their weights and their depths must match. The game's own checks
        follow.
        """
        table, view = self.tables[0], self.view(rows)
        count, mesh, rounds = len(view), self.refinement.new_mesh(), []
        view = view.append_column(NUMBER, numbers(np.arange(count)))
        classes = Classifier(self.refinement.by).classify(view, 0, count)
        points, solved = mesh.first_points(), 0
        while len(points) and solved + len(points) <= count:
            rounds.append(points)
            solved += len(points)
            points = mesh.add(points, classes[solved - len(points) : solved])
        if len(points) or solved != count or any(len(each) % count for each in rows.values()):
            failure = f"it has {count:,} points, and their answers call for another number"
            yield Check(table.name, _FOLLOWS_THE_BORDERS, failure)
            return
        yield Check(table.name, _FOLLOWS_THE_BORDERS)
        points = np.concatenate(rounds)
        weights, depths = mesh.weights(points, self.refinement.widths()), mesh.depths(points)
        for table in self.tables:
            weight, depth = (rows[table.name][field.name].to_numpy() for field in (WEIGHT, DEPTH))
            point = np.arange(len(weight)) * count // len(weight)
            fits = (weight == weights[point]) & (depth == depths[point])
            yield holds(table, "weights and depths are the cells'", fits)
        yield from self._check_answers(points, rows)

    def _check_answers(self, points: np.ndarray, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        step = self.base.largest_part
        for start in range(0, len(points), step):
            some = LatticePoints(self.refinement, points[start : start + step], start)
            their_rows = {
                name: table.slice(start * rows_per_point, some.size * rows_per_point)
                for name, table in rows.items()
                for rows_per_point in [len(table) // len(points)]
            }
            yield from replace(self.base, points=some).check(0, their_rows)


def refined_game(
    game: str, base: Any, settings: RefineSettings | None, row_per_point: RowPerPoint
) -> Partition:
    """Add a config section's grid refinement to a game's sweep, or return the sweep if it has none.

    Raises `InputError` if the design cannot be refined, or the expression does not fit the tables.
    """
    if settings is None:
        return base
    refined = RefinedGame(base, settings.on(game, base.points), row_per_point)
    named(game, refined.try_expression, {})
    return refined
