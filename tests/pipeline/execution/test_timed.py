"""How the points of a user's function are handed out in ranges."""

import random

import pyarrow as pa
import pytest

from gamesweep.pipeline.execution.timed import MOST_POINTS, RangeQueue
from gamesweep.pipeline.functions.jobs import Outcome
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.receipts import FileReceipt, PartitionStatus
from gamesweep.pipeline.store.record import RecordedPartition
from gamesweep.pipeline.sweeps import GAMES


def queue_of(size, finished=(), function=lambda n: n, **keys):
    (partition,) = GAMES["function"].plan({"call": function, "axes": {"n": range(size)}, **keys})
    receipts = {span.start: {"results": FileReceipt(1, 1, 1, len(span))} for span in finished}
    status = PartitionStatus(RecordedPartition.of(partition), receipts)
    return RangeQueue(
        PlannedPartition(partition, status, partition.tables, "", 0), partition, status.gaps()
    )


def drain(queue, cores, points_finished, chance, seconds_per_point=0.01):
    """Run tasks that end in a random order. Return the range that each has finished."""
    running, done = [], []
    while queue or running:
        while queue and len(running) < 2 * cores:
            running.append(queue.take(cores))
        given = running.pop(chance.randrange(len(running)))
        done.append(given[: points_finished()])
        points = len(done[-1])
        queue.finish(given, Outcome(points, points * seconds_per_point, pa.table({})))
    return done


@pytest.mark.parametrize("seed", range(20))
def test_each_missing_point_is_computed_once_wherever_tasks_stop(seed):
    chance = random.Random(seed)
    size, finished = chance.randrange(60, 3000), [range(5, 9), range(20, 50)]
    queue = queue_of(size, finished)
    done = drain(queue, chance.randrange(1, 9), lambda: chance.choice([1, 7, 500]), chance)
    assert sorted(point for span in done + finished for point in span) == list(range(size))


def test_a_few_slow_points_go_to_as_many_cores():
    queue = queue_of(8)
    assert [len(queue.take(cores=8)) for _ in range(8)] == [1] * 8


def test_a_fast_function_gets_large_files_of_bounded_size():
    done = drain(queue_of(10**8), 4, lambda: 10**8, random.Random(0), seconds_per_point=1e-7)
    assert max(map(len, done)) == MOST_POINTS
    assert len(done) < 1.5 * 10**8 / MOST_POINTS


def test_batches_with_a_generator_start_at_fixed_points():
    queue = queue_of(100_000, function=lambda n, rng: n, batch=True)
    done = drain(queue, 3, lambda: 2 * 4096, random.Random(0))
    assert {span.start % 4096 for span in done} == {0}
