"""Plans on a real local cluster."""

import subprocess
import sys
import threading
import urllib.error
import urllib.request

import dask.config
import psutil
import pytest
from distributed import Client, LocalCluster

import gamesweep
from gamesweep.pipeline.execution import scheduler
from gamesweep.pipeline.execution.dispatch import SMALL_LAYERS
from gamesweep.pipeline.execution.local import ThisMachine
from tests.support.processes import wait_until
from tests.support.runs import assert_toy_rows


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    options |= {"scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as cluster:  # noqa: SIM117
        with Client(cluster, set_as_default=False) as client:
            yield client


@pytest.mark.parametrize("saves", [False, True])
def test_each_task_runs_once_with_the_results_that_it_needs(out, toy_config, desk, saves):
    results = gamesweep.run(toy_config(bases=[1, 2], layers=3, width=3, saves=saves), out)
    assert_toy_rows(results, 20, offset=27)
    assert len(desk.calls()) == len(set(desk.calls())) == results.record.attempts[0].tasks == 40
    assert not list(out.glob("_run/checkpoints/*/*"))
    assert not list(out.glob("_run/staging/*"))


def test_a_given_client_is_used_left_open_and_left_empty(out, toy_config, client):
    assert_toy_rows(gamesweep.run(toy_config(layers=2), out, client), 10, offset=4)
    wait_until(lambda: not client.cluster.scheduler.tasks, "the scheduler to forget the tasks")
    assert client.submit(sum, [1, 2]).result() == 3


@pytest.mark.parametrize(
    "shape", [{"parts": 150}, {"parts": 1, "layers": 1, "width": 150, "saves": True}]
)
def test_the_scheduler_sees_only_a_window_of_a_long_plan(out, toy_config, client, shape):
    sizes, done = [], threading.Event()

    def sample():
        while not done.wait(0.002):
            sizes.append(len(client.cluster.scheduler.tasks))

    threading.Thread(target=sample, daemon=True).start()
    gamesweep.run(toy_config(**shape), out, client)
    done.set()
    assert 0 < max(sizes) < 100


@pytest.mark.parametrize(("held", "overlap"), [(0, True), (2 * SMALL_LAYERS, False)])
def test_small_games_overlap_and_large_ones_take_turns(out, toy_config, desk, held, overlap):
    gamesweep.run(toy_config(bases=[1, 2], parts=1, layers=4, width=1, held=held), out, workers=2)
    bases = [call[0] for call in desk.calls()]
    assert (bases != sorted(bases)) == overlap


def test_a_passing_fault_is_retried(out, toy_config, desk):
    desk.order("stumble", "1-1-top")
    assert_toy_rows(gamesweep.run(toy_config(), out), 10)
    assert desk.calls().count("1-1-top") == 2


def test_a_task_that_keeps_failing_stops_the_run_with_its_parameters(out, cli, toy_config, desk):
    config = toy_config(bases=[7], parts=1, layers=3, saves=True)
    desk.order("fail", "7-0-2.1")
    outcome = cli("run", config, "--out", out, "--workers", 1)
    assert outcome.code == 1
    for fact in ("'2.1' of toy/base=7, part 0", '"layers": 3', "ZeroDivisionError: as ordered"):
        assert fact in outcome.err
    assert desk.calls().count("7-0-2.1") == 3
    assert "of checkpoints" in cli("status", out).out
    desk.lift("fail", "7-0-2.1")
    desk.forget()
    results = gamesweep.run(config, out)
    assert_toy_rows(results, 5, offset=8)
    assert set(desk.calls()) - {"7-0-2.0"} == {"7-0-2.1", "7-0-top"}
    assert [attempt.outcome for attempt in results.record.attempts] == ["failed", "finished"]
    assert results.record.attempts[-1].progress == 1


def test_a_damaged_checkpoint_is_computed_again(out, toy_config, desk):
    config = toy_config(parts=1, layers=2, saves=True)
    desk.order("fail", "1-0-top")
    with pytest.raises(gamesweep.RunError):
        gamesweep.run(config, out)
    desk.lift("fail", "1-0-top")
    desk.forget()
    next(out.rglob("1%2E0.npy")).write_bytes(b"rubbish")
    assert_toy_rows(gamesweep.run(config, out), 5, offset=4)
    assert set(desk.calls()) == {"1-0-1.0", "1-0-top"}


def test_the_local_cluster_stays_on_loopback_and_serves_its_dashboard():
    def listening():
        connections = psutil.Process().net_connections()
        return {c.laddr for c in connections if c.status == psutil.CONN_LISTEN}

    before = listening()
    with ThisMachine(2).start(None) as cluster:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(cluster.dashboard) as page:
            assert b"Bokeh.embed" in page.read()
    wait_until(lambda: listening() <= before, "the ports to close")


def test_a_run_whose_dashboard_nobody_opens_does_not_wait_for_bokeh(out):
    run = f"gamesweep.run({{'truel': {{'accuracy': 0.5}}}}, {str(out)!r})"
    code = f"import gamesweep, sys; {run}; print('bokeh' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_local_cluster_admits_no_client_and_its_dashboard_only_reads():
    changing = ["distributed.http.scheduler.api"]
    with dask.config.set({"distributed.scheduler.http.routes": changing}):
        before = set(psutil.Process().net_connections())
        with ThisMachine(1).start(None) as cluster:
            addresses = [cluster.client.scheduler.address, *cluster.client.nthreads()]
            assert {address.partition("://")[0] for address in addresses} == {"inproc"}
            opened = set(psutil.Process().net_connections()) - before
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for ip, port in (each.laddr for each in opened if each.status == psutil.CONN_LISTEN):
                with pytest.raises(urllib.error.HTTPError, match="404"):
                    direct.open(f"http://{ip}:{port}/api/v1/get_workers")


@pytest.mark.filterwarnings("error:Port")
def test_a_second_local_cluster_takes_another_port_in_silence():
    with ThisMachine(1).start(None) as first, ThisMachine(1).start(None) as second:
        assert first.dashboard != second.dashboard


def test_a_dask_without_the_objects_that_the_shortcuts_use_still_runs(out, toy_config, monkeypatch):
    for name in ("send_without_delay", "load_dashboard_on_demand"):
        shortcut = getattr(scheduler, name)
        monkeypatch.setattr(scheduler, name, lambda *_, real=shortcut: real(object(), object()))
    assert_toy_rows(gamesweep.run(toy_config(layers=2), out), 10, offset=4)


def test_checkpoints_that_changed_places_are_set_aside_with_a_message(out, toy_config, desk):
    config = toy_config(parts=1, layers=2, saves=True)
    desk.order("fail", "1-0-top")
    with pytest.raises(gamesweep.RunError):
        gamesweep.run(config, out)
    desk.lift("fail", "1-0-top")
    lower, upper = (next(out.rglob(f"{layer}%2E0.npy")) for layer in (0, 1))
    upper.write_bytes(lower.read_bytes())
    with pytest.warns(UserWarning, match="are discarded"):
        assert_toy_rows(gamesweep.run(config, out), 5, offset=4)
