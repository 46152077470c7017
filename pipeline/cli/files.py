"""Open the destination of a command's output: a `--to` file, or standard output."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from gamesweep.pipeline.store.reader import Reader, refuse_inside
from gamesweep.solvers.errors import InputError


@contextlib.contextmanager
def destination(results: Reader, to: Path | None) -> Iterator[TextIO]:
    """Yield a stream for the output. An existing file is replaced only if writing succeeds."""
    if to is None:
        yield sys.stdout
        return
    if to.is_fifo() or to.is_char_device():
        with to.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    to = Path(os.path.realpath(os.path.expanduser(to)))
    refuse_inside(results, to)
    if to.is_dir() or not to.parent.is_dir():
        raise InputError(f"--to {to} must name a file in a folder that exists.")
    staged = to.with_name(f".{to.name}.{os.getpid()}")
    try:
        with staged.open("w", encoding="utf-8", newline="") as file:
            yield file
        staged.replace(to)
    finally:
        staged.unlink(missing_ok=True)
