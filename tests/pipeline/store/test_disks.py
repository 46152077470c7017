"""Disks as they are: littered, shared over NFS, and failing at any moment."""

import errno
import os
import sys
import time
from pathlib import Path

import pytest

import gamesweep
from gamesweep.pipeline.store.directory import Directory
from tests.support.runs import assert_toy_rows

LITTER = [
    ".DS_Store",
    "._part-00000.parquet",
    "Thumbs.db",
    "desktop.ini",
    "record.json~",
    "part-00000 (conflicted copy 2026-01-01).json",
    ".ipynb_checkpoints/notes.ipynb",
    "@eaDir/index",
]


def add_ignored_files(out):
    folders = [out, *(path for path in out.rglob("*") if path.is_dir())]
    files = [folder / name for folder in folders for name in LITTER]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("not ours")
    return files


def test_litter_is_ignored_wherever_it_lies_and_never_removed(tmp_path, cli, toy_config, desk):
    out = tmp_path / "out"
    out.mkdir()
    files = add_ignored_files(out)
    config = toy_config(layers=2, saves=True)
    desk.order("fail", "1-1-top")
    assert "keeps failing" in cli("run", config, "--out", out).err
    for file in files:
        file.unlink()
    (out / "toy").mkdir(exist_ok=True)  # The run may have stopped before its first file.
    files = add_ignored_files(out)
    assert any("checkpoints" in file.parts for file in files)
    desk.lift("fail", "1-1-top")
    assert_toy_rows(gamesweep.run(config, out), 10, offset=4)
    assert cli("verify", out).code == 0
    assert_toy_rows(gamesweep.run(toy_config(rows=3), out, overwrite=True), 6)
    assert [cli(command, out).code for command in ("verify", "status", "query")] == [0, 0, 0]
    notes = [line for line in cli("verify", out).out.split("\n") if line.startswith("note:")]
    assert any("toy/Thumbs.db" in note for note in notes)
    assert not any(".DS_Store" in note for note in notes)
    assert {file.read_text() for file in files} == {"not ours"}


def test_a_file_is_flushed_then_renamed_then_its_folder_and_all_before_the_last(
    tmp_path, monkeypatch
):
    events, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda d: events.append(os.fstat(d).st_ino) or fsync(d))
    monkeypatch.setattr(os, "replace", lambda a, b: events.append(Path(b).name) or replace(a, b))
    Directory(tmp_path).write({"table/key=1/part": [b"rows"], "receipts/receipt": [b"{}"]})
    inode = {path.name: path.stat().st_ino for path in tmp_path.rglob("*")}
    order = [inode["part"], inode["table"], "part", inode["key=1"], "receipt", inode["receipts"]]
    assert [event for event in events if event in order] == order


@pytest.mark.parametrize("number", [errno.ESTALE, errno.EIO])
def test_a_failing_disk_is_not_taken_for_a_missing_file(tmp_path, monkeypatch, number):
    (tmp_path / "file").touch()
    stat, failures = os.stat, [1, 2, 3]

    def failing(path, **options):
        if Path(path).name == "file" and failures and failures.pop():
            raise OSError(number, os.strerror(number))
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", failing)
    with pytest.raises(OSError, match=os.strerror(number)):
        Directory(tmp_path).exists("file")
    assert Directory(tmp_path).exists("file")  # A stale handle is renewed by the second look.


@pytest.mark.slow
def test_a_client_that_sees_the_workers_files_late_waits_for_them(
    tmp_path, processes, toy_config, monkeypatch
):
    """As under NFS's cache of absent files, which no test can mount."""
    scheduler = processes.scheduler()
    processes.worker(scheduler)
    stat, asked = os.stat, {}

    def late(path, **options):
        by_worker = str(path).endswith(".proof") or "part-" in str(path)
        if by_worker and time.monotonic() < asked.setdefault(path, time.monotonic()) + 1:
            raise FileNotFoundError(errno.ENOENT, "not yet", path)
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", late)
    results = gamesweep.run(toy_config(), tmp_path / "out", scheduler=scheduler.address)
    assert any(str(path).endswith("part-00001.json") for path in asked)
    assert_toy_rows(results, 10)


@pytest.mark.slow
def test_a_sample_of_failed_file_operations_loses_nothing(tmp_path, processes):
    faults = processes.start(sys.executable, "-m", "tests.support.faults", tmp_path, 12)
    assert faults.ends_with(0).count("12 faults, all survived") == 4
