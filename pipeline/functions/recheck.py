"""Compute a few stored points again, to see whether a function still returns what it did.

A result that also differs between two calls now, such as a running time, cannot be compared and
is left out.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.functions.jobs import Job, Outcome
from gamesweep.pipeline.store import widening
from gamesweep.solvers.numbers import quoted

_SECONDS = 0.5
"""No further point is begun after this long, so a slow function repeats only one."""
_MOST_CALLS = 30
"""How often a point is computed to tell noise from a change, if the function is quick enough."""
_CLOSE, _CLOSE_IN_32_BITS = 1e-9, 1e-4
"""The relative difference that rounding may cause on another processor, or in another batch."""

Columns = dict[str, list[Any]]


class Stored(NamedTuple):
    job: Job
    """The job that computes a point, or one batch of points, again."""
    results: Columns


class Finding(NamedTuple):
    difference: str | None
    """How a result differs from the stored one, or None if none does."""
    is_blind: bool = False
    """Whether no result at all could be compared."""


@dataclass(frozen=True)
class Recheck:
    stored: Sequence[Stored]
    ignored: frozenset[str]
    """The columns that may differ without making the old rows wrong."""
    is_unseeded: bool
    """Whether the stored rows' draws from `random` and `numpy.random` cannot be repeated."""

    def run(self, workspace: Any, packed: bytes) -> Finding:
        ignored, seconds = set(self.ignored), 0.0
        for job, stored in self.stored:
            began, outcome = time.perf_counter(), job.run(workspace, packed)
            if self.is_unseeded and outcome.has_drawn:
                return Finding(None)
            now, calls = _results(outcome), 1
            if _cannot_be_repeated(job, outcome, now):
                return Finding(None, is_blind=True)
            took = outcome.seconds or time.perf_counter() - began
            most = max(3, min(_MOST_CALLS, int(4 * _SECONDS / took)))
            while (differing := _differing(stored, now) - ignored) and calls < most:
                # A counter changes within a process, and a process id only between processes.
                fresh = calls == 2
                again = _results(replace(job, changes_clock=fresh).run(None, packed, fresh))
                if not (fresh and widening.ERROR.name in again):  # The clock may have broken it.
                    ignored |= _differing(now, again)
                calls += 1
            if differing:
                return Finding(_describe(job, min(differing), stored, now))
            if (seconds := seconds + took) > _SECONDS:
                break
        return Finding(
            None, is_blind=bool(self.stored) and ignored >= self.stored[0].results.keys()
        )


def results_in(rows: pa.Table) -> Columns:
    """Return the columns of these rows that the function returned, and `error` if it raised."""
    names = [f.name for f in rows.schema if widening.is_returned(f) or widening.is_error(f)]
    return {name: rows[name].to_pylist() for name in names if rows[name].null_count < len(rows)}


def _cannot_be_repeated(job: Job, outcome: Outcome, now: Columns) -> bool:
    """Tell whether a point drew in a batch of unknown size, or meets what its first call wrote."""
    if job.calling.batch and job.calling.grain == 1 and outcome.has_drawn:
        return True
    return FileExistsError.__name__ in str(now.get(widening.ERROR.name))


def _results(outcome: Outcome) -> Columns:
    if outcome.failure or outcome.rows is None:
        return {widening.ERROR.name: [str(outcome.failure)]}
    return results_in(outcome.rows)


def _differing(first: Columns, second: Columns) -> set[str]:
    return {name for name in {*first, *second} if not _same(first.get(name), second.get(name))}


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, float) and isinstance(second, float):
        close = _CLOSE_IN_32_BITS if _is_float32(first) and _is_float32(second) else _CLOSE
        return math.isclose(first, second, rel_tol=close) or (first != first and second != second)
    return bool(first == second)


def _is_float32(value: float) -> bool:
    """Tell whether a number seems to have been computed in 32 bits. A whole one may be a count."""
    return abs(value) < 2**23 and not value.is_integer() and float(np.float32(value)) == value


def _describe(job: Job, name: str, stored: Columns, now: Columns) -> str:
    points = job.request.design.table(0, len(job.request.points))
    if failure := now.get(widening.ERROR.name):
        return f"At {widening.describe_point(points, 0)} it now fails: {failure[0]}"
    was, new = stored.get(name, [None]), now.get(name, [None])
    pairs = enumerate(zip(was, new, strict=False))
    row = next((at for at, pair in pairs if not _same(*pair)), None)
    where = widening.describe_point(points, min(row or 0, len(points) - 1))
    if row is None:
        return f"At {where} it gave {len(was):,} rows, and now gives {len(new):,}."
    return f"At {where}, {name} was {quoted(was[row])} and is now {quoted(new[row])}."
