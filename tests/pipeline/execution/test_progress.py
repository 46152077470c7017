import pytest

from gamesweep.pipeline.execution import progress
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.receipts import FileReceipt, PartitionStatus
from gamesweep.pipeline.store.record import RecordedPartition
from tests.support.toy import Toy


def test_earlier_work_counts_as_done_but_not_towards_the_pace(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(progress.time, "perf_counter", lambda: now[0])
    toy = Toy(1, parts=4, layers=24, width=1)  # one core second in all
    status = PartitionStatus(RecordedPartition.of(toy), finished={0: {"toy": FileReceipt(5, 9, 0)}})
    meter = progress.Meter([PlannedPartition(toy, status, toy.tables, "", 0)])
    meter.cores = 2
    meter.skip(0.15)
    assert (meter.share, meter.seconds_left) == (pytest.approx(0.4), None)
    meter.begin()
    now[0] += 10
    meter.add(0.1)
    assert (meter.share, meter.seconds_left) == pytest.approx((0.5, 50))
    for counted in (0.25, 0, 0):
        meter.finish_part(toy.name, counted)
    assert meter.share == pytest.approx(1)
