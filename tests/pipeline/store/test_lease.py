import json
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from gamesweep.pipeline.store import lease
from gamesweep.pipeline.store.directory import Directory
from gamesweep.solvers.errors import InputError
from tests.support.processes import wait_until


def leave_claim(out, age, **claim):
    file = out / "_run/leases/earlier.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"host": "elsewhere", "pid": 1, "born": 0} | claim))
    os.utime(file, (time.time() - age,) * 2)
    return file


def test_another_hosts_claim_holds_while_its_heart_beats(tmp_path):
    leave_claim(tmp_path, age=30)
    with pytest.raises(InputError, match="process 1 on elsewhere"), lease.hold(Directory(tmp_path)):
        pass
    assert os.listdir(tmp_path / "_run/leases") == ["earlier.json"]


@pytest.mark.parametrize(
    "claim",
    [{"age": 61}, {"age": 0, "host": socket.gethostname(), "pid": os.getpid(), "born": -99}],
    ids=["a minute without a heartbeat", "a process id that was used again"],
)
def test_a_dead_claim_is_taken_over(tmp_path, claim):
    file = leave_claim(tmp_path, **claim)
    with lease.hold(Directory(tmp_path)):
        assert not file.exists()
    assert os.listdir(file.parent) == []


def test_of_runs_that_start_together_no_two_get_the_folder(tmp_path):
    together, tried = Barrier(4), Barrier(4)

    def contend(_):
        together.wait()
        try:
            with lease.hold(Directory(tmp_path)):
                tried.wait()
                return True
        except InputError:
            tried.wait()
            return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(contend, range(4))) == 1


def test_the_heartbeat_renews_a_claim_and_notices_its_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT", 0.01)
    with lease.hold(Directory(tmp_path)) as held:
        (file,) = tmp_path.glob("_run/leases/*.json")
        os.utime(file, (0, 0))
        wait_until(lambda: file.stat().st_mtime > 0)
        wait_until(lambda: file.unlink(missing_ok=True) or held.lost)
    assert held.lost


def test_a_copy_taken_during_a_run_is_free_and_a_second_path_to_the_folder_is_not(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(lease, "HEARTBEAT", 1)
    with lease.hold(Directory(tmp_path / "original")):
        copy = shutil.copytree(tmp_path / "original", tmp_path / "copy")
        with lease.hold(Directory(copy)) as held:
            assert list(lease.live_claims(held.folder, time.time())[0]) == [held._name]
        (tmp_path / "mounted").symlink_to(tmp_path / "original")
        with pytest.raises(InputError, match="in use"), lease.hold(Directory(tmp_path / "mounted")):
            pass


def test_a_live_claim_that_looks_like_a_copy_is_told_by_its_heartbeat(tmp_path, monkeypatch):
    class Remounted(Directory):
        def identity(self):
            return ["another path", "another inode"]

    with lease.hold(Directory(tmp_path)) as first:
        monkeypatch.setattr(
            lease.time, "sleep", lambda _: os.utime(tmp_path / first._name, (0, time.time()))
        )
        with pytest.raises(InputError, match="in use"), lease.hold(Remounted(tmp_path)):
            pass


def test_a_container_with_the_same_host_name_does_not_take_a_live_claim(
    tmp_path, processes, toy_config
):
    container = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if subprocess.run(["sh", "-c", '"$@" true', "-", *container]).returncode:
        pytest.skip("this system gives a test no process ids of its own")
    with lease.hold(Directory(tmp_path / "out")):
        second = processes.gamesweep("run", toy_config(), "--out", "out", prefix=container)
        assert f"in use by another run (process {os.getpid()} " in second.ends_with(2)
