"""The largest games, each run to its end, and an estimate of how they would spread further."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import gamesweep
import gamesweep.pipeline.config
from benchmarks.rows import CORES, Row, Usage, run_gamesweep
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.pipeline.sweeps.bidding.graph import outline_of
from gamesweep.pipeline.sweeps.bidding.outline import Outline
from gamesweep.pipeline.sweeps.bidding.partition import BiddingPartition

_WORKERS = 100
_STORAGE_RATE = 1e9
"""Bytes a second that the workers' shared storage is taken to deliver, to all together."""


def measure(presets: Sequence[str]) -> Iterator[Row]:
    """A preset with several card counts is run a count at a time, into its one folder."""
    run_gamesweep("bidding", "--cards", 6)  # Compiles.
    for preset in presets:
        out = Path("outputs", preset)
        if out.exists():
            raise SystemExit(f"{out} exists, so the run would only resume. Move it away first.")
        partitions = gamesweep.pipeline.config.load(preset, GAMES).partitions
        for partition in (each for each in partitions if isinstance(each, BiddingPartition)):
            cards = ("--set", f"bidding.cards={partition.cards}")
            usage = run_gamesweep("run", preset, *cards, "--out", out, "--workers", CORES)
            yield from _rows(partition, usage, gamesweep.open_results(out))


def _rows(partition: BiddingPartition, usage: Usage, results: gamesweep.Results) -> Iterator[Row]:
    games = results.sql(f"select error_bound from bidding_games where cards = {partition.cards}")
    work = f"{partition.cards} cards `{partition.rules.objective}`, {partition.ordering}"
    yield Row(
        work,
        f"{usage.seconds:.0f} s, {usage.core_seconds:.0f} core-seconds, "
        f"{usage.peak_memory / 1e9:.2f} GB, error bound {max(games[0].to_pylist()):.1e}, "
        f"{results.record.attempts[-1].tasks:,} tasks, {usage.bytes_moved / 1e9:.1f} GB moved",
    )
    outline = outline_of(partition.problem(0))
    if outline.checkpointed and not partition.rules.face_up:
        computing, moving = _spread(outline, usage), usage.bytes_moved / _STORAGE_RATE
        yield Row(
            f"an estimate for {_WORKERS} one-core workers",
            f"{computing:.0f} s of computing, and up to {moving:.0f} s more for the checkpoints",
        )


def _spread(outline: Outline, usage: Usage) -> float:
    """A layer takes as many rounds as its tasks need, and the two ends take one task each."""
    seconds = outline.seconds(0, outline.split.start + 1) + outline.seconds(outline.split.stop)
    for left in outline.split[1:]:
        tasks = outline.tasks_in(left)
        seconds += math.ceil(tasks / _WORKERS) * outline.seconds(left, left + 1) / tasks
    return seconds * usage.core_seconds / outline.seconds(0)
