"""A truel sweep beside pyarrow alone and beside xyzpy, and how it grows with its points."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.rows import CORES, Row, Usage, run_gamesweep, run_process, truel_config
from gamesweep.pipeline.store.parquet import write_parquet
from gamesweep.pipeline.sweeps.truel.tables import TRUEL

_GB = 1e9
_TABLES_HELD = 16


def measure(quick: bool) -> Iterator[Row]:
    """The quick form is ten times smaller, so start-up weighs more than the targets allow for."""
    side = 20 if quick else 100
    small, large = (10, 100) if quick else (100, 1000)
    depth = 1000
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _sweep(folder / "compile", 2, 2, 2)
        yield _against_xyzpy(folder, side)
        before = _sweep(folder / "small", small, 100, depth)
        shutil.rmtree(folder / "small")
        after = _sweep(folder / "large", large, 100, depth)
        points = large * 100 * depth
        yield from _against_pyarrow(folder / "large", after, points, judged=not quick)
        yield _growth("time", before.seconds, after.seconds, "s", points)
        yield _growth("memory", before.peak_memory / _GB, after.peak_memory / _GB, "GB", points)


def _sweep(out: Path, *counts: int) -> Usage:
    config = truel_config(out.parent, *counts)
    return run_gamesweep("run", config, "--out", out, "--workers", CORES)


def _against_pyarrow(out: Path, sweep: Usage, points: int, judged: bool) -> Iterator[Row]:
    work = f"a truel sweep of {points:.0e} points"
    alone = _write_again(sorted(out.glob("truel/*/*/*.parquet")), points)
    share = alone / sweep.seconds
    yield Row(
        f"{work}, whole process, against pyarrow alone",
        f"{share:.0%} of its rate ({sweep.seconds:.1f} s against {alone:.1f} s)",
        "at least 70% at 1e8 points",
        share >= 0.7 if judged else None,
    )
    memory = sweep.peak_memory / _GB
    yield Row(f"{work}, peak memory", f"{memory:.2f} GB", "under 2 GB", memory < 2)


def _write_again(files: list[Path], points: int) -> float:
    """Seconds to write the finished tables again, a few at a time. Reading them is not counted."""
    seconds, rows = 0.0, 0
    with ThreadPoolExecutor(CORES) as threads:
        for start in range(0, len(files), _TABLES_HELD):
            batch = files[start : start + _TABLES_HELD]
            tables = [pq.ParquetFile(file).read() for file in batch]
            copies = [f"{file}.again" for file in batch]
            began = time.perf_counter()
            list(threads.map(write_parquet, [TRUEL] * len(batch), tables, copies))
            seconds += time.perf_counter() - began
            rows += sum(map(len, tables))
            for file, copy in zip(batch, copies, strict=True):
                if abs(os.path.getsize(copy) / os.path.getsize(file) - 1) > 0.01:
                    raise AssertionError(f"{file} was written with other settings")
                os.remove(copy)
    if rows != points:
        raise AssertionError(f"the sweep wrote {rows:,} rows, not {points:,}")
    return seconds


def _growth(what: str, before: float, after: float, unit: str, points: int) -> Row:
    return Row(
        f"a truel sweep's {what}, from {points // 10:.0e} to {points:.0e} points",
        f"{after / before:.1f} times ({before:.2f} to {after:.2f} {unit})",
        "at most 10 times",
        after <= 10 * before,
    )


def _against_xyzpy(folder: Path, side: int) -> Row:
    ours = _sweep(folder / "cube", side, side, side)
    saved = folder / "xyzpy.h5"
    peer = run_process(sys.executable, Path(__file__).with_name("truel_xyzpy.py"), side, saved)
    _check_agreement(folder / "cube" / "truel", saved)
    return Row(
        f"a truel sweep of {side**3:.0e} points, whole process, against xyzpy on a Python function",
        f"{peer.seconds / ours.seconds:.1f} times as fast "
        f"({ours.seconds:.1f} s against {peer.seconds:.1f} s)",
    )


def _check_agreement(table: Path, saved: Path) -> None:
    """Floats alone cannot tell the targets on the frontier, so those points are left out."""
    import xyzpy

    ours, theirs = pq.read_table(table), xyzpy.load_ds(str(saved))
    decided = ours["air_gain"].to_numpy() != 0
    for column in ("win1", "win2", "win3", "air_gain"):
        found = theirs[column].transpose("x1", "x2", "x3").values.ravel()
        np.testing.assert_allclose(ours[column].to_numpy()[decided], found[decided], atol=1e-12)
