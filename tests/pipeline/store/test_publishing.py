"""Publishing a part: what reaches the disk, in which order, and when nothing may."""

import errno
import os
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints, read_kept
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.store.workspace import PartWorkspace
from tests.support.runs import assert_toy_rows


@pytest.fixture
def events(monkeypatch):
    """Each flush, with the file's inode and size; each rename and removal, with its path."""
    log, fsync, replace, unlink = [], os.fsync, os.replace, os.unlink

    def flush(descriptor):
        log.append(("flush", os.fstat(descriptor).st_ino, os.fstat(descriptor).st_size))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", flush)
    monkeypatch.setattr(os, "replace", lambda a, b: log.append(("rename", b)) or replace(a, b))
    monkeypatch.setattr(os, "unlink", lambda p, **k: log.append(("remove", p)) or unlink(p, **k))
    return log


def flush_of(file):
    return "flush", file.stat().st_ino, file.stat().st_size


def before_publishing(monkeypatch, action):
    publish = PartWorkspace.publish

    def preceded(workspace, *arguments):
        action(workspace)
        publish(workspace, *arguments)

    monkeypatch.setattr(PartWorkspace, "publish", preceded)


def test_tables_and_kept_arrays_are_whole_on_the_disk_before_their_receipt(tmp_path, events):
    gamesweep.run({"bidding": {"cards": 2, "keep": True}}, tmp_path, progress=False)
    receipts = [events.index(("rename", r)) for r in tmp_path.glob("_run/receipts/*/*.json")]
    tables, arrays = list(tmp_path.rglob("*.parquet")), list(tmp_path.rglob("*.npy"))
    assert tables
    assert arrays
    for file in tables:
        # The kept game is a partition of its own, which is published after the game's tables.
        receipt = max(receipts) if "bidding_kept" in file.parts else min(receipts)
        assert events.index(flush_of(file)) < events.index(("rename", file)) < receipt
    for file in arrays:
        assert events.index(flush_of(file)) < max(receipts)


def test_a_small_file_is_written_out_before_it_is_flushed(tmp_path, events):
    Directory(tmp_path).write({"file": [b"rows"]})
    assert flush_of(tmp_path / "file") in events


def test_the_checkpoints_that_stay_are_flushed_before_any_is_removed(tmp_path, events):
    checkpoints = StoredCheckpoints(Directory(tmp_path), "here", "game")
    for name in ("old", "new"):
        checkpoints.save(name, np.arange(3))
    checkpoints.remove(["old"])
    removal = events.index(("remove", tmp_path / "here/old.npy"))
    assert flush_of(tmp_path / "here/new.npy") in events[:removal]


def test_a_task_that_outlives_its_run_publishes_nothing(tmp_path, toy_config, monkeypatch):
    out = tmp_path / "out"
    before_publishing(monkeypatch, lambda workspace: setattr(workspace, "token", "of-an-ended-run"))
    with pytest.raises(gamesweep.RunError, match="has lost its lock"):
        gamesweep.run(toy_config(parts=1), out, progress=False)
    assert not list(out.rglob("*.parquet"))


def test_another_file_in_a_parts_place_is_replaced(tmp_path, toy_config, monkeypatch):
    before_publishing(monkeypatch, lambda w: w.folder.write({name: [b"?"] for name in w.files}))
    assert_toy_rows(gamesweep.run(toy_config(parts=1), tmp_path / "out", progress=False), 5)


def test_a_failed_write_leaves_no_file(tmp_path):
    def disk_fills():
        yield b"half"
        raise OSError(errno.ENOSPC, "full")

    with pytest.raises(OSError, match="full"):
        Directory(tmp_path).write({"table": [b"rows"], "receipt": disk_fills()})
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    assert (tmp_path / layout.STAGING).is_dir()


def test_a_kept_array_under_another_name_is_not_read(tmp_path):
    folder = Directory(tmp_path)
    StoredCheckpoints(folder, "kept", "game").save("one", np.arange(3))
    shutil.copy(tmp_path / "kept/one.npy", tmp_path / "kept/two.npy")
    assert read_kept(folder, "kept/one.npy").tolist() == [0, 1, 2]
    assert read_kept(folder, "kept/two.npy") is None


def test_a_failing_disk_does_not_hide_a_tables_columns(tmp_path, toy_config, monkeypatch):
    def failing(file):
        raise OSError(errno.EIO, "the disk failed")

    results = gamesweep.run(toy_config(parts=1), tmp_path / "out", progress=False)
    monkeypatch.setattr(pq, "read_schema", failing)
    with pytest.raises(OSError, match="the disk failed"):
        results.describe("toy")
