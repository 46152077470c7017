"""What the estimates of a sweep's time and disk need to know about its accuracies."""

import functools
import random
import zlib
from fractions import Fraction

from gamesweep.pipeline.accuracies.block import block_of
from gamesweep.pipeline.config.axes import Interval
from gamesweep.pipeline.points import Design, PointTable, Sample

_PROBES = 256
_ROWS_PER_GROUP = 2**19


@functools.lru_cache(16)
def probes(points: Design) -> list[tuple[Fraction, ...]]:
    """Return the accuracies of a fixed random choice of a design's points."""
    # Starting SciPy's sampler is slow, and a sample's consecutive points are scattered anyway.
    chance, run = random.Random(0), min(32 if isinstance(points, Sample) else 1, points.size)
    starts = (chance.randrange(points.size - run + 1) for _ in range(_PROBES // run))
    blocks = (block_of(points, start, start + run) for start in starts)
    return [block.exact(at) for block in blocks for at in range(run)]


@functools.lru_cache(16)
def stored_bytes(points: Design) -> tuple[float, float]:
    """Estimate the bytes on disk of one point's accuracies, and of its labels."""
    if isinstance(points, PointTable):
        some = points.rows[:2000].to_pydict()
        sizes = {name: len(zlib.compress(repr(c).encode())) / len(c) for name, c in some.items()}
        return sum(map(sizes.pop, points.names)), sum(sizes.values())
    rows = min(points.size, _ROWS_PER_GROUP)
    return sum(
        # Parquet stores each distinct value once, and those of a grid compress by half.
        7 if isinstance(axis, Interval) else 4 * min(axis.count, rows) / rows + (axis.count > 5000)
        for axis in getattr(points, "axes", ())
    ), 0


def preparing_seconds(points: Design) -> float:
    """Estimate the seconds that it takes to turn all of a design's points into blocks."""
    each = 4e-6 if isinstance(points, PointTable) else 5e-9
    return min(points.size, 10**300) * points.dimensions * each
