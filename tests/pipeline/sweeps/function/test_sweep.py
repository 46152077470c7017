"""`gamesweep.sweep` and `[function]`, from the call to the folder."""

import importlib.metadata
import random
import signal
import subprocess
import sys
import time

import duckdb
import nbclient
import nbformat
import psutil
import pyarrow.parquet as pq
import pytest
from distributed import Client

import gamesweep
from gamesweep.pipeline.execution import timed, unifying
from tests.support.readers import assert_five_readers_agree
from tests.support.runs import stamps

MODEL = """
from pathlib import Path
HERE = Path(__file__).parent
(HERE / "imported").touch()
RATE = 1

def duel(a, B):
    return {"win": RATE * a / (a + B - a * B), "shots": [a, B]}
"""
CONFIG = """
[function]
call = "model.py:duel"
[function.axes]
a = [0.2, 0.5]
B = { from = 0.25, to = 1, step = 0.25 }
"""


def sweep(function, axes, out, **options):
    place = {} if "client" in options else {"workers": 1}
    return gamesweep.sweep(function, axes, out, progress=False, **place | options)


def logged(log, function):
    """The function, which also writes each of its points into a file."""

    def call(n):
        with open(log, "a") as file:
            print(n, file=file)
        return function(n)

    return call


def calls(log):
    return sorted(map(int, log.read_text().split()))


def test_a_config_is_swept_and_its_folder_works_without_the_code(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "model.py").write_text(MODEL)
    (config := tmp_path / "duel.toml").write_text(CONFIG)
    out = tmp_path / "out"
    assert "rows:        8\n" in cli("run", config, "--out", out, "--dry-run").out
    assert not out.exists()
    assert cli("run", config, "--out", out, "--workers", 1).code == 0
    before = stamps(out)
    (tmp_path / "model.py").write_text(f"# A comment.\n{MODEL}")
    assert "Nothing was left" in cli("run", config, "--out", out).out
    (tmp_path / "model.py").write_text(MODEL.replace("RATE = 1", "RATE = 2"))
    refused = cli("run", config, "--out", out)
    assert (refused.code, stamps(out)) == (2, before)
    assert "What has changed: RATE.\n" in refused.err

    (tmp_path / "imported").unlink()
    results = gamesweep.open_results(out)
    grid = results.to_xarray("select a, B, win from results", ["a", "B"])
    assert grid.win.sel(a=0.5, B=0.5) == pytest.approx(2 / 3)
    assert "complete" in cli("status", out).out
    assert "shots" in cli("query", out).out
    plot = ["--x", "a", "--y", "B", "--color", "win", "--to", tmp_path / "map.png"]
    assert cli("plot", out, *plot).code == 0
    verified = cli("verify", out)
    assert (verified.code, "files were checked and not the rows" in verified.out) == (0, True)
    assert cli("run", out).code == 2
    assert cli("report", out).out == f"{out / 'report/index.html'}\n"
    assert not (tmp_path / "imported").exists()


def test_growing_and_repairing_compute_only_what_is_missing(tmp_path, cli):
    function, out = logged(log := tmp_path / "log", lambda n: n * n), tmp_path / "out"
    sweep(function, {"n": [1, 3]}, out, version=1)
    before = stamps(out)
    results = sweep(function, {"n": range(6)}, out, version=1)
    assert stamps(out).items() > before.items()
    assert calls(log) == list(range(6))
    (out / "results/part-00000.parquet").write_bytes(b"damaged")
    assert cli("verify", out).code == 1
    results = sweep(function, {"n": range(6)}, out, version=1)
    assert calls(log).count(1) == 2
    assert calls(log)[-2:] == [4, 5]
    assert results.sql("select value from results order by n")[0].to_pylist() == [
        0,
        1,
        4,
        9,
        16,
        25,
    ]
    assert cli("verify", out).code == 0


def test_a_float_more_repeats_and_more_seeds_grow_a_run_into_a_fresh_ones_rows(tmp_path, cli):
    log, out = tmp_path / "log", tmp_path / "out"

    def draw(n, rng):
        with open(log, "a") as file:
            print(1, file=file)
        return rng.random()

    sweep(draw, {"n": range(1, 3)}, out, seed=7)
    last = {"n": [1, 1.5, 2]}
    grown = sweep(draw, last, out, seed=[6, 7], repeats=2)
    assert len(calls(log)) == 12 + 2  # The two stored points are checked.
    fresh = sweep(draw, last, tmp_path / "fresh", seed=[6, 7], repeats=2)
    query = "select * from results order by all"
    assert grown.sql(query) == fresh.sql(query)
    assert len({pq.read_schema(file) for file in (out / "results").iterdir()}) == 1
    assert cli("verify", out).code == 0
    assert sweep(draw, last, out, seed=[6, 7], repeats=2, overwrite=True).sql(query) == fresh.sql(
        query
    )
    assert len(calls(log)) == 14 + 12 + 12


def test_after_an_exception_a_corrected_function_goes_on_only_by_its_version(tmp_path, cli):
    log, out, axes = tmp_path / "log", tmp_path / "out", {"n": range(-3, 3)}
    with pytest.raises(gamesweep.RunError, match=r"(?s)failed at n=0:.*6 // n.*ZeroDivision"):
        sweep(logged(log, lambda n: 6 // n), axes, out)
    assert calls(log).count(0) == 1
    assert "points" in cli("status", out).out
    with pytest.warns(gamesweep.PartialRunWarning):
        kept = gamesweep.open_results(out).sql("select n from results")[0].to_pylist()
    assert -3 in kept

    corrected = logged(log, lambda n: 6 / n if n else None)
    with pytest.raises(gamesweep.InputError, match="another version") as refusal:
        sweep(corrected, axes, out)
    with pytest.raises(
        gamesweep.InputError, match='without a version, and now you give version="2"'
    ):
        sweep(corrected, axes, out, version=2)
    results = sweep(corrected, axes, out, version=str(refusal.value).split('"')[-2])
    assert all(calls(log).count(n) == 1 for n in kept)
    values = results.sql("select value from results order by n")[0].to_pylist()
    assert values == [-2, -3, -6, None, 6, 3]
    assert len({str(pq.read_schema(file).types) for file in out.glob("results/*")}) == 1
    assert_five_readers_agree(results, "results")
    replaced = sweep(lambda m: "new", {"m": 1}, out, overwrite=True)
    assert replaced.sql("from results").to_pylist() == [{"m": 1, "value": "new"}]


def test_files_with_other_columns_are_read_as_one_before_they_are_unified(tmp_path, monkeypatch):
    returned = [{"x": None, "y": None}, {"x": True, "y": []}, {"x": 2}, {"x": 0.5, "y": [1]}]
    monkeypatch.setattr(timed, "MOST_POINTS", 1)
    with monkeypatch.context() as killed:
        killed.setattr(unifying, "_unify_files", lambda *_: None)
        results = sweep(lambda n: returned[n], {"n": range(4)}, tmp_path)
    expected = {"n": [0, 1, 2, 3], "x": [None, 1, 2, 0.5], "y": [None, [], None, [1]]}
    assert results.sql("from results order by n").to_pydict() == expected
    assert results.dataset("results").to_table().to_pydict() == expected
    sweep(lambda n: returned[n], {"n": range(4)}, tmp_path)
    assert pq.read_table(tmp_path / "results").to_pydict() == expected


def test_a_type_that_changes_between_files_is_refused_and_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(timed, "MOST_POINTS", 1)
    with pytest.raises(gamesweep.InputError, match=r"value = 0 at n=0\n  value = 'five' at n=5"):
        sweep(lambda n: "five" if n == 5 else n, {"n": range(9)}, tmp_path)
    assert pq.read_table(tmp_path / "results")["value"].to_pylist()[:5] == [0, 1, 2, 3, 4]


@pytest.mark.slow
def test_new_points_of_another_type_never_displace_an_earlier_runs_rows(tmp_path):
    def label(n):
        return "none" if n else 0

    sweep(label, {"n": [0]}, tmp_path)
    with pytest.raises(gamesweep.RunError, match="cannot share the column value"):
        sweep(label, {"n": range(50)}, tmp_path)
    with pytest.warns(gamesweep.PartialRunWarning):
        kept = gamesweep.open_results(tmp_path).sql("from results")
    assert kept.to_pylist() == [{"n": 0, "value": 0}]


def test_files_that_overlap_or_lack_a_receipt_never_count_twice(tmp_path, monkeypatch):
    def square(n):
        return n * n

    whole, cut = tmp_path / "whole", tmp_path / "cut"
    with monkeypatch.context() as patch:
        patch.setattr(timed, "MOST_POINTS", 1)
        sweep(square, {"n": range(8)}, cut)
    sweep(square, {"n": range(8)}, whole)
    for file in whole.rglob("part-00000.*"):  # The same task ran again, and got further.
        (cut / file.relative_to(whole)).write_bytes(file.read_bytes())
    assert gamesweep.open_results(cut).row_counts == {"results": 8}
    for receipt in cut.glob("_run/receipts/*/part-0000[2-7].json"):
        receipt.unlink()
    sweep(square, {"n": range(8)}, cut)
    assert pq.read_table(cut / "results")["n"].to_pylist() == list(range(8))


@pytest.mark.slow
def test_a_cluster_gives_the_rows_of_one_core(tmp_path):
    def shoot(accuracy, rng):
        print("This must not disturb the pipes.")
        return {"hits": rng.binomial(1000, accuracy)}

    axes, query = {"accuracy": [0.1, 0.5, 0.9]}, "from results order by all"
    alone = sweep(shoot, axes, tmp_path / "alone", repeats=20, seed=3)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        shared = sweep(shoot, axes, tmp_path / "shared", repeats=20, seed=3, client=client)
        assert not any(client.run(lambda: len(psutil.Process().children())).values())
    assert shared.sql(query).equals(alone.sql(query))
    means = shared.sql("select avg(hits) from results group by accuracy order by 1")[0]
    assert means.to_pylist() == pytest.approx([100, 500, 900], abs=15)


SCRIPT = """
import os, time, gamesweep

def slow(n):
    with open("log", "a") as log:
        print(n, file=log)
    if n == 3 and not os.path.exists("resumed"):
        open("stuck", "w").close()
        time.sleep(600)
    time.sleep(0.6)
    return n

gamesweep.sweep(slow, {"n": range(5)}, "out", workers=1)
"""


@pytest.mark.slow
def test_a_killed_script_loses_only_the_point_in_flight(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path) as script:
        while not (tmp_path / "stuck").exists():
            assert script.poll() is None
            time.sleep(0.05)
        (child,) = psutil.Process(script.pid).children()
        script.send_signal(signal.SIGKILL)
    while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    (tmp_path / "resumed").touch()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert calls(tmp_path / "log") == [0, 1, 1, 2, 3, 3, 4]  # The stored point 1 is checked.
    assert gamesweep.open_results(tmp_path / "out").row_counts == {"results": 5}


@pytest.mark.slow
def test_a_notebooks_cell_may_be_run_again_but_not_changed(tmp_path):
    cell = """
import dataclasses, gamesweep
@dataclasses.dataclass
class Outcome:
    win: float
def duel(a, b):
    return Outcome(a / (a + b - a * b))
gamesweep.sweep(duel, {"a": [0.5], "b": [0.5, 1]}, workers=1).sql("select min(win) from results")
"""
    cells = map(nbformat.v4.new_code_cell, [cell, cell, cell.replace("a / (", "b / (")])
    notebook = nbformat.v4.new_notebook(cells=list(cells))
    place = {"metadata": {"path": str(tmp_path)}}
    nbclient.NotebookClient(notebook, allow_errors=True, resources=place).execute()
    first, again, changed = (each.outputs[-1] for each in notebook.cells)
    assert "[[0.5]]" in first.data["text/plain"]
    assert again.data == first.data
    assert "What has changed: the function." in changed.evalue
    assert (tmp_path / "outputs/duel/results").is_dir()


def test_a_parameter_with_a_default_becomes_an_axis_and_keeps_its_rows(tmp_path):
    log, out = tmp_path / "log", tmp_path / "out"

    def model(n, rng, shape=(1, 2), rate=None):
        with open(log, "a") as file:
            print(n, file=file)
        return {"size": sum(shape) * (rate or 1), "noise": rng.random()}

    before = sweep(model, {"n": 1}, out, seed=4).sql("select noise from results")
    axes = {"n": 1, "shape": [(1, 2), (3, 4)], "rate": [None, 0.5]}
    for count in 1 + 1 + 3, 5:
        results = sweep(model, axes, out, seed=4)
        assert len(calls(log)) == count
    sizes = results.sql("select shape, sum(size) from results group by all order by all")
    assert [tuple(row.values()) for row in sizes.to_pylist()] == [("[1, 2]", 4.5), ("[3, 4]", 10.5)]
    assert results.sql("select noise from results where size = 3") == before
    grid = results.to_xarray("select shape, size from results where rate = 0.5", "shape")
    assert grid.attrs == {
        "name": "model",
        "gamesweep_version": importlib.metadata.version("gamesweep"),
        "version": results.record.partitions["function"].settings["version"],
        "seed": 4,
    }


def test_a_query_finds_every_nan_and_so_do_other_readers(tmp_path):
    def rough(n):
        return float("nan") if n % 3 == 1 else float(n % 40)

    new = sweep(rough, {"n": range(100)}, tmp_path / "new")
    direct = "select count(*) from read_parquet('{}') where isnan(value)"
    assert duckdb.sql(direct.format(tmp_path / "new/results/*")).fetchall() == [(33,)]
    for condition in "isnan(value)", "value > 40":
        assert new.sql(f"select count(*) from results where {condition}")[0].to_pylist() == [33]


def test_repeats_that_the_function_makes_equal_bring_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="same for every repeat"):
        sweep(lambda n: random.Random(n).random(), {"n": [1, 2]}, tmp_path, repeats=3)


def test_a_run_without_a_finished_row_can_be_queried(tmp_path, cli):
    with pytest.raises(gamesweep.RunError):
        sweep(lambda n: 1 / n, {"n": 0}, tmp_path)
    assert cli("query", tmp_path).code == 0
    answer = cli("query", tmp_path, "from results")
    assert (answer.code, "no finished rows yet" in answer.err) == (2, True)
