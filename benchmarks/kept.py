"""Kept games: their size, one lookup, and batches; and the exploitability of random bids.

The two presets are run into `outputs/` unless they are there, which takes half an hour.
"""

import json
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gamesweep
from benchmarks.rows import CORES, Row, run_gamesweep, run_process
from gamesweep.solvers.bidding import OptimalPolicy, Position, Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.optimal.solution import solve_start

_MOST_BYTES = {"goofspiel-13-win-kept": 10e9, "goofspiel-13-kept": 1e9}
_BATCHES = (1_000, 100_000, 1_000_000)
_AT_RANDOM = """
from gamesweep import bidding
evenly = lambda positions: positions.mine / positions.mine.sum(axis=1, keepdims=True)
print(bidding.exploitability(evenly, {cards}, objective="points", batch=True))
"""


def measure(quick: bool) -> Iterator[Row]:
    for preset, most in _MOST_BYTES.items():
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch if quick else "outputs", preset)
            cards = ("--set", "bidding.cards=10") if quick else ()
            run_gamesweep("run", preset, *cards, "--out", out, "--workers", CORES)
            work = f"`{preset}`{' with 10 cards' if quick else ''}"
            size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
            verdict = None if quick else size < most
            yield Row(f"{work}, on disk", f"{size / 1e9:.2f} GB", f"{most / 1e9:g} GB", verdict)
            yield _one_at_a_time(work, out)
            yield from _in_batches(work, out)
    cards = 9 - quick
    usage = run_process(sys.executable, "-c", _AT_RANDOM.format(cards=cards))
    assert math.isclose(float(usage.stdout), (cards**2 - 1) / 6)
    yield Row(
        f"exploitability of random bids, {cards} shuffled cards for points, in batches",
        f"{usage.seconds:.0f} s, {usage.peak_memory / 1e9:.1f} GB",
    )


def _one_at_a_time(work: str, out: Path) -> Row:
    usage = run_process(sys.executable, "-m", "benchmarks.kept", out)
    slowest, count = json.loads(usage.stdout)
    return Row(
        f"{work}, the slowest of {count} positions, each with every upcard",
        f"{slowest:.2f} s, {usage.peak_memory / 1e9:.2f} GB",
        "2 s, 1 GB",
        slowest < 2 and usage.peak_memory < 1e9,
    )


def _in_batches(work: str, out: Path) -> Iterator[Row]:
    policy = gamesweep.open_results(out).policy(in_memory=True)
    positions, _ = policy.sample(max(_BATCHES))
    for size in _BATCHES:
        start = time.perf_counter()
        for first in range(0, max(_BATCHES), size):
            policy.lookup(Positions(*(array[first : first + size] for array in positions)))
        rate = max(_BATCHES) / (time.perf_counter() - start)
        yield Row(
            f"{work}, in memory, in batches of {size:,}",
            f"{rate:,.0f} positions a second on one core",
            "100,000" if size > min(_BATCHES) else "",
            rate >= 100_000 if size > min(_BATCHES) else None,
        )


def _time_positions(out: str) -> tuple[float, int]:
    """Each from a policy that is opened for it, so that nothing is at hand."""

    def policy() -> OptimalPolicy:
        return gamesweep.open_results(out).policy()

    positions, _ = policy().sample(60)
    seconds = []
    for *held, _, lead, _ in zip(*positions, strict=True):
        cards = (tuple((each.nonzero()[0] + 1).tolist()) for each in held)
        start, opened = time.perf_counter(), policy()
        solve_start(Game(opened.rules, Position(*cards, int(lead))), opened.upcard)
        seconds.append(time.perf_counter() - start)
    return max(seconds), len(seconds)


if __name__ == "__main__":
    print(json.dumps(_time_positions(sys.argv[1])))
