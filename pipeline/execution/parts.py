"""Queue the unfinished parts of a run (its units of output), and track the tasks of each."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from gamesweep.pipeline.execution.timed import RangeQueue
from gamesweep.pipeline.execution.worker import Published
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.plan import Estimate, Partition, Task
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.workspace import PartWorkspace

if TYPE_CHECKING:
    from distributed import Client, Future


class Part:
    def __init__(self, partition: Partition, estimate: Estimate, workspace: PartWorkspace) -> None:
        self.partition = partition
        self.estimate = estimate
        self.workspace = workspace
        self.restarts = 0
        self.span = 1
        """The units of progress that this part covers: 1, or for a user's function its points."""
        self.start()

    def __str__(self) -> str:
        return f"{self.partition.name}, part {self.workspace.part}"

    def start(self) -> None:
        """Forget this part's tasks and results, so that it starts from its saved checkpoints."""
        self.waiting: deque[Task] = deque()
        """The tasks that are ready to run, but are not yet submitted to Dask."""
        self.running = 0
        self.published = False
        self.results: dict[str, Future] = {}
        self.previous: dict[str, Future] = {}
        self.counted = 0.0
        """The core seconds that this part has added to the progress so far."""
        self._stages: Iterator[Sequence[Task]] | None = None

    def next_stage(self) -> Sequence[Task] | None:
        if self._stages is None:
            self._stages = iter(self.partition.stages(self.workspace.part, self.workspace))
        self.previous, self.results = self.results, {}
        return next(self._stages, None)

    def arguments(self, task: Task) -> list[Future | None]:
        """Return the futures of the earlier tasks whose results `task` takes as arguments."""
        return [self.previous.get(name) for name in task.needs]

    def record_result(self, task: Task, future: Future) -> float:
        """Note that a task has finished, and return the estimated core seconds of its work."""
        self.published |= future.type is Published
        if future.type in (type(None), Published):
            # Its output is in the folder. If the future were kept and its worker died, Dask would
            # run the task again.
            self.results.pop(task.name).release()
        return task.core_seconds


class TimedPart(Part):
    """One task that calls a user's function on a range of points, and may stop when time is up."""

    def __init__(self, queue: RangeQueue, points: range, packed: Future, lease: Lease) -> None:
        job, part = queue.job(points)
        workspace = PartWorkspace.of(lease, queue.planned, part)
        super().__init__(queue.planned.partition, queue.estimate, workspace)
        self._queue, self._points, self._packed = queue, points, packed
        self._stages = iter([[Task(f"points from {points.start + 1:,}", job.run, 0)]])

    def arguments(self, task: Task) -> list[Future | None]:
        return [self._packed]

    def record_result(self, task: Task, future: Future) -> float:
        outcome = future.result()
        self.published, self.span = True, self._queue.finish(self._points, outcome)
        return self.estimate.core_seconds * (outcome.points / self._queue.function.parts)


class PartQueue:
    """A queue of a run's unfinished parts (units of output), created lazily to save memory."""

    def __init__(
        self,
        planned: Sequence[PlannedPartition],
        retries: Sequence[RangeQueue],
        lease: Lease,
        client: Client,
    ) -> None:
        self._lease = lease
        fresh = [
            RangeQueue(each, each.partition, each.status.gaps())
            for each in planned
            if isinstance(each.partition, FunctionPartition) and not each.status.complete
        ]
        # Share the function as a task's result, so that Dask recreates it if a worker is lost.
        self._ranges = {
            queue: client.submit(bytes, queue.function.code.packed, pure=False)
            for queue in (*retries, *fresh)
        }
        fixed = [each for each in planned if not isinstance(each.partition, FunctionPartition)]
        self._fixed = self._fixed_parts(fixed)
        self._next = next(self._fixed, None)

    def __bool__(self) -> bool:
        """Return whether any work is queued. A task that runs out of time requeues its rest."""
        return bool(self._next) or any(self._ranges)

    def take(self, cores: int, has_room_for: Callable[[Estimate], bool]) -> Part | None:
        """Remove and return the next unit of work, or None if there is none or no room for it."""
        if part := self._next:
            if not has_room_for(part.estimate):
                return None
            self._next = next(self._fixed, None)
            return part
        for queue, packed in self._ranges.items():
            if queue and has_room_for(queue.estimate):
                return TimedPart(queue, queue.take(cores), packed, self._lease)
        return None

    def release(self) -> None:
        """Release the pickled user functions that Dask holds for the tasks."""
        for packed in self._ranges.values():
            packed.release()

    def _fixed_parts(self, planned: Sequence[PlannedPartition]) -> Iterator[Part]:
        for each in planned:
            estimate = each.partition.estimate()
            for part in each.status.parts_left():
                yield Part(each.partition, estimate, PartWorkspace.of(self._lease, each, part))
