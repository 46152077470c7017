"""Real processes for the tests, on loopback, each ended by its own id."""

import contextlib
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
PATIENCE = 180
"""Only so that a hang ends. No test depends on how long anything takes."""
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.01)
    return result


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


class Process(subprocess.Popen):
    """It leads a process group of its own, and both its streams go to one file."""

    def __init__(self, command, log, env, **options):
        self.log = log
        with log.open("w") as file:
            super().__init__(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                env={**os.environ, "PYTHONPATH": str(ROOT), **env},
                start_new_session=True,
                **options,
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait_for(self, text):
        wait_until(lambda: text in self.output or self.poll() is not None, text)
        assert text in self.output, self.output

    def ends_with(self, code):
        """Its output, once it has ended with this code, no traceback and no process left."""
        assert self.wait(PATIENCE) == code, self.output
        assert "Traceback" not in self.output, self.output
        assert not self._signal_group(0), "it left a process behind"
        return self.output

    def end(self):
        if self.poll() is None:
            self._signal_group(signal.SIGKILL)
        self.wait()

    def _signal_group(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)
            return True
        return False


class Processes(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._numbers = itertools.count()

    def start(self, *command, env=None, cwd=None, **options):
        log = self.folder / f"process-{next(self._numbers)}.log"
        process = Process(command, log, env or {}, cwd=cwd or self.folder, **options)
        self.callback(process.end)
        return process

    def gamesweep(self, *arguments, prefix=(), **options):
        launch = (sys.executable, "-m", "tests.support.launch")
        return self.start(*prefix, *launch, *arguments, **options)

    def scheduler(self, *arguments, **options):
        """The process, with its `file` and its `address`."""
        file = self.folder / f"scheduler-{next(self._numbers)}.json"
        command = ["scheduler", "--port", 0, "--scheduler-file", file, *LOOPBACK, *arguments]
        process = self.start(sys.executable, "-m", "dask", *command, **options)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), "the scheduler")
        process.file, process.address = file, json.loads(file.read_text())["address"]
        return process

    def worker(self, scheduler, *arguments, prefix=(), **options):
        command = ["worker", scheduler.address, "--nthreads", 1, "--no-nanny", *LOOPBACK]
        dask = (sys.executable, "-m", "dask")
        process = self.start(*prefix, *dask, *command, *arguments, **options)
        process.wait_for("Registered to")
        return process
