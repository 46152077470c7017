"""Estimate a truel partition's time, disk and memory. The estimate decides no result and no file.

`benchmarks/truel_estimates.py` compares it with measurements.
"""

import functools
from collections import Counter
from fractions import Fraction
from itertools import repeat
from math import prod
from statistics import fmean

from gamesweep.pipeline.accuracies.estimates import preparing_seconds, probes, stored_bytes
from gamesweep.pipeline.plan import Estimate
from gamesweep.pipeline.points import Design, Grid
from gamesweep.solvers.truel.exact import Truel
from gamesweep.solvers.truel.frontier import STEPS
from gamesweep.solvers.truel.rules import Accuracies, Air, Cycle, Firing, Rules
from gamesweep.solvers.truel.tolerances import SMALLEST_CHANCE

FRONTIER_ESTIMATE = Estimate(
    rows=len(Cycle) * (STEPS + 1) * (STEPS + 2) // 2,
    tasks=1,
    core_seconds=0.1,
    disk=150_000,
    task_memory=10_000_000,
)

_FOOTER_BYTES = 6000
_TASK_SECONDS = 0.01
_WRITING_SECONDS_PER_BYTE = 9e-9
_SOLVING_SECONDS = {Firing.FIXED: 4e-8, Firing.RANDOM: 1e-7, Firing.SIMULTANEOUS: 2e-7}
_JUDGING_SECONDS = 5e-7
_EXACT_SECONDS = 4e-3
_ANSWER_BYTES = 6.2
_OTHER_BYTES = 0.6
_EQUILIBRIA_OF_A_VOLLEY = 1.4


def estimate(points: Design, rules: Rules, share: Fraction, parts: int, every: bool) -> Estimate:
    """Estimate the truels at a `share` of the points, with `every` equilibrium or only one."""
    count = max(1, round(points.size * share))
    typical = (_typical(tuple(map(_stand_in, x, repeat(x))), rules, every) for x in probes(points))
    rows, answers, echoes = map(fmean, zip(*typical, strict=True))
    accuracies, labels = stored_bytes(points)
    size = answers * _ANSWER_BYTES + echoes * accuracies / 2
    # The table `truel` stores each accuracy by seat and by rank, and a price that is like one.
    size += accuracies * (1 if every else 2.3) + labels + min(rows, 4) * _OTHER_BYTES
    seconds = _SOLVING_SECONDS[rules.firing] + every * _JUDGING_SECONDS
    seconds += _share_too_small(points) * _EXACT_SECONDS + size * _WRITING_SECONDS_PER_BYTE
    fullest = min(points.size, 2 * count) // parts  # A filter fills some blocks more than others.
    # A config may ask for more points than a float can count.
    seconds = min(count, 10**300) * seconds + min(parts, 10**300) * _TASK_SECONDS
    return Estimate(
        rows=round(count * Fraction(rows)),
        tasks=parts,
        core_seconds=seconds + preparing_seconds(points),
        disk=round(count * Fraction(size)) + parts * _FOOTER_BYTES,
        task_memory=round(40 * points.size // parts + fullest * (70 * rows + 3 * size)),
    )


def _stand_in(accuracy: Fraction, point: Accuracies) -> Fraction:
    """Return 0 or 1 as it is, and for another accuracy a typical one of the same rank."""
    return accuracy if accuracy in (0, 1) else Fraction(31 + 22 * sorted(point).index(accuracy), 97)


@functools.cache
def _typical(point: Accuracies, rules: Rules, every: bool) -> tuple[float, float, float]:
    """Return a truel's number of rows, of answers, and of answers that only echo an accuracy.

    An accuracy of 0 or 1 can change these tenfold, so those few cases are solved.
    """
    if not {0, 1} & set(point):
        rows = _EQUILIBRIA_OF_A_VOLLEY if every and rules.firing is Firing.SIMULTANEOUS else 1
        return rows, 3 * rows + (rules.air is Air.ALLOWED and not every), 0
    solution = (truel := Truel(point, rules)).solve()
    plays = list(map(truel.wins, solution.equilibria if every else solution.equilibria[:1]))
    repeats = Counter(each for wins in plays for each in enumerate(wins) if 0 < each[1] < 1)
    stored = [x for (_, x), count in repeats.items() for _ in range(min(count, 2))]
    echoes = sum(x in point or 1 - x in point for x in stored)
    return len(plays), len(stored) - echoes + bool(solution.air_gain and not every), echoes


def _share_too_small(points: Design) -> float:
    """Return the share of points with a chance of a hit or a miss too small for the kernels."""
    edge = Fraction(SMALLEST_CHANCE)
    if not isinstance(points, Grid):
        return fmean(any(0 < min(x, 1 - x) < edge for x in point) for point in probes(points))
    others = prod(
        axis.count_below(1 - edge) - axis.count_below(edge) + (axis.first == 0) + (axis.last == 1)
        for axis in points.axes
    )
    return 1 - others / points.size
