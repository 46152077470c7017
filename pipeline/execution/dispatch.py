"""Submit tasks to Dask, keeping only a limited number of them (the *window*) in flight.

Several parts are active at once, each at a stage of its own. With two cores, say:

    cards=9, stage 5    4 tasks done, 3 in the window     <- the oldest part goes first
    cards=8, stage 2    2 in the window                   <- fills the cores between its stages
    cards=7             not begun until the window runs low

The loop sleeps on a queue that Dask's callbacks fill, so each stage starts without delay.
"""

from __future__ import annotations

import contextlib
import errno
import itertools
import json
import logging
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Hashable
from typing import NamedTuple

import cloudpickle
from distributed import Client, Future, KilledWorker

from gamesweep.pipeline.errors import (
    RESUME,
    CheckpointError,
    ForeignCheckpointError,
    ResultError,
    RunError,
)
from gamesweep.pipeline.execution.monitor import Monitor
from gamesweep.pipeline.execution.parts import Part, PartQueue
from gamesweep.pipeline.execution.progress import Meter
from gamesweep.pipeline.execution.worker import Call, perform
from gamesweep.pipeline.plan import Estimate, Task
from gamesweep.pipeline.store.attachments import as_json
from gamesweep.pipeline.store.folder import wait_for_file
from gamesweep.pipeline.store.workspace import PartWorkspace

RETRIES = 2
RESTARTS = 3
"""How often a computation may restart because one of its checkpoints is missing or damaged."""
SMALL_LAYERS = 256 * 10**6
"""The bytes of intermediate results allowed for all parts running at once, except the largest."""
_LOG = logging.getLogger(__name__)
_CHECKPOINT_FAULTS = (CheckpointError, ForeignCheckpointError)
_TICK = 0.25
_CHECK = 1.0
_STORE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)


class _Submitted(NamedTuple):
    part: Part
    task: Task


class Dispatcher:
    def __init__(self, client: Client, monitor: Monitor, meter: Meter, tick: Callable[[], None]):
        self._client = client
        self._monitor = monitor
        self._meter = meter
        self._tick = tick
        self._active: dict[Part, int] = {}
        """The parts (units of output) being computed, oldest first, each with its Dask priority."""
        self._window: dict[Hashable, _Submitted] = {}
        self._ended: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._priorities = itertools.count(step=-1)
        self._unseen: list[PartWorkspace] = []
        """Finished parts whose receipt (the file a worker writes last) is not yet visible here."""

    def run(self, parts: PartQueue) -> None:
        checked = ticked = -_CHECK
        try:
            while parts or self._active:
                if time.monotonic() - checked >= _CHECK:
                    self._monitor.check()
                    self._meter.cores = self._monitor.cores
                    checked = time.monotonic()
                if time.monotonic() - ticked >= _TICK:
                    self._tick()
                    ticked = time.monotonic()
                self._submit()
                if upcoming := parts.take(self._monitor.cores, self._has_room_for):
                    self._active[upcoming] = next(self._priorities)
                    self._advance(upcoming)
                else:
                    self._collect()
        except Exception:
            self._monitor.check()  # A lost scheduler or unusable worker is the likelier cause.
            raise
        finally:
            for part in self._active:
                self._withdraw(part)
            parts.release()
        for workspace in self._unseen:
            if not wait_for_file(workspace.folder, workspace.receipt):
                raise RunError(
                    f"A worker wrote {workspace.receipt}, but this machine cannot see the file."
                )

    def _has_room_for(self, estimate: Estimate) -> bool:
        if len(self._window) >= 2 * self._monitor.cores:
            return False
        estimates = [*(part.estimate for part in self._active), estimate]
        held = [each.held_memory + each.checkpoint_disk for each in estimates]
        return sum(held) - max(held) <= SMALL_LAYERS

    def _advance(self, part: Part) -> None:
        """Queue a computation's next group of tasks, or finish the computation if none is left."""
        while not part.waiting:
            try:
                stage = part.next_stage()
            except _CHECKPOINT_FAULTS as error:
                self._restart(part, error)
                continue
            if stage is None:
                return self._finish(part)
            for task in stage:
                if task.run is None:
                    part.counted += task.core_seconds
                    self._meter.skip(task.core_seconds)
                else:
                    part.waiting.append(task)

    def _finish(self, part: Part) -> None:
        if not part.published:
            raise RunError(f"{part} has ended without publishing its files.")
        if not part.workspace.folder.exists(part.workspace.receipt):
            self._unseen.append(part.workspace)
        _LOG.info("Published %s", part)
        # The publishing task must not remove the checkpoints, because Dask may run it again.
        part.workspace.clear(published=True)
        self._meter.finish_part(part.partition.name, part.counted, part.span)
        self._withdraw(part)
        del self._active[part]

    def _submit(self) -> None:
        for part, priority in self._active.items():
            room = 8 * self._monitor.cores + 16 - len(self._window)
            tasks = [part.waiting.popleft() for _ in range(min(room, len(part.waiting)))]
            if not tasks:
                continue
            self._meter.begin()
            # The dashboard groups tasks by the part of their key before the digits.
            group = f"{part.partition.tables[0].name}-{uuid.uuid4().hex}"
            futures = self._client.map(
                perform,
                [
                    Call(self._monitor.requirements, cloudpickle.dumps((t.run, part.workspace)))
                    for t in tasks
                ],
                list(map(part.arguments, tasks)),
                key=[f"{group}-{index}" for index in range(len(tasks))],
                priority=priority,
                retries=RETRIES,
            )
            part.running += len(tasks)
            for task, future in zip(tasks, futures, strict=True):
                part.results[task.name] = future
                self._window[future.key] = _Submitted(part, task)
                future.add_done_callback(self._ended.put)

    def _collect(self) -> None:
        """Wait briefly for a task to end, then process every task that has ended."""
        with contextlib.suppress(queue.Empty):
            future = self._ended.get(
                timeout=_TICK if self._active or not self._monitor.cores else 0
            )
            while True:
                if future.key in self._window:
                    self._record_result(future)
                future = self._ended.get_nowait()

    def _record_result(self, future: Future) -> None:
        part, task = self._window[future.key]
        # A result that was lost with its worker is computed again when it is needed.
        if future.status in ("error", "cancelled"):
            return self._recover(part, task, future)
        del self._window[future.key]
        _LOG.debug("Finished %r of %s", task.name, part)
        core_seconds = part.record_result(task, future)
        part.running -= 1
        part.counted += core_seconds
        self._meter.add(core_seconds)
        if not part.running and not part.waiting:
            self._advance(part)

    def _recover(self, part: Part, task: Task, future: Future) -> None:
        if future.status == "cancelled":
            raise RunError(f"The scheduler was lost, or cancelled the run's tasks.\n{RESUME}")
        error = future.exception()
        if not isinstance(error, _CHECKPOINT_FAULTS):
            raise RunError(f"{_explain(part, task, error)}\n{RESUME}") from error
        self._restart(part, error)
        self._advance(part)

    def _restart(self, part: Part, error: RunError) -> None:
        if part.restarts == RESTARTS:
            raise RunError(f"{part} cannot go on. {error}\n{RESUME}") from error
        part.restarts += 1
        _LOG.info("%s goes back to its checkpoints. %s", part, error)
        if isinstance(error, ForeignCheckpointError):
            message = f"The checkpoints of {part} are discarded and computed again: {error}"
            warnings.warn(message, stacklevel=1)
            part.workspace.clear(published=False)
        self._meter.skip(-part.counted)
        self._withdraw(part)
        part.start()

    def _withdraw(self, part: Part) -> None:
        """Release one computation's futures, so that Dask drops its tasks and results."""
        for future in (*part.results.values(), *part.previous.values()):
            self._window.pop(future.key, None)
            future.release()


def _explain(part: Part, task: Task, error: BaseException | None) -> str:
    if isinstance(error, OSError) and error.errno in _STORE_FAULTS:
        return f"Cannot write to {part.workspace.folder}: {error.strerror}."
    if isinstance(error, ResultError):
        return str(error)
    if isinstance(error, KilledWorker):
        cause = "each worker that ran it died, most often for lack of memory"
    else:
        cause = f"{type(error).__name__}: {error}"
    settings = json.dumps(as_json(part.partition.settings))
    return (
        f"The task {task.name!r} of {part} keeps failing.\n"
        f"  settings: {settings[:400]}{'...' if settings[400:] else ''}\n"
        f"  cause: {cause}"
    )
