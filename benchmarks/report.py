"""The report of a large run: its time, its memory and the size of its page."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rows import Row, run_gamesweep, truel_config

_GB, _MB = 1e9, 1e6


def measure(quick: bool) -> Iterator[Row]:
    counts = (100, 100, 200) if quick else (400, 500, 500)
    work = f"the report of {counts[0] * counts[1] * counts[2]:.0e} truel points"
    with tempfile.TemporaryDirectory() as scratch:
        config, out = truel_config(Path(scratch), *counts), Path(scratch, "cube")
        run_gamesweep("run", config, "--out", out)
        usage = run_gamesweep("report", out)
        page = Path(usage.stdout.strip()).read_bytes()
    if b"Thinned to" not in page:
        raise AssertionError("the page does not say that it thins the data")
    memory, size = usage.peak_memory / _GB, len(page) / _MB
    in_time = None if quick else usage.seconds < 60
    yield Row(f"{work}, whole process", f"{usage.seconds:.0f} s", "a minute at 1e8 points", in_time)
    yield Row(f"{work}, peak memory", f"{memory:.2f} GB", "under 2 GB", memory < 2)
    yield Row(f"{work}, size of the page", f"{size:.1f} MB", "under 15 MB", size < 15)
