"""Call a user's function on a range of points, until time is up. This runs in a child process."""

import hashlib
import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions import returned, subprocesses
from gamesweep.pipeline.functions.loading import user_traceback
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN
from gamesweep.pipeline.points import Design
from gamesweep.pipeline.store import widening

RNG, SEED, REPEAT = "rng", "seed", "repeat"
RANDOM_BATCH = 2**12
"""The points per call of a vectorized function that takes `rng`.

It is fixed, so that timing cannot change which random numbers a point gets.
"""
LARGEST_BATCH = 2**16

_CHUNK = 2**12
"""How many points are generated at a time for a function that takes one point per call."""


class Evaluated(NamedTuple):
    rows: pa.Table
    points: int
    """How many consecutive points of the requested range were computed."""
    failure: Exception | None = None
    """The error that the function raised at the first unfinished point, if any."""


@dataclass(frozen=True)
class Calling:
    """How to call a user's function: its arguments, batching, random seed and error handling."""

    arguments: tuple[str, ...] = ()
    """The names of the swept parameters that are passed to the function."""
    batch: bool = False
    takes_rng: bool = False
    seed: int | None = 0
    """The random seed of the sweep, or None if each point has its own in the column `seed`."""
    records_errors: bool = False
    can_record_errors: bool = True
    """Whether `errors="record"` is available, and so is suggested when the function raises."""

    @property
    def grain(self) -> int:
        return RANDOM_BATCH if self.batch and self.takes_rng else 1

    def rng(self, point: Mapping[str, Any]) -> np.random.Generator:
        """Return a generator that depends only on the seed and on the point's values."""
        values = {name: _as_whole(value) for name, value in point.items()}
        values.pop(POINT_NUMBER_COLUMN, None)
        seed = values.pop(SEED) if self.seed is None else self.seed
        if values.get(REPEAT) == 0:  # The first repeat has the rows of a sweep without repeats.
            del values[REPEAT]
        text = repr((seed, sorted(values.items()))).encode()
        return np.random.default_rng(np.frombuffer(hashlib.sha256(text).digest(), "<u4"))


@dataclass
class Evaluator:
    """Calls a user's function on ranges of points, adapting the batch size to its speed."""

    function: Callable[..., Any]
    calling: Calling
    _batch_size: int = field(init=False)
    _smaller_batch_seconds: float = math.inf

    def __post_init__(self) -> None:
        self._batch_size = getattr(self.function, "first_batch", 1)

    def evaluate(self, design: Design, start: int, stop: int, seconds: float) -> Evaluated:
        """Call the function on points from `start` until `stop` or until `seconds` have passed.

        At least one point is always tried.
        """
        deadline = time.perf_counter() + seconds
        tables, position, failure = [], start, None
        while position < stop and not failure:
            size = self._next_size()
            points = design.table(position, min(stop, position + size))
            began = time.perf_counter()
            if self.calling.batch:
                rows, count, failure = self._call_batch(points)
                if failure and count % self.calling.grain:
                    count -= count % self.calling.grain
                    rows = rows[:count]
            else:
                rows, count, failure = self._call_each(points, deadline)
            tables.append(rows)
            position += count
            took = time.perf_counter() - began
            if count == size:
                self._grow_batch(took, seconds)
            if count < len(points) or began + took * (1 + self.calling.batch) > deadline:
                break
        return Evaluated(widening.concatenate(tables), position - start, failure)

    def _next_size(self) -> int:
        if not self.calling.batch:
            return _CHUNK
        return RANDOM_BATCH if self.calling.takes_rng else self._batch_size

    def _grow_batch(self, took: float, seconds: float) -> None:
        """Quadruple the points per call if the last call was quick, or mostly fixed overhead."""
        if took < seconds / 16 or took < 2 * self._smaller_batch_seconds:
            self._batch_size = min(4 * self._batch_size, LARGEST_BATCH)
            self._smaller_batch_seconds = took

    def _call_each(self, points: pa.Table, deadline: float, function: Any = None) -> Evaluated:
        function, calling, clock = function or self.function, self.calling, time.perf_counter
        rows: list[returned.Row] = []
        counts: list[int] = []
        errors: dict[int, str] = {}
        failure: Exception | None = None
        previous = clock()
        for index, arguments in enumerate(self._arguments(points)):
            try:
                # A generator runs the user's code while it is being read.
                new = returned.as_rows(function(**arguments))
            except returned.UnusableError as error:
                failure = returned.unusable(error, points, index)
                break
            except (Exception, SystemExit) as error:
                if not calling.records_errors:
                    failure = _failure(error, points, index, can_record=calling.can_record_errors)
                    break
                errors[len(rows)], new = _summary(error), [{}]
            rows += new
            counts.append(len(new))
            now = clock()
            if 2 * now - previous > deadline:  # Another point as long as this one would not fit.
                break
            previous = now
        repeated = points.take(np.repeat(np.arange(len(counts)), np.array(counts, int)))
        table = returned.rows_table(self._with_errors(repeated, errors), rows)
        return Evaluated(table, len(counts), failure)

    def _arguments(self, points: pa.Table) -> Iterator[dict[str, Any]]:
        calling = self.calling
        everything = points.to_pylist() if calling.takes_rng else []
        columns = [_listed(points[name]) for name in calling.arguments]
        values = zip(*columns, strict=True) if columns else [()] * len(points)
        for index, point in enumerate(values):
            arguments = dict(zip(calling.arguments, point, strict=False))
            if everything:
                arguments[RNG] = calling.rng(everything[index])
            if subprocesses.report_step:
                subprocesses.report_step(f"at {widening.describe_point(points, index)}")
            yield arguments

    def _call_batch(self, points: pa.Table) -> Evaluated:
        """Call the function on all the points. If it raises, halve them to find the culprit."""
        arguments: dict[str, Any] = {n: _as_numpy(points[n]) for n in self.calling.arguments}
        if self.calling.takes_rng:
            arguments[RNG] = self.calling.rng(points[:1].to_pylist()[0])
        if subprocesses.report_step:
            subprocesses.report_step(f"in the batch from {widening.describe_point(points, 0)}")
        try:
            result = self.function(**arguments)
        except (Exception, SystemExit) as error:
            raised = error
        else:
            if isinstance(result, returned.PerPoint):
                return self._call_each(points, math.inf, _replaying(result))
            return Evaluated(returned.batch_table(self._with_errors(points), result), len(points))
        if len(points) == 1:
            if self.calling.records_errors:
                return Evaluated(self._with_errors(points, {0: _summary(raised)}), 1)
            return Evaluated(points[:0], 0, _failure(raised, points, 0))
        first = self._call_batch(points[: len(points) // 2])
        if first.failure:
            return first
        second = self._call_batch(points[len(points) // 2 :])
        if not (second.failure or self.calling.records_errors):
            # Each half works alone, so the fault is in the batch, as with `if a > 0`.
            where = f"{len(points)} points, though not on each alone. The first is"
            return Evaluated(points[:0], 0, _failure(raised, points, 0, f"on a batch of {where}"))
        rows = widening.concatenate([first.rows, second.rows])
        return Evaluated(rows, first.points + second.points, second.failure)

    def _with_errors(self, points: pa.Table, errors: Mapping[int, str] | None = None) -> pa.Table:
        if not self.calling.records_errors:
            return points
        if not errors:
            return points.append_column(widening.ERROR, [pa.nulls(len(points), pa.string())])
        texts = pa.array(map(errors.get, range(len(points))), pa.string())
        return points.append_column(widening.ERROR, [texts])


def _replaying(batch: returned.PerPoint) -> Callable[..., Any]:
    """Return a function that returns, or raises, each of a batch's results in turn."""
    results = iter(batch.results)

    def replay(**point: Any) -> Any:
        if isinstance(result := next(results), Exception):
            raise result
        return result

    return replay


def _failure(
    error: BaseException, points: pa.Table, row: int, where: str = "at", can_record: bool = True
) -> RunError:
    hint = ' To go on past such points, give errors="record".' * can_record
    return RunError(
        f"The function failed {where} {widening.describe_point(points, row)}:\n\n"
        f"{user_traceback(error)}\n\n"
        f"What was finished is kept.{hint}"
    )


def _summary(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(error)).strip()
    return text.encode(errors="backslashreplace").decode()


def _as_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _listed(column: pa.ChunkedArray) -> list[Any]:
    return column.to_pylist() if column.null_count else column.to_numpy().tolist()


def _as_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """Copy an Arrow column into a NumPy array, which the user's function may modify."""
    if column.null_count:
        return np.array(column.to_pylist(), object)
    is_text = column.type == pa.string() and not column.null_count
    return np.array(column.to_numpy(), str if is_text else None)
