"""How long a first answer takes: with no compiled kernels, against the same with all of them."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks.rows import GAMESWEEP, Row, run_process

_README = Path(__file__).parents[1] / "README.md"
_ENGINE = (
    "from gamesweep import shootout; from gamesweep.solvers.compiling import only_compiled\n"
    "with only_compiled(True): shootout.solve_many([[0.2, 0.7, 0.4]], firing='simultaneous')"
)


def measure(quick: bool) -> Iterator[Row]:
    air_map, duel = re.findall(r"```python\n(.*?)```", _README.read_text(), re.DOTALL)
    small = {
        "The README's map": [sys.executable, "-c", air_map],
        "The README's duel": [sys.executable, "-c", f"import gamesweep\n{duel}"],
        "The README's bids": [GAMESWEEP, "bidding", "--cards", 4, "--upcard", 2],
        "Three firing at once": [GAMESWEEP, "shootout", 0.2, 0.7, 0.4, "--firing", "simultaneous"],
    }
    for work, command in small.items():
        (empty, first), (full, later) = _empty_and_full(command)
        assert first == later, f"{work} depends on the cache"
        measured = f"{empty:.1f} s with an empty cache, {full:.1f} s with a full one"
        yield Row(work, measured, "at most twice as long", empty <= 2 * full)
    large = {
        "`run demo`": [GAMESWEEP, "run", "demo"],
        "The engine": [sys.executable, "-c", _ENGINE],
    }
    for work, command in () if quick else large.items():
        (empty, _), (full, _) = _empty_and_full(command)
        yield Row(work, f"{full:.1f} s, and {empty - full:.1f} s more on first use")


def _empty_and_full(command: list[object]) -> Iterator[tuple[float, str]]:
    """Yield the time and the output with a new cache, and with the user's own once it is full."""
    with tempfile.TemporaryDirectory() as cache:
        yield _in_new_folder(command, NUMBA_CACHE_DIR=cache)
    _in_new_folder(command)
    yield _in_new_folder(command)


def _in_new_folder(command: list[object], **variables: str) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        usage = run_process(*command, env=os.environ | variables)
    return usage.seconds, usage.stdout
