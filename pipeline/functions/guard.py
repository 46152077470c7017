"""End a child process, and every program that it started, when it or its worker has ended.

A thread in the child could not do that, since the user's code may hold the GIL or crash. So the
child forks a guard before it loads anything, which is why this file imports so little.
"""

import contextlib
import os
import select
import signal

IS_POSSIBLE = hasattr(os, "fork")


def start(lifeline: int) -> None:
    """Fork the guard. `lifeline` is a pipe that only the worker holds open."""
    if not IS_POSSIBLE:
        return
    guarded = os.getpid()
    if middle := os.fork():
        os.close(lifeline)
        os.waitpid(middle, 0)
    elif not os.fork():  # A grandchild, so that the user's own `os.wait()` never waits for it.
        for pipe in (0, 1):
            os.close(pipe)
        with contextlib.suppress(BaseException):
            _wait(guarded, lifeline)
            kill_family(guarded)
        os._exit(0)
    else:
        os._exit(0)


def _wait(guarded: int, lifeline: int) -> None:
    import psutil

    (poll := select.poll()).register(lifeline)
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(guarded)
        while not poll.poll(200) and process.status() != psutil.STATUS_ZOMBIE:
            pass


def kill_family(leader: int) -> None:
    """Kill a process, its descendants, and the orphans that are left in its process group."""
    import psutil

    family = []
    with contextlib.suppress(psutil.Error):
        family = [process := psutil.Process(leader), *process.children(recursive=True)]
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()
    if IS_POSSIBLE:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
