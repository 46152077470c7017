"""A folder never mixes rows from before and after a change, and failures can be tried again."""

import os
import random
import sqlite3
import sys
import time
import types
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep import InputError, RunError
from gamesweep.pipeline.functions.inputs import _may_be_data
from gamesweep.pipeline.functions.recheck import _same
from tests.pipeline.sweeps.function.test_sweep import calls, logged, sweep
from tests.support.runs import stamps


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(results, column="value"):
    return results.sql(f"select {column} from results order by n")[0].to_pylist()


def test_a_changed_data_file_is_named_and_overwrite_computes_every_row_again():
    def scaled(n):
        Path("scratch").write_text(str(n))
        return int(Path("scratch").read_text()) * int(Path("k").read_text())

    Path("k").write_text("1")
    first = sweep(scaled, {"n": [1, 2]}, "out")
    Path("k").write_text("1")
    Path("scratch").write_text("anything")
    assert values(sweep(scaled, {"n": [1, 2]}, "out")) == values(first) == [1, 2]
    Path("k").write_text("100")
    before = stamps(Path("out")), Path("out/_run/record.json").read_bytes()
    for axis in [1, 2], [1, 2, 3]:
        with pytest.raises(InputError, match=r"(?s)changed: the file k\..*overwrite=True"):
            sweep(scaled, {"n": axis}, "out")
    assert (stamps(Path("out")), Path("out/_run/record.json").read_bytes()) == before
    assert values(sweep(scaled, {"n": [1, 2]}, "out", overwrite=True)) == [100, 200]
    for read in lambda: values(first), lambda: first.dataset("results"):
        with pytest.raises(RunError, match="overwritten since these results were opened"):
            read()


def test_a_file_that_only_a_failing_point_has_read_may_be_mended():
    def read(n):
        os.mkdir(f"logs{n}") if n == 1 else None  # So this point cannot be computed twice.
        return int(Path(f"{n}.txt").read_text())

    Path("1.txt").write_text("1"), Path("2.txt").write_text("two")
    with pytest.raises(RunError, match="failed at n=2"):
        sweep(read, {"n": [1, 2]}, "out")
    Path("2.txt").write_text("2")
    with pytest.warns(UserWarning, match="cannot be checked"):
        assert values(sweep(read, {"n": [1, 2]}, "out")) == [1, 2]
    Path("2.txt").write_text("20")
    with pytest.raises(InputError, match=r"the file 2\.txt"):
        sweep(read, {"n": [1, 2]}, "out")


@pytest.mark.slow
def test_a_finished_sweep_is_refused_if_a_file_that_compiled_code_reads_has_changed():
    def scaled(n):
        return n * pq.read_table("k.parquet")["k"][0].as_py()

    pq.write_table(pa.table({"k": [1]}), "k.parquet")
    sweep(scaled, {"n": [1, 2]}, "out")
    pq.write_table(pa.table({"k": [100]}), "k.parquet")
    with pytest.raises(InputError, match=r"changed: the file k\.parquet\."):
        sweep(scaled, {"n": [1, 2]}, "out")


def test_a_containers_project_folder_holds_data_and_the_rest_of_the_system_does_not():
    assert _may_be_data("/usr/src/app/data.csv")
    assert not _may_be_data("/usr/share/zoneinfo/UTC")


def test_only_results_of_32_bits_may_differ_by_their_rounding():
    assert _same(float(np.float32(1.4243944)), float(np.float32(1.4243934)))
    assert not _same(1.4243944, 1.4243934)
    assert not _same(100000.0, 100001.0)


@pytest.mark.slow
def test_a_batch_that_draws_where_its_code_does_not_show_it_can_grow():
    def noisy(n):
        return getattr(np, "RANDOM".lower()).normal(n)

    first = values(sweep(noisy, {"n": range(50)}, "out", batch=True))
    assert values(sweep(noisy, {"n": range(60)}, "out", batch=True))[:50] == first


@pytest.mark.slow
def test_numbas_draws_and_the_order_of_a_set_are_the_same_in_every_run():
    import numba

    draw = numba.njit(lambda: [np.random.random(), random.random()])

    def model(n):
        return {"draws": np.array(draw()), "order": "".join(set("abcdefghijklmnop"))}

    first, second = (sweep(model, {"n": [1, 2]}, out) for out in "ab")
    assert first.sql("from results") == second.sql("from results")
    assert len(np.unique(values(first, "draws"))) == 4


def test_a_change_that_nothing_records_is_found_by_computing_again():
    Path("link").symlink_to("1")

    def scaled(n):
        return n * int(os.readlink("link"))

    sweep(scaled, {"n": [1, 2]}, "out")
    Path("link").unlink()
    Path("link").symlink_to("100")
    with pytest.raises(InputError, match="At n=2, value was 2 and is now 200") as refusal:
        sweep(scaled, {"n": [1, 2, 3]}, "out")
    version = str(refusal.value).split('"')[-2]
    assert values(sweep(scaled, {"n": [1, 2, 3]}, "out", version=version)) == [1, 2, 300]


@pytest.mark.slow
def test_a_changed_variable_library_or_database_is_named_even_if_nothing_is_added(monkeypatch):
    def install(version):
        (folder := Path("site-packages")).mkdir(exist_ok=True)
        source = f"__version__ = '{version}'\ndef rate(): return {version}"
        (folder / "theirs.py").write_text(source)
        monkeypatch.syspath_prepend(folder.resolve())
        monkeypatch.setitem(sys.modules, "theirs", module := types.ModuleType("theirs"))
        module.__file__ = str(folder.resolve() / "theirs.py")
        exec(source, vars(module))

    def model(n):
        import theirs

        with closing(sqlite3.connect("data.db")) as data:
            (k,) = data.execute("pragma user_version").fetchone()
        return n * float(os.environ["RATE"]) * theirs.rate() + k

    install(1.5)
    monkeypatch.setenv("RATE", "1")
    with closing(sqlite3.connect("data.db")) as data:
        data.execute("pragma user_version = 1")
        sweep(model, {"n": [1, 2]}, "out")
        monkeypatch.setenv("RATE", "2")
        with pytest.raises(InputError, match=r"changed: the environment variable RATE\."):
            sweep(model, {"n": [1, 2]}, "out")
        monkeypatch.setenv("RATE", "1")
        install(2.25)
        with pytest.raises(InputError, match=r"version of theirs \(was 1.5, now 2.25\)"):
            sweep(model, {"n": [1, 2]}, "out")
        data.execute("pragma user_version = 2")
        with pytest.raises(InputError, match=r"the file data\.db"):
            sweep(model, {"n": [1, 2]}, "out")


@pytest.mark.slow
def test_a_changed_numba_signature_is_refused():
    import numba

    def third(signature):
        compiled = numba.njit(signature)(lambda x: x / 3)
        return lambda n: compiled(n)

    sweep(third("float32(float32)"), {"n": 1}, "out")
    with pytest.raises(InputError, match="Numba signature"):
        sweep(third("float64(float64)"), {"n": [1, 2]}, "out")


def test_a_finished_sweep_is_refused_when_a_float_becomes_an_int_that_gives_another_result():
    def features(n):
        return n if isinstance(n, int) else round(10 * n)

    assert values(sweep(features, {"n": [0.5, 1.0]}, "out")) == [5, 10]
    with pytest.raises(InputError, match="which values of n are ints"):
        sweep(features, {"n": [0.5, 1]}, "out")


def test_results_that_differ_from_call_to_call_resume_and_the_others_are_still_compared():
    counter = []

    def noisy(n):
        counter.append(n)
        noise = {"seconds": time.perf_counter(), "pid": os.getpid(), "calls": len(counter)}
        return noise | {
            "coin": random.SystemRandom().random() < 0.5,
            "value": n * len(os.listdir("d")),
        }

    Path("d/1").mkdir(parents=True)
    sweep(noisy, {"n": range(1, 9)}, "out")
    assert values(sweep(noisy, {"n": range(1, 10)}, "out")) == list(range(1, 10))
    Path("d/2").mkdir()
    with pytest.raises(InputError, match="value was"):
        sweep(noisy, {"n": range(1, 11)}, "out")


def test_a_rounded_running_time_and_a_date_resume():
    def timed(n):
        began, load = time.perf_counter(), len(os.listdir("load"))
        time.sleep(0.1 * load)
        row = {"value": n, "seconds": round(time.perf_counter() - began, 1)}
        days = datetime.now(), datetime.now(UTC), date.today(), pd.Timestamp.now()
        texts = *(f"{day:%F}" for day in days), time.strftime("%H:%M"), time.localtime().tm_year
        # The suffix stands for the passing of a day, which a test cannot wait for.
        return row | {f"day{at}": f"{text} {load}" for at, text in enumerate(texts)}

    Path("load/1").mkdir(parents=True)
    sweep(timed, {"n": [1]}, "out")
    Path("load/2").mkdir()
    assert values(sweep(timed, {"n": [1, 2]}, "out")) == [1, 2]


def test_a_random_batch_that_records_errors_is_computed_again():
    def drawn(n, rng):
        return rng.random(len(n)) + len(os.listdir("d"))

    Path("d/1").mkdir(parents=True)
    sweep(drawn, {"n": [1, 2]}, "out", batch=True, errors="record")
    Path("d/2").mkdir()
    with pytest.raises(InputError, match="value was"):
        sweep(drawn, {"n": [1, 2, 3]}, "out", batch=True, errors="record")


def test_a_finished_sweep_of_files_that_a_compiled_library_reads_is_refused_after_an_edit():
    def read(n):
        return pq.read_table(f"{n}.parquet")["k"][0].as_py()

    pq.write_table(pa.table({"k": [1]}), "7.parquet")
    sweep(read, {"n": [7]}, "out")
    pq.write_table(pa.table({"k": [100]}), "7.parquet")
    with pytest.raises(InputError, match="value was 1 and is now 100"):
        sweep(read, {"n": [7]}, "out")


@pytest.mark.slow
def test_a_slow_function_repeats_one_point_and_another_seed_is_refused():
    slow = logged("log", lambda n: time.sleep(0.55) or random.random())
    sweep(slow, {"n": range(3)}, "out")
    sweep(slow, {"n": range(4)}, "out")
    assert len(calls(Path("log"))) == 4 + 1
    with pytest.raises(InputError, match=r"the seed \(was 0, now 1\)"):
        sweep(slow, {"n": range(4)}, "out", seed=1)


@pytest.mark.slow
def test_a_data_file_that_changes_during_the_run_fails_it():
    def model(n):
        if n == 2:
            os.system("sh edit.sh")
        time.sleep(0.55)
        return int(Path("k").read_text())

    Path("edit.sh").write_text("echo 22 > k")
    Path("k").write_text("1")
    with pytest.raises(RunError, match="k changed during the run"):
        sweep(model, {"n": range(3)}, "out")


def test_recorded_failures_are_kept_by_record_and_tried_again_by_retry_and_raise(cli):
    def fragile(n):
        if os.path.exists(f"block{n % 4}"):
            raise OSError("blocked")
        return [n, -n]

    def run(**options):
        results = sweep(function, {"n": range(8)}, "out", version=1, **options)
        return results.sql("select n from results where error is not null")[0].to_pylist()

    function = logged(log := Path("log"), fragile)
    Path("block1").touch(), Path("block2").touch()
    assert run(errors="record") == [1, 2, 5, 6]
    Path("block1").unlink()
    assert run(errors="record") == [1, 2, 5, 6]
    assert run(errors="retry") == [2, 6]
    assert calls(log) == sorted([*range(8), 1, 2, 5, 6])
    with pytest.raises(RunError, match="failed at n=2"):
        run()
    Path("block2").unlink()
    assert run() == []
    stored = gamesweep.open_results("out").sql("select value from results")[0].to_pylist()
    assert stored == [value for n in range(8) for value in (n, -n)]
    assert cli("verify", "out").code == 0


@pytest.mark.slow
def test_a_refinement_with_failures_is_done_again():
    def inside(x):
        return x < 0.3 if x != 0.25 or not os.path.exists("block") else 1 / 0

    def run(out, **options):
        refine = {"by": "value", "depth": 4}
        return sweep(inside, {"x": [0.0, 1.0]}, out, refine=refine, **options).sql("from results")

    Path("block").touch()
    assert run("out", errors="record")["error"].drop_null()
    Path("block").unlink()
    assert run("out") == run("fresh")
