"""Call a user's function on a range of points, until time is up. This runs in a child process."""

import copy
import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions import child, returned
from gamesweep.pipeline.functions.inputs import FileWatcher
from gamesweep.pipeline.functions.loading import user_traceback
from gamesweep.pipeline.functions.randomness import COPY, RNG, Seeding, SharedGenerators, generator
from gamesweep.pipeline.points import Design
from gamesweep.pipeline.points.arguments import LEFT_OUT, Objects
from gamesweep.pipeline.store import widening

RANDOM_BATCH = 2**12
"""The points per call of a vectorized function that draws random numbers.

It is fixed, so that timing cannot change which random numbers a point gets.
"""
LARGEST_BATCH = 2**16

_CHUNK = 2**12
"""How many points are generated at a time for a function that takes one point per call."""
_WATCHED_CALLS, _QUICK_CALL = 64, 1e-3
"""Seeding takes longer than a quick function. So it stops if the first calls draw nothing, and a
chunk in which something is drawn after all is computed again."""
_MEMORY_CHECK_SECONDS = 0.05


class Evaluated(NamedTuple):
    rows: pa.Table
    points: int
    """How many consecutive points of the requested range were computed."""
    failure: Exception | None = None
    """The error that the function raised at the first unfinished point, if any."""


@dataclass(frozen=True)
class Calling:
    """How to call a user's function."""

    arguments: tuple[str, ...] = ()
    """The names of the swept parameters that are passed to the function."""
    batch: bool = False
    takes_rng: bool = False
    seeding: Seeding = field(default_factory=Seeding)
    grain: int = 1
    """The fixed number of points in a batch, at whose multiples tasks start, or else 1."""
    none_as_nan: bool = False
    """Whether a batch's missing numbers are NaN, as in the table that they came from."""
    records_errors: bool = False
    can_record_errors: bool = True
    """Whether `errors="record"` is available, and so is suggested when the function raises."""
    timeout: float | None = None


@dataclass(frozen=True)
class Request:
    """A range of a design's points to compute, in about `seconds`. At least one is tried."""

    design: Design
    points: range
    seconds: float = math.inf
    objects: Objects = field(default_factory=dict)
    copies: Mapping[int, int] = field(default_factory=dict)
    """For each point that equals earlier rows of its table, by its number: how many there are."""
    stuck: frozenset[int] = frozenset()
    """The points that have run out of time, and fail without being tried again."""
    singly: bool = False
    """Whether batches are of one point, since a larger one has run out of time."""


class Evaluator:
    """Calls a user's function on ranges of points, adapting the batch size to its speed."""

    def __init__(
        self,
        function: Callable[..., Any],
        calling: Calling,
        shared: SharedGenerators | None = None,
        watcher: FileWatcher | None = None,
    ) -> None:
        self.function, self.calling = function, calling
        self.watcher, self._opened = watcher, watcher.new if watcher else []
        self.has_drawn = False
        """Whether the function has drawn from a generator other than `rng`."""
        self._shared = shared or SharedGenerators()
        self._calls, self._call_seconds = 0, 0.0
        self._batch_size = 1
        self._smaller_batch_seconds = math.inf

    def evaluate(self, request: Request) -> Evaluated:
        deadline, span = time.perf_counter() + request.seconds, request.points
        self._request, self._may_stop = request, request.seconds < math.inf
        tables, position, failure = [], span.start, None
        while position < span.stop and not failure:
            size = self._next_size()
            points = request.design.table(position, min(span.stop, position + size))
            began = time.perf_counter()
            if self.calling.batch:
                rows, count, failure = self._call_batch(points, position)
                if failure and (extra := count % self.calling.grain):
                    rows, count = rows[: count - extra], count - extra
            else:
                rows, count, failure = self._call_chunk(points, position, deadline)
            child.report_points(None)
            tables.append(rows)
            position += count
            took = time.perf_counter() - began
            if count == size:
                self._grow_batch(took, request.seconds)
            is_late = began + took * (1 + self.calling.batch) > deadline
            if count < len(points) or is_late or (child.has_leaked() and self._may_stop):
                break
        return Evaluated(widening.concatenate(tables), position - span.start, failure)

    def _next_size(self) -> int:
        if not self.calling.batch:
            return _CHUNK if self._calls >= _WATCHED_CALLS else _WATCHED_CALLS
        if self._request.singly:
            return 1
        return self.calling.grain if self.calling.grain > 1 else self._batch_size

    def _grow_batch(self, took: float, seconds: float) -> None:
        """Quadruple the points per call if the last call was quick, or mostly fixed overhead."""
        if took < seconds / 16 or took < 2 * self._smaller_batch_seconds:
            self._batch_size = min(4 * self._batch_size, LARGEST_BATCH)
            self._smaller_batch_seconds = took

    def _call_chunk(self, points: pa.Table, first: int, deadline: float) -> Evaluated:
        is_quick = self._calls >= _WATCHED_CALLS and self._call_seconds < _QUICK_CALL
        seeds, began = self.has_drawn or not is_quick, time.perf_counter()
        self._shared.mark()
        done = self._collect(self.function, self._arguments(points, first, seeds), points, deadline)
        self._calls += done.points
        self._call_seconds = (time.perf_counter() - began) / max(done.points, 1)
        if not self.has_drawn and self._shared.have_moved():
            self.has_drawn = True
            return done if seeds else self._call_chunk(points, first, deadline)
        return done

    def _collect(
        self, function: Any, calls: Iterator[Any], points: pa.Table, deadline: float
    ) -> Evaluated:
        """Call a function with each of `calls`, which is its keywords or else an error to raise."""
        calling, clock, objects = self.calling, time.perf_counter, self._request.objects
        rows: list[returned.Row] = []
        counts: list[int] = []
        errors: dict[int, str] = {}
        failure: Exception | None = None
        previous = next_check = clock()
        for index, arguments in enumerate(calls):
            opened_before = len(self._opened)
            try:
                if type(arguments) is not dict:
                    raise arguments
                given = {name: arguments.get(name) for name in objects} if objects else None
                # A generator runs the user's code while it is being read.
                new = returned.as_rows(function(**arguments), given)
            except returned.UnusableError as error:
                failure = returned.unusable(error, points, index)
                break
            except (Exception, SystemExit) as error:
                self._note_failure(error, opened_before)
                if not calling.records_errors:
                    failure = _failure(error, points, index, can_record=calling.can_record_errors)
                    break
                errors[len(rows)], new = _summary(error), [{}]
            if child.is_fork:
                child.end_fork(None)
            rows += new
            counts.append(len(new))
            now = clock()
            if 2 * now - previous > deadline:  # Another point as long as this one would not fit.
                break
            if now > next_check:
                next_check = now + _MEMORY_CHECK_SECONDS
                if deadline < math.inf and child.has_leaked():
                    break
            previous = now
        repeated = points.take(np.repeat(np.arange(len(counts)), np.array(counts, int)))
        table = returned.rows_table(self._with_errors(repeated, errors), rows)
        return Evaluated(table, len(counts), failure)

    def _note_failure(self, error: BaseException, opened_before: int) -> None:
        if child.is_fork:
            child.end_fork(error)
        if self.watcher:
            self.watcher.doubt_since(opened_before)

    def _arguments(self, points: pa.Table, first: int, seeds: bool) -> Iterator[Any]:
        calling, request = self.calling, self._request
        keyed = points.to_pylist() if seeds or calling.takes_rng else []
        columns = [self._values(name, points[name]) for name in calling.arguments]
        values = zip(*columns, strict=True) if columns else [()] * len(points)
        is_plain = not (keyed or request.objects or child.is_reporting)
        for number, point in enumerate(values, first):
            arguments = dict(zip(calling.arguments, point, strict=False))
            if not is_plain:
                arguments = {name: each for name, each in arguments.items() if each is not LEFT_OUT}
                if keyed:
                    arguments |= self._prepare_draws(keyed[number - first], number, seeds)
                if number in request.stuck:
                    yield self._timeout()
                    continue
                child.report_points(range(number, number + 1))
            yield arguments
            if seeds and not self.has_drawn:
                self.has_drawn = self._shared.have_moved()

    def _values(self, name: str, column: pa.ChunkedArray) -> list[Any]:
        stored = column.to_pylist() if column.null_count else column.to_numpy().tolist()
        if not (objects := self._request.objects.get(name)):
            return stored
        return [copy.deepcopy(objects[each]) if each in objects else each for each in stored]

    def _prepare_draws(self, point: dict[str, Any], number: int, seeds: bool) -> dict[str, Any]:
        """Seed the shared generators for a point, and return the keyword `rng` if it is taken."""
        key = self.calling.seeding.key(point | {COPY: self._request.copies.get(number, 0)})
        if seeds:
            self._shared.seed(key)
            if not self.has_drawn:
                self._shared.mark()
        return {RNG: generator(key)} if self.calling.takes_rng else {}

    def _timeout(self) -> TimeoutError:
        return TimeoutError(f"The point took over {self.calling.timeout:g} s.")

    def _call_batch(self, points: pa.Table, first: int) -> Evaluated:
        """Call the function on all the points. If it raises, halve them to find the culprit."""
        arguments = {name: self._array(name, points[name]) for name in self.calling.arguments}
        arguments |= self._prepare_draws(points[:1].to_pylist()[0], first, seeds=True)
        child.report_points(range(first, first + len(points)))
        opened_before = len(self._opened)
        try:
            if first in self._request.stuck and len(points) == 1:
                raise self._timeout()
            result = self.function(**arguments)
        except (Exception, SystemExit) as error:
            self._note_failure(error, opened_before)
            raised = error
        else:
            if child.is_fork:
                child.end_fork(None)
            self.has_drawn = self.has_drawn or self._shared.have_moved()
            if isinstance(result, returned.PerPoint):
                each = (r if isinstance(r, Exception) else {"it": r} for r in result.results)
                return self._collect(lambda it: it, each, points, math.inf)
            return Evaluated(returned.batch_table(self._with_errors(points), result), len(points))
        if len(points) == 1:
            if self.calling.records_errors:
                return Evaluated(self._with_errors(points, {0: _summary(raised)}), 1)
            return Evaluated(points[:0], 0, _failure(raised, points, 0))
        half = len(points) // 2
        low = self._call_batch(points[:half], first)
        if low.failure:
            return low
        high = self._call_batch(points[half:], first + half)
        if not (high.failure or self.calling.records_errors):
            # Each half works alone, so the fault is in the batch, as with `if a > 0`.
            where = f"{len(points)} points, though not on each alone. The first is"
            return Evaluated(points[:0], 0, _failure(raised, points, 0, f"on a batch of {where}"))
        rows = widening.concatenate([low.rows, high.rows])
        return Evaluated(rows, low.points + high.points, high.failure)

    def _array(self, name: str, column: pa.ChunkedArray) -> Any:
        """Copy an Arrow column into a NumPy array, which the user's function may modify."""
        if name in self._request.objects or (column.null_count and not self.calling.none_as_nan):
            return np.fromiter(self._values(name, column), object, len(column))
        is_text = column.type == pa.string() and not column.null_count
        return np.array(column.to_numpy(), str if is_text else None)

    def _with_errors(self, points: pa.Table, errors: Mapping[int, str] | None = None) -> pa.Table:
        if not self.calling.records_errors:
            return points
        if not errors:
            return points.append_column(widening.ERROR, [pa.nulls(len(points), pa.string())])
        texts = pa.array(map(errors.get, range(len(points))), pa.string())
        return points.append_column(widening.ERROR, [texts])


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
