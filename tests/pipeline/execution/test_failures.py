"""A real `gamesweep` process that is stopped, or cannot write."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest

import gamesweep
from tests.support.processes import wait_until
from tests.support.runs import (
    ALL_GAMES,
    assert_same_tables,
    assert_toy_rows,
    contents,
    stamps,
    write_config,
)
from tests.support.servers import tls_settings

pytestmark = pytest.mark.slow

KILLS = 21
SIGNALS = [signal.SIGKILL] * 5 + [signal.SIGTERM, signal.SIGINT]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def assert_same_but_for_stored_digits(out, expected):
    """Checkpoints round a bidding game's values, and its error bound counts that."""
    ours, theirs = contents(out), contents(expected)
    assert list(ours) == list(theirs)
    for name, table in ours.items():
        if not name.startswith("bidding_"):
            assert table.equals(theirs[name]), name
            continue
        bound = ours["bidding_games/" + name.partition("/")[2]]["error_bound"][0].as_py()
        for column, values in table.to_pydict().items():
            assert values == pytest.approx(theirs[name][column].to_pylist(), abs=bound)


def test_after_a_kill_at_any_moment_the_same_command_gives_the_unbroken_tables(
    tmp_path, processes, all_games
):
    config = write_config(tmp_path / "both.toml", ALL_GAMES)

    def start(out):
        return processes.gamesweep("run", config, "--out", out, env={"CUT_FINELY": "1"})

    def start_writing(out):
        process = start(out)
        wait_until(lambda: out.exists() or process.poll() is not None)
        return process

    # The moments are drawn from the time between a run's first write and its end.
    unbroken, began = start_writing(tmp_path / "unbroken"), time.monotonic()
    unbroken.ends_with(0)
    span = time.monotonic() - began
    assert_same_but_for_stored_digits(tmp_path / "unbroken", all_games)
    chance, kills, partial, checkpointed = random.Random(2012), 0, 0, 0
    for trial in range(3 * KILLS):
        out, number = tmp_path / f"out{trial}", SIGNALS[kills % len(SIGNALS)]
        process = start_writing(out)
        time.sleep(chance.uniform(0, span))
        process.send_signal(number)
        if process.wait(180) == 0:
            span *= 0.9
            continue
        process.ends_with(-number if number == signal.SIGKILL else 130)
        partial += 0 < len(contents(out)) < len(contents(all_games))
        checkpointed += any(out.rglob("*.npy"))
        finished = stamps(out)
        start(out).ends_with(0)
        assert_same_tables(out, tmp_path / "unbroken")
        assert stamps(out).items() >= finished.items()
        assert not [*out.rglob("*.npy"), *out.glob("_run/staging/*"), *out.glob("_run/leases/*")]
        if (kills := kills + 1) == KILLS:
            break
    assert kills == KILLS
    assert partial
    assert checkpointed


@pytest.mark.parametrize(
    ("number", "code", "outcome"),
    [
        (signal.SIGINT, 130, "interrupted"),
        (signal.SIGTERM, 130, "interrupted"),
        (signal.SIGKILL, -9, "killed"),
    ],
)
def test_a_run_holds_its_folder_until_it_is_stopped(
    out, processes, cli, toy_config, desk, number, code, outcome
):
    config = toy_config(parts=3)
    desk.order("hold", "1-2-top")
    first = processes.gamesweep("run", config, "--out", out)
    wait_until(lambda: len(list(out.glob("_run/receipts/*/*"))) == 2)
    second = cli("run", config, "--out", out)
    assert second.code == 2
    assert f"in use by another run (process {first.pid} " in second.err
    status = cli("status", out).out
    assert ": running" in status
    assert "toy/base=1: 1 of 3 parts" in status
    first.send_signal(number)
    first.ends_with(code)
    assert outcome in cli("status", out).out
    with pytest.warns(gamesweep.PartialRunWarning):
        assert cli("query", out, "select count(*) n from toy", "--format", "csv").out == "n\n10\n"
    assert "missing (not finished): toy/base=1/part-00002.parquet" in cli("verify", out).out
    desk.lift("hold", "1-2-top")
    desk.forget()
    assert_toy_rows(gamesweep.run(config, out), 15)
    assert desk.calls() == ["1-2-top"]


def test_of_two_runs_started_at_once_one_is_refused(out, processes, toy_config, desk):
    config = toy_config()
    desk.order("hold", "1-0-top")
    runs = [processes.gamesweep("run", config, "--out", out) for _ in range(2)]
    (refused,) = wait_until(lambda: [run for run in runs if run.poll() is not None])
    assert "in use" in refused.ends_with(2)
    desk.lift("hold", "1-0-top")
    runs[refused is runs[0]].ends_with(0)
    assert sorted(desk.calls()) == ["1-0-top", "1-1-top"]


@pytest.mark.parametrize("room", [0, 4000], ids=["at the start", "in mid-run"])
def test_a_write_that_the_disk_refuses_ends_clearly(out, processes, toy_config, room):
    """A limit on the size of files cuts a write short as a full disk does, on any system."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    config = toy_config(rows=5000, desk="")
    run = processes.gamesweep("run", config, "--out", out, preexec_fn=limit)
    run.ends_with(1)
    assert not room or f"Cannot write to {out}: File too large" in run.output
    assert contents(out) == {}
    assert not list(out.glob("_run/staging/*"))
    assert_toy_rows(gamesweep.run(config, out), 10_000)


def test_a_read_only_folder_ends_clearly_and_can_still_be_read(out, processes, toy_config):
    gamesweep.run(toy_config(), out)
    folders = [out, *filter(os.path.isdir, out.rglob("*"))]
    for folder in folders:
        folder.chmod(0o555)
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    config = toy_config(bases=[1, 2])
    said = processes.gamesweep("run", config, "--out", out, prefix=bound).ends_with(1)
    assert f"Cannot use {out}" in said
    assert "Permission denied" in said
    processes.gamesweep("verify", out, prefix=bound).ends_with(0)
    for folder in folders:
        folder.chmod(0o755)
    assert_toy_rows(gamesweep.run(config, out), 20)


def test_a_full_disk_ends_clearly_and_the_run_resumes_with_more_room(
    tmp_path, processes, toy_config
):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run(["sh", "-c", '"$@" true', "-", *private]).returncode:
        pytest.skip("this system gives a test no small disk of its own")
    # The disk lasts as long as the script, which keeps a copy of what was on it at either end.
    script = """mkdir disk && mount -t tmpfs -o size=300k tmpfs disk || exit 99
        "$@"; echo "exit code $?"; cp -a disk/out full
        mount -o remount,size=50m disk && "$@" && cp -a disk/out resumed"""
    config, prefix = toy_config(parts=20, rows=5000), [*private, "sh", "-c", script, "-"]
    said = processes.gamesweep("run", config, "--out", "disk/out", prefix=prefix).ends_with(0)
    assert "No space left on device" in said
    assert "exit code 1" in said
    assert 0 < len(contents(tmp_path / "full")) < 40
    assert_toy_rows(gamesweep.open_results(tmp_path / "resumed"), 100_000)


@pytest.mark.parametrize("redirection", ["2>&1 | head -1", "2>/dev/full >&2", ">&- 2>&-"])
def test_a_run_that_loses_its_display_goes_on(out, processes, toy_config, redirection):
    shell = ["bash", "-o", "pipefail", "-c", f'"$@" {redirection}', "-"]
    processes.gamesweep("run", toy_config(), "--out", out, prefix=shell).ends_with(0)
    assert_toy_rows(gamesweep.open_results(out), 10)


@pytest.mark.parametrize("files", ["given", "not given", "missing"])
def test_a_local_run_honours_a_demand_for_encryption(tmp_path, out, processes, toy_config, files):
    env = tls_settings(tmp_path)
    if files == "not given":
        env = {name: value for name, value in env.items() if "TLS" not in name}
    if files == "missing":
        (tmp_path / "cert.pem").unlink()
    run = processes.gamesweep("run", toy_config(), "--out", out, env=env)
    if files == "missing":
        assert "Dask's TLS settings" in run.ends_with(1)
    else:
        run.ends_with(0)
        assert_toy_rows(gamesweep.open_results(out), 10)
