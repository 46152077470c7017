import shutil
from pathlib import Path

import pytest

import gamesweep
from gamesweep.pipeline.sweeps import shootout
from gamesweep.solvers.shootout import counts

RELEASED = Path(__file__).parents[3] / "released" / "format-3" / "finished"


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


def test_a_verdict_refines_a_new_folder_and_is_refused_in_one_that_cannot_store_it(tmp_path, cli):
    section = {"x1": 0.3, "x2": [0.4, 0.6], "x3": 0.99, "bullets": 1, "worth": "share"}
    config = {"shootout": section | {"refine": {"by": "air_best1", "depth": 6}}}
    with pytest.raises(gamesweep.InputError, match=r"needs air_best.*Choose a new"):
        gamesweep.run(config, shutil.copytree(RELEASED, tmp_path / "old"))
    results = gamesweep.run(config, tmp_path / "new", workers=1, progress=False)
    last = results.sql("select max(x2) x2 from shootout where air_best1 = 'depends'")["x2"]
    assert last.to_pylist() == [pytest.approx(149 / 299, abs=0.2 / 64)]
    assert cli("verify", tmp_path / "new").code == 0
