"""Run an adaptive grid refinement as rounds of tasks, and write its results at the end.

Which points a round solves depends on the rounds before it, and each point's weight depends on them
all. So tasks save their rows as checkpoints, and the client reads those to choose the next round.
A run that resumes goes through the same rounds again, and solves only what has no checkpoint.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from math import prod
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Estimate, Partition, Table, Task, Workspace, column
from gamesweep.pipeline.points.columns import numbers
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.refinement import batches
from gamesweep.pipeline.points.refinement.batches import Batch
from gamesweep.pipeline.points.refinement.classes import Classifier
from gamesweep.pipeline.points.refinement.lattice import NUMBER, LatticePoints
from gamesweep.pipeline.points.refinement.settings import MOST_POINTS, Refinement
from gamesweep.solvers.errors import InputError

WEIGHT = column("weight", pa.float64(), "The share of the refined space that the point stands for")
DEPTH = column("depth", pa.int8(), "How many halvings made the point; 0 on the first grid")

_FIRST_STAGES = (1, 16)
"""The most tasks in a refinement's first two waves, kept few to find errors and timings early."""
_BORDERS_ASSUMED = 2
_BYTES_HELD_PER_ROW = 400


def is_refined(table: Table) -> bool:
    """Return whether a table has a refinement's `weight`, and not just a label of that name."""
    return any(each.equals(WEIGHT, check_metadata=True) for each in table.columns)


@dataclass
class _State:
    """The progress of a grid refinement, which the client keeps between rounds of new points."""

    saved: Mapping[str, Mapping[int, int]]
    """The ranges of points that earlier runs solved and saved: `{round: {start: stop}}`."""
    solved: int = 0
    """The number of points solved in the finished rounds of the refinement."""
    done: list[Batch] = field(default_factory=list)
    pace: float | None = None
    """The median seconds per point in the latest group of tasks."""
    limits: Iterator[int] = field(default_factory=lambda: iter(_FIRST_STAGES))
    columns: list[dict[str, pa.Table]] = field(default_factory=list)
    """Empty tables with all result columns seen so far, as a function may omit some later."""


@dataclass(frozen=True)
class RefinedPartition(Partition, ABC):
    base: Any
    """The sweep of the starting grid, before any refinement."""
    refinement: Refinement

    @abstractmethod
    def solve(self, points: Design, workspace: Workspace) -> Mapping[str, pa.Table]:
        """Solve some points on a worker, and return their numbered result rows by table name."""

    @abstractmethod
    def view(self, rows: Mapping[str, pa.Table]) -> pa.Table:
        """Return the table of results on which the refinement's SQL expression is evaluated."""

    @abstractmethod
    def points_per_task(self, seconds_per_point: float | None) -> int:
        """Return how many points each next task solves. The choice does not affect the results."""

    @abstractmethod
    def estimate_for(self, points: int) -> Estimate:
        """Estimate the time, disk and memory to solve this many points without refinement."""

    def shows_all_columns(self, rows: Mapping[str, pa.Table]) -> bool:
        """Return whether these first results have the columns to test the SQL expression on."""
        return True

    def concatenate(self, tables: Sequence[pa.Table]) -> pa.Table:
        return pa.concat_tables(tables)

    @property
    def name(self) -> str:
        return self.base.name

    @property
    def keys(self) -> Mapping[str, str | int]:
        return self.base.keys

    @property
    def version(self) -> int:  # type: ignore[override]
        return self.base.version

    @property
    def tables(self) -> Sequence[Table]:
        return [
            replace(t, columns=pa.schema([*t.columns, WEIGHT, DEPTH])) for t in self.base.tables
        ]

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.base.settings, "refine": self.refinement.setting}

    def warm_up(self) -> None:
        self.base.warm_up()

    def estimate(self) -> Estimate:
        return self._estimate

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        mesh, classifier = self.refinement.new_mesh(), Classifier(self.refinement.by)
        state = _State(batches.saved_ends(workspace.checkpoints.names()))
        points, rounds = mesh.first_points(), []
        while len(points):
            self._refuse_too_many(state.solved + len(points))
            rows = yield from self._round(points, state, workspace)
            classes = classifier.classify(self.view(rows), state.solved, len(points))
            state.solved += len(points)
            rounds.append(points)
            points = mesh.add(points, classes)
        points = np.concatenate(rounds)
        weights, depths = mesh.weights(points, self.refinement.widths()), mesh.depths(points)
        yield [Task("the weights", partial(self._publish, state.done, weights, depths), 0.0)]

    def _round(
        self, points: np.ndarray, state: _State, workspace: Workspace
    ) -> Generator[Sequence[Task], None, dict[str, pa.Table]]:
        """Yield groups of tasks that solve one refinement pass's points, and return their rows."""
        name, start = batches.round_name(points, state.solved), 0
        saved, pieces = state.saved.get(name, {}), []
        while start < len(points):
            left = batches.cover(name, start, len(points), self.points_per_task(state.pace), saved)
            stage = list(islice(left, next(state.limits, None)))
            yield [self._task(each, points, state.solved, each.start in saved) for each in stage]
            batches.wait_for(workspace.checkpoints, [b for b in stage if b.start not in saved])
            rows, state.pace = self._load(stage, workspace)
            if not state.done and self.shows_all_columns(rows):
                # A mistake in the expression should not have to wait for the whole first grid.
                Classifier(self.refinement.by).classify(self.view(rows), 0, stage[-1].stop)
            state.done += stage
            pieces.append(rows)
            start = stage[-1].stop
        pieces = [*state.columns, *pieces]
        rows = {table: self.concatenate([each[table] for each in pieces]) for table in pieces[0]}
        state.columns = [{table: each.schema.empty_table() for table, each in rows.items()}]
        return rows

    def _task(self, batch: Batch, points: np.ndarray, solved: int, is_saved: bool) -> Task:
        first = solved + batch.start
        design = LatticePoints(self.refinement, points[batch.start : batch.stop], first)
        run = None if is_saved else partial(self._solve_and_save, batch, design)
        seconds = self._estimate.core_seconds * batch.size / self.expected_points
        return Task(f"points {first + 1:,} to {first + batch.size:,}", run, seconds)

    def _solve_and_save(self, batch: Batch, points: Design, workspace: Workspace) -> None:
        began, rows = time.perf_counter(), self.solve(points, workspace)
        tables = [rows[table.name] for table in self.base.tables]
        batches.save_rows(workspace.checkpoints, batch, tables, time.perf_counter() - began)

    def _load(
        self, done: Sequence[Batch], workspace: Workspace
    ) -> tuple[dict[str, pa.Table], float]:
        """Load saved batches of results. Return the rows by table, and median seconds per point."""
        loaded = [batches.load_rows(workspace.checkpoints, batch) for batch in done]
        rows = {
            table.name: self.concatenate([tables[at] for tables, _ in loaded])
            for at, table in enumerate(self.base.tables)
        }
        paces = [seconds / batch.size for batch, (_, seconds) in zip(done, loaded, strict=True)]
        return rows, median(paces)

    def _publish(
        self, done: Sequence[Batch], weights: np.ndarray, depths: np.ndarray, workspace: Workspace
    ) -> None:
        rows, _ = self._load(done, workspace)
        for name, table in rows.items():
            point = table[NUMBER.name].to_numpy()
            table = table.drop_columns(NUMBER.name).append_column(WEIGHT, numbers(weights[point]))
            rows[name] = table.append_column(DEPTH, numbers(depths[point]))
        workspace.publish(rows)

    def _refuse_too_many(self, points: int) -> None:
        if points > MOST_POINTS:
            raise InputError(
                f"{self.name}: refining by {self.refinement.by} takes over {MOST_POINTS:,} points, "
                "since its borders are long or noisy. Lower the depth, and run with --overwrite."
            )

    @cached_property
    def _estimate(self) -> Estimate:
        whole = self.estimate_for(self.expected_points)
        held = whole.rows * _BYTES_HELD_PER_ROW
        tasks = whole.tasks + self.refinement.depth + len(_FIRST_STAGES)
        return replace(
            whole, tasks=tasks, held_memory=held, checkpoint_disk=held // 4, is_guess=True
        )

    @property
    def expected_points(self) -> int:
        """An estimate of how many points the refined grid will have.

        It assumes a few flat boundaries between outcomes, since the real ones are not yet known.
        """
        on_borders = _BORDERS_ASSUMED * self.refinement.points_on_a_border
        return min(self.refinement.grid.size + on_borders, prod(self.refinement.shape))
