import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep.pipeline.sweeps.shootout.view import view_of_part

RELEASED = Path(__file__).parents[3] / "released" / "format-2" / "finished"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    section = {"players": [3, 4], "accuracy": [0.25, 0.75], "x1": 0.1, "bullets": ["unlimited", 2]}
    out = tmp_path_factory.mktemp("view") / "out"
    return gamesweep.run({"shootout": section}, out, workers=1, progress=False)


def test_each_seat_of_each_row_agrees_with_the_exact_solver(results):
    rows = results.sql("from shootout").to_pylist()
    assert len(rows) == results.row_counts["shootout_points"] == 24
    assert "x5" not in rows[0]
    for row in rows:
        seats = range(1, row["players"] + 1)
        exact = gamesweep.shootout.solve([row[f"x{n}"] for n in seats], bullets=row["bullets"])
        assert [row[f"win{n}"] for n in seats] == pytest.approx(list(map(float, exact.wins)))
        assert [row[f"fire{n}"] for n in seats] == [opening.fire for opening in exact.openings]
        assert (row["win4"] is None) == (row["players"] == 3)


def test_a_parts_rows_give_the_same_view_as_the_folder(results):
    entry = next(each for each in results.record.partitions.values() if each.keys["players"] == 4)
    rows = {
        name: pq.read_table(f"{results.out}/{file}", partitioning=None)
        for name, file in entry.files(0).items()
    }
    where = f"players = 4 and bullets = '{entry.keys['bullets']}'"
    whole = results.sql(f"from shootout where {where} order by point")
    assert view_of_part(rows, entry.keys).to_pylist() == whole.to_pylist()


def test_a_label_does_not_hide_a_result_of_the_same_name(results):
    entry = next(iter(results.record.partitions.values()))
    rows = {
        name: pq.read_table(f"{results.out}/{file}", partitioning=None)
        for name, file in entry.files(0).items()
    }
    rows = {
        name: table.append_column("Win1", [["mine"] * len(table)]) for name, table in rows.items()
    }
    first = view_of_part(rows, entry.keys).to_pylist()[0]
    assert first["label_Win1"] == "mine"
    assert first["win1"] == rows["shootout_seats"]["win"][0].as_py()


def test_released_folders_have_the_view_also_when_read_as_one(tmp_path, cli):
    folders = [shutil.copytree(RELEASED, tmp_path / name) for name in ("a", "b[1]")]
    answer = gamesweep.open_results(folders).sql("select run, who, win1 from shootout order by run")
    assert answer.to_pylist() == [
        {"run": run, "who": "the puzzle", "win1": pytest.approx(25 / 63)} for run in ("a", "b[1]")
    ]
    assert "shootout (a view)" in cli("query", folders[0]).out
