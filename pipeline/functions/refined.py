"""Sweep a user's function on a grid, adding points where its results change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from gamesweep.pipeline.config.values import plain_data
from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions.evaluation import LARGEST_BATCH
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, Estimate, Partition, Workspace
from gamesweep.pipeline.points import Design
from gamesweep.pipeline.points.refinement import DEPTH, WEIGHT, RefinedPartition, RefineSettings
from gamesweep.pipeline.store import widening
from gamesweep.solvers.errors import InputError

_SECONDS_PER_TASK = 1.0


@dataclass(frozen=True)
class RefinedFunction(RefinedPartition):
    """The sweep of a user's function on a grid that is subdivided where its results change."""

    base: FunctionPartition
    calls_function = True

    def solve(self, points: Design, workspace: Workspace) -> Mapping[str, pa.Table]:
        job = self.base.on(points).job(range(points.size))
        outcome = job.run(workspace, self.base.code.packed)
        if outcome.failure:  # Dask would repeat a task that raises anything else.
            raise ResultError(str(outcome.failure)) from None
        return {self.base.table.name: outcome.rows}

    def view(self, rows: Mapping[str, pa.Table]) -> pa.Table:
        (table,) = rows.values()
        _refuse_taken_names(table.column_names)
        return table

    def shows_all_columns(self, rows: Mapping[str, pa.Table]) -> bool:
        """Return whether the rows hold any column that the function returned.

        They hold none if it failed, or returned nothing, at every point so far.
        """
        given = {*self.base.design.names, POINT_NUMBER_COLUMN, widening.ERROR.name}
        return not given.issuperset(self.view(rows).column_names)

    def concatenate(self, tables: Sequence[pa.Table]) -> pa.Table:
        return widening.concatenate(tables)

    def points_per_task(self, seconds_per_point: float | None) -> int:
        """Return how many points the next task should compute, aiming at a second of work.

        The number is fixed for a vectorized function that takes `rng`, since its results depend on
        the batch size.
        """
        if self.base.calling.grain > 1 or not seconds_per_point:
            return self.base.calling.grain
        return max(1, min(int(_SECONDS_PER_TASK / seconds_per_point), LARGEST_BATCH))

    def estimate_for(self, points: int) -> Estimate:
        grid, scale = self.base.estimate(), points / self.base.design.size
        return replace(grid, rows=points, tasks=points, core_seconds=grid.core_seconds * scale)


def function_of(partition: Partition) -> FunctionPartition | None:
    """Return the sweep of a user's function that a partition is or refines, or else None."""
    sweep = partition.base if isinstance(partition, RefinedFunction) else partition
    return sweep if isinstance(sweep, FunctionPartition) else None


def refined_function(base: FunctionPartition, refine: Any) -> Partition:
    """Add grid refinement to a function's sweep, or return it unchanged if `refine` is None."""
    if refine is None:
        return base
    settings = RefineSettings.read(f"{base.name}.refine", plain_data(refine, 2))
    _refuse_taken_names(base.design.names)
    return RefinedFunction(base, settings.on(base.name, base.design))


def _refuse_taken_names(names: Sequence[str]) -> None:
    for name in names:
        if name.lower() in (WEIGHT.name, DEPTH.name):
            raise InputError(
                f"refine adds the column {name.lower()}, so the function cannot have a parameter "
                "or a result of that name: rename it"
            )
