"""The sweep of a user's function, into one table whose columns are inferred."""

import math
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.functions.evaluation import Calling, Request
from gamesweep.pipeline.functions.jobs import Job
from gamesweep.pipeline.functions.randomness import REPEAT, SEED
from gamesweep.pipeline.functions.subprocesses import stop_subprocesses
from gamesweep.pipeline.plan import Estimate, Partition, Table
from gamesweep.pipeline.points import Design, grow, read_design, union
from gamesweep.pipeline.points.arguments import Objects
from gamesweep.pipeline.points.retyping import retyped
from gamesweep.pipeline.points.unions import has_table
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.parquet import encode
from gamesweep.solvers.errors import InputError

MOST_POINTS = 2**20
"""The most points in one file, which bounds a task's memory."""
_UNSWEPT = "defaults that became axes"
_LEAST_SECONDS = 1e-8
_POINTS_PER_BYTE = 10
"""Assumed while a function is not measured: so many that only hopeless sweeps are refused."""
_TASK_MEMORY = 200 * 10**6
_MEASURED_PLACES = 5
_MEASURING_SECONDS = 2.0


@dataclass(frozen=True)
class Code:
    """A user's function as a run needs it. A run's saved settings give an empty one."""

    packed: bytes = field(default=b"", repr=False)
    identity: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The checksums that make up the setting `version`, by which a refusal says what changed."""
    facts: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The versions and settings that the results may depend on."""
    is_checked: bool = False
    """Whether stored rows are checked against the function. The user's `version` turns that off."""
    unstable_columns: frozenset[str] = frozenset()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The defaults of the swept parameters, as a table would store them."""
    objects: Objects = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class FunctionPartition(Partition):
    """The sweep of a function of unknown cost, whose files end wherever a task runs out of time.

    Each point counts as a part, and there are no `stages`. A `job` works through a range of points
    for some seconds, and writes those that it finished to a file numbered by the first. The rest of
    the range goes to another job. No row depends on these cuts.
    """

    section: str
    table: Table
    design: Design
    own_settings: Mapping[str, Any]
    """The settings other than the points that affect the results: version, seed and batching."""
    calling: Calling = field(default_factory=Calling)
    code: Code = field(default_factory=Code)
    retries: bool = False
    """Whether the points that the folder has recorded as failures are tried again."""
    calls_function = True

    @classmethod
    def recorded(cls, section: str, table: Table, settings: Mapping[str, Any]) -> Self:
        """Plan a sweep from a run's saved settings, which hold none of the user's code."""
        design = read_design(section, settings)
        own = {key: value for key, value in settings.items() if key not in design.settings}
        return cls(section, table, design, own)

    @property
    def name(self) -> str:
        return self.section

    @property
    def tables(self) -> Sequence[Table]:
        return [replace(self.table, columns=self.design.schema)]

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.design.settings, **self.own_settings}

    @property
    def parts(self) -> int:
        return self.design.size

    @property
    def sequence(self) -> str | None:
        return self.design.sequence

    def merged_with(self, other: Self) -> Self:
        if (self.own_settings, self.calling) != (other.own_settings, other.calling):
            raise InputError(
                f"the sections of {self.name} share one table, so they may differ only in their "
                "points: give them the same function and options, or run them into two folders"
            )
        designs = retyped(self.design, other.design, {}), retyped(other.design, self.design, {})
        objects = {
            name: {**self.code.objects.get(name, {}), **other.code.objects.get(name, {})}
            for name in {*self.code.objects, *other.code.objects}
        }
        return replace(self, design=union(designs), code=replace(self.code, objects=objects))

    def grown_from(self, earlier: Any) -> Self | None:
        if not isinstance(earlier, FunctionPartition):
            return None
        old, own, seeding = earlier.design, dict(earlier.own_settings), self.calling.seeding
        added = [name for name in self.design.names if name not in old.names]
        # A single seed or repeat has no column. It gets one when others join it.
        implied = {SEED: own.pop(SEED, 0)} if seeding.seed is None and SEED in added else {}
        if REPEAT in added and REPEAT not in self.code.defaults:
            implied[REPEAT] = 0
        if implied.keys() & self.calling.arguments:
            return None
        defaults = {name: value for name, value in self.code.defaults.items() if name in added}
        unswept = own.pop(_UNSWEPT, {}) | defaults
        if own != self.own_settings:
            return None
        if self.design.size > old.size or added:
            old = retyped(old, self.design, implied | defaults)
        if not (design := grow(old, self.design)):
            return None
        return replace(
            self,
            design=design,
            own_settings=own | ({_UNSWEPT: unswept} if unswept else {}),
            calling=replace(self.calling, seeding=replace(seeding, unswept=(*unswept.items(),))),
        )

    def estimate(self) -> Estimate:
        size = self.design.size
        seconds = min(size, 10**300) * _LEAST_SECONDS
        return Estimate(size, size, seconds, size // _POINTS_PER_BYTE, _TASK_MEMORY)

    def job(self, points: range, seconds: float = math.inf, publishes: bool = False) -> Job:
        """Return a small job that computes these points, or as many as it can in `seconds`."""
        objects = self.code.objects
        rows = self.design.table(points.start, points.stop) if objects else None
        used = {
            name: {key: known[key] for key in rows[name].unique().to_pylist() if key in known}  # type: ignore[index]
            for name, known in objects.items()
        }
        numbers = np.flatnonzero(self.copies[points.start : points.stop]) + points.start
        copies = dict(zip(numbers.tolist(), self.copies[numbers].tolist(), strict=True))
        design = self.design.cut(points.start, points.stop)
        return Job(
            self.table, self.calling, Request(design, points, seconds, used, copies), publishes
        )

    def on(self, design: Design, copies: np.ndarray | None = None) -> Self:
        """Return the sweep of the same function over other points."""
        other = replace(self, design=design)
        vars(other)["copies"] = np.zeros(0, int) if copies is None else copies
        return other

    @cached_property
    def copies(self) -> np.ndarray:
        """For each point, how many earlier rows of a table equal it. Empty if none is repeated."""
        if has_table(self.design):
            rows = self.design.table(0, self.design.size)
            if len(rows.group_by(rows.column_names).aggregate([])) < len(rows):
                seen: dict[tuple[Any, ...], int] = {}
                counts = np.empty(len(rows), int)
                for at, row in enumerate(zip(*rows.to_pydict().values(), strict=True)):
                    counts[at] = seen[row] = seen.get(row, -1) + 1
                return counts
        return np.zeros(0, int)

    def measure(self) -> tuple[float, float, float]:
        """Time the function on a few points, and estimate the seconds, rows and bytes of one."""
        began, size, measured = time.perf_counter(), self.design.size, []
        places = min(size, _MEASURED_PLACES)
        try:
            # From the middle outwards, since a slow function is timed at one place only.
            for place in sorted(range(places), key=lambda place: abs(2 * place + 1 - places)):
                start = size * (2 * place + 1) // (2 * places)
                measured.append(self._measure(range(start, min(size, start + MOST_POINTS))))
                if time.perf_counter() - began > 2 * _MEASURING_SECONDS:
                    break
        finally:
            stop_subprocesses()
        steady = measured[1:] or measured  # The first call also pays for imports and compiling.
        seconds, rows, disk = map(statistics.fmean, zip(*steady, strict=True))
        return seconds, rows, disk

    def _measure(self, points: range) -> tuple[float, float, float]:
        outcome = self.job(points, _MEASURING_SECONDS / 10).run(None, self.code.packed)
        if outcome.failure or (rows := outcome.rows) is None:
            raise outcome.failure  # type: ignore[misc]
        began, table = time.perf_counter(), widening.as_written(self.table, rows)
        size = encode(table, rows).size - encode(table, rows[:0]).size
        seconds = outcome.seconds + (time.perf_counter() - began) * (outcome.points > 1000)
        return seconds / outcome.points, len(rows) / outcome.points, size / outcome.points

    def points_of(self, rows: pa.Table) -> pa.Table:
        """Return the parameters of stored rows, with the columns and types that they have now."""
        first = self.design.table(0, 1)
        columns = [
            rows[name] if name in rows.column_names else pa.repeat(first[name][0], len(rows))
            for name in first.column_names
        ]
        return pa.table(columns, first.column_names).cast(first.schema)
