"""Fail the first file operation of a run, then the second, and so on, as SQLite's tests do.

    python -m tests.support.faults FOLDER [SAMPLE]

Each operation fails once with an I/O error and once with a crash. The folder must then hold only
whole files, and a second run must give the very bytes of an unbroken one. Each run is a fork of
this process, which has the libraries loaded already.
"""

import contextlib
import errno
import importlib
import itertools
import json
import logging
import os
import random
import shutil
import sys
import traceback
import warnings
import zlib
from pathlib import Path

from gamesweep.pipeline.cli.main import exit_code
from gamesweep.pipeline.store import directory
from gamesweep.pipeline.sweeps import GAMES
from tests.support import toy
from tests.support.runs import cut_finely, table_files, write_config

CRASHED, TRACEBACK = 77, 78
AUDITED = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.scandir", "os.listdir"}
SCENARIOS = {
    "a first run": (None, {"toy": {"parts": 2}}),
    "--overwrite": ({"toy": {"parts": 2}}, {"toy": {"parts": 1, "rows": 7}}),
    "a game with checkpoints": (None, {"bidding": {"cards": 3, "lead": 1, "ranges": False}}),
    "a kept game": (None, {"bidding": {"cards": 2, "keep": True, "ranges": False}}),
}


def arm(out, fault, number):
    """Make an operation on `out` fail. Gives the counter of operations."""
    counter = itertools.count()

    def step(path):
        if str(path).startswith(str(out)) and next(counter) == number:
            if fault == "crash":
                os._exit(CRASHED)
            raise OSError(errno.EIO, os.strerror(errno.EIO))

    def halfway(path, content, durable, write=directory._write):
        whole = b"".join(content)
        write(path, [whole[: len(whole) // 2]], False)
        step(path)
        write(path, content, durable)

    stat, fsync = os.stat, os.fsync
    sys.addaudithook(lambda event, arguments: event in AUDITED and step(arguments[0]))
    os.stat = lambda path, **options: step(path) or stat(path, **options)
    os.fsync = lambda descriptor: step(out) or fsync(descriptor)
    directory._write = halfway
    return counter


def run(config, out, fault=None, number=-1):
    """Gives the exit code. The number of operations goes to a file beside `out`."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    code = TRACEBACK
    with open(out.with_name("log"), "a") as sys.stdout:
        sys.stderr = sys.stdout
        try:
            counter = arm(out, fault, number)
            code = exit_code(["run", str(config), f"--out={out}", "--workers=1", "--overwrite"])
            out.with_name("count").write_text(str(next(counter)))
            out.with_name("modules").write_text(" ".join(sys.modules))
        except BaseException:
            traceback.print_exc()
    os._exit(code)


def tables(out):
    return {name: path.read_bytes() for name, path in table_files(out).items()}


def assert_whole(out, *versions):
    for name, content in tables(out).items():
        assert content in [version.get(name) for version in versions], name
    for path in out.glob("_run/**/*.json"):
        assert "leases" in path.parts or json.loads(path.read_bytes()), path
    for content in map(Path.read_bytes, out.rglob("*.npy")):
        assert zlib.crc32(content[:-4]).to_bytes(4, "little") == content[-4:]


def try_scenario(folder, earlier, sections, sample):
    """Gives the number of operations, and of faults tried."""
    start, out = folder / "start", folder / "out"
    start.mkdir(parents=True)
    if earlier:
        assert run(write_config(folder / "earlier.toml", earlier), start) == 0
    config = write_config(folder / "config.toml", sections)
    assert run(config, shutil.copytree(start, out)) == 0
    unbroken, count = tables(out), int((folder / "count").read_text())
    for module in (folder / "modules").read_text().split():  # No later fork need import them.
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    faults = list(itertools.product(("error", "crash"), range(count)))
    faults = random.Random(0).sample(faults, sample) if sample else faults
    codes = set()
    for fault, number in faults:
        shutil.rmtree(out)
        (folder / "log").write_text(f"{fault} at operation {number}\n")
        try:
            codes.add(code := run(config, shutil.copytree(start, out), fault, number))
            assert code in (0, 1 if fault == "error" else CRASHED), code
            assert_whole(out, unbroken, tables(start))
            assert code or tables(out) == unbroken
            assert run(config, out) == 0
            assert tables(out) == unbroken
            assert not [
                *out.glob("_run/**/*.npy"),
                *out.glob("_run/staging/*"),
                *out.glob("_run/leases/*"),
            ]
        except AssertionError as error:
            error.add_note((folder / "log").read_text())
            raise
    assert codes >= {1, CRASHED}, "no fault took effect"
    return count, len(faults)


def main(folder, sample=0):
    logging.disable()
    warnings.simplefilter("ignore")
    toy.install()
    cut_finely()
    GAMES["bidding"].plan({"cards": 2})[0].warm_up()
    for at, (name, (earlier, sections)) in enumerate(SCENARIOS.items()):
        count, tried = try_scenario(Path(folder, str(at)).resolve(), earlier, sections, int(sample))
        print(f"{name}: {count} operations, {tried} faults, all survived", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
