from gamesweep.pipeline.sweeps import shootout
from gamesweep.solvers.shootout import counts


def test_an_older_file_s_row_that_rounding_chose_fails_with_the_reason(monkeypatch):
    (partition,) = shootout.plan({"x1": 0.9, "x2": 0.3, "x3": 0.1, "x4": 0.3, "bullets": 300})
    monkeypatch.setattr(counts, "MOST_FRACTION_STEPS_TO_VERIFY", 0)
    with monkeypatch.context() as older:
        older.setattr(counts, "MOST_INTEGER_STEPS_TO_SETTLE", 0)
        rows = partition.rows(partition.block(0))
    rows["shootout_points"] = rows["shootout_points"].drop_columns("settled")
    found = [check.failure for check in partition.check(0, rows) if check.failure]
    assert found
    assert all("let rounding decide near ties" in failure for failure in found)


def test_a_file_without_verdicts_passes_with_the_several_of_its_release():
    (partition,) = shootout.plan({"x1": 0.3, "x2": 0.4, "x3": 1, "bullets": 1, "worth": "share"})
    rows = partition.rows(partition.block(0))
    points = rows["shootout_points"]
    at = points.column_names.index("several")
    rows["shootout_points"] = points.set_column(at, "several", [[False]])
    assert any(check.failure for check in partition.check(0, rows))
    rows["shootout_seats"] = rows["shootout_seats"].drop_columns("air_best")
    assert not any(check.failure for check in partition.check(0, rows))
