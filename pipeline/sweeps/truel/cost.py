"""Estimate a truel partition's time, disk and memory from a few hundred of its points.

The estimate decides no result and no file. `benchmarks/truel_estimates.py` compares it with
measurements.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import ceil, prod
from statistics import fmean

from gamesweep.pipeline.plan import Estimate
from gamesweep.pipeline.points import Design, Grid
from gamesweep.pipeline.sweeps.truel import lineups
from gamesweep.solvers.truel.exact import Truel
from gamesweep.solvers.truel.frontier import STEPS, threshold
from gamesweep.solvers.truel.rules import Accuracies, Air, Cycle, Firing, Lineup, Rules
from gamesweep.solvers.truel.tolerances import ROUNDING, SMALLEST_CHANCE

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
_ANSWER_BYTES = 6.2
_OTHER_BYTES = 0.6
_EQUILIBRIA_OF_A_VOLLEY = 1.4
_MOST_SOLVED = 32
_POINTS_TO_ONE_SOLVED = 500
# The exact solver's time for short fractions, and the length of a point that doubles it.
_EXACT_SECONDS = {Firing.FIXED: 3e-3, Firing.RANDOM: 3e-3, Firing.SIMULTANEOUS: 6e-3}
_DOUBLING_BITS = 3000


def estimate(
    points: Design, rules: Rules, kept: tuple[Lineup, ...], parts: int, every_equilibrium: bool
) -> Estimate:
    count = lineups.count(points, kept)
    probes = lineups.probes(points, kept) or points.probes
    rows_per_point, answer_bytes = _answers(points, probes, rules, every_equilibrium)
    # The table `truel` stores each accuracy twice, by seat and by rank, and the price of peace
    # compresses like an accuracy.
    accuracy_bytes = sum(points.coordinate_bytes) * (1 if every_equilibrium else 2.3)
    point_bytes = answer_bytes + accuracy_bytes + points.label_bytes + rows_per_point * _OTHER_BYTES
    seconds_per_point = (
        _SOLVING_SECONDS[rules.firing]
        + _JUDGING_SECONDS * every_equilibrium
        + _exact_seconds(points, probes, rules) * (1 + every_equilibrium)
        + point_bytes * _WRITING_SECONDS_PER_BYTE
    )
    # A filter leaves some blocks about twice as full as the average.
    fullest = min(points.size, 2 * count) // parts
    return Estimate(
        rows=round(count * Fraction(rows_per_point)),
        tasks=parts,
        core_seconds=_times(parts, _TASK_SECONDS)
        + _times(count, seconds_per_point)
        + _times(points.size * points.dimensions, points.seconds_per_coordinate),
        disk=round(count * Fraction(point_bytes)) + parts * _FOOTER_BYTES,
        task_memory=round(
            40 * points.size // parts + fullest * (70 * rows_per_point + 3 * point_bytes)
        ),
    )


def _answers(
    points: Design, probes: Sequence[Accuracies], rules: Rules, every_equilibrium: bool
) -> tuple[float, float]:
    """Estimate the mean number of table rows per truel, and the bytes that its win chances take.

    Where an accuracy is 0 or 1, or two are equal, there are more equilibria and the chances
    compress well. So a few such points are solved, more of them the more common they are.
    """
    has_gain = rules.air is Air.ALLOWED and not every_equilibrium
    is_volley = rules.firing is Firing.SIMULTANEOUS
    rows = _EQUILIBRIA_OF_A_VOLLEY if every_equilibrium and is_volley else 1.0
    size = (3 * rows + has_gain) * _ANSWER_BYTES
    special = [point for point in probes if len({0, 1, *map(float, point)}) < 5]
    share = len(special) / len(probes)
    costs, most = (
        points.coordinate_bytes,
        min(_MOST_SOLVED, 1 + points.size // _POINTS_TO_ONE_SOLVED),
    )
    solved = [
        _solved(point, rules, every_equilibrium, costs) for point in special[: ceil(share * most)]
    ]
    special_rows, special_size = map(fmean, zip(*solved or [(rows, size)], strict=True))
    return rows + share * (special_rows - rows), size + share * (special_size - size)


def _solved(
    point: Accuracies, rules: Rules, every_equilibrium: bool, costs: Sequence[float]
) -> tuple[float, float]:
    """Solve one truel, and return its number of table rows and the bytes that its chances take.

    A chance that equals 0, 1, an accuracy or 1 less an accuracy repeats, and so compresses.
    """
    short = tuple(Fraction(f"{float(x):.9g}") for x in point)
    truel = Truel(short, rules)
    solution = truel.solve()
    if every_equilibrium:
        by_seat = zip(*map(truel.wins, solution.equilibria), strict=True)
        answers = [chance for chances in by_seat for chance in _twice_at_most(chances)]
    else:
        answers = [*(solution.wins or ()), abs(solution.air_gain or Fraction(0))]
    known = {value: cost / 2 for x, cost in zip(short, costs, strict=True) for value in (x, 1 - x)}
    size = sum(known.get(answer, _ANSWER_BYTES) for answer in answers if 0 < answer < 1)
    return len(solution.equilibria) if every_equilibrium else 1, size


def _twice_at_most(chances: Sequence[Fraction]) -> list[Fraction]:
    """Keep each value at most twice, since further repeats take no space once compressed."""
    return [chance for at, chance in enumerate(chances) if chances[:at].count(chance) < 2]


def _exact_seconds(points: Design, probes: Sequence[Accuracies], rules: Rules) -> float:
    """Estimate the mean seconds per truel spent in fractions, where floats cannot decide."""
    too_small = list(filter(_is_too_small, probes))
    near_a_tie = [point for point in probes if _is_near_a_tie(point, rules)]
    share = _share_too_small(points) if isinstance(points, Grid) else len(too_small) / len(probes)
    # One or two probes may overstate a rare case, and each exact solve is costly.
    if len(near_a_tie) > 2:
        share = min(1, share + len(near_a_tie) / len(probes))
    bits = fmean(sum(x.denominator.bit_length() for x in point) for point in too_small or probes)
    return share * _EXACT_SECONDS[rules.firing] * (1 + bits / _DOUBLING_BITS) ** 1.5


def _is_too_small(point: Accuracies) -> bool:
    return _is_long(point) and any(0 < min(x, 1 - x) < SMALLEST_CHANCE for x in point)


def _is_long(point: Accuracies) -> bool:
    return any(x.denominator > 1 / ROUNDING for x in point)


def _is_near_a_tie(point: Accuracies, rules: Rules) -> bool:
    """Return whether a point is within rounding error of a tie between two targets."""
    doubles = [float(x) for x in point]
    weak, middle, strong = sorted(doubles)
    if rules.firing is not Firing.FIXED:
        rivals = combinations(point, 2)
        return _is_long(point) and any(0 < abs(x - y) < ROUNDING * min(x, 1 - x) for x, y in rivals)
    edge = threshold(Lineup.of(doubles).cycle, middle, strong)
    return rules.air is Air.ALLOWED and 0 < edge < 1 and abs(weak - edge) < 4 * ROUNDING


def _share_too_small(grid: Grid) -> float:
    """Return the share of points with a chance of a hit or a miss too small for the kernels."""
    edge = Fraction(SMALLEST_CHANCE)
    others = prod(
        axis.count_below(1 - edge) - axis.count_below(edge) + (axis.first == 0) + (axis.last == 1)
        for axis in grid.axes
    )
    return 1 - others / grid.size


def _times(count: int, seconds: float) -> float:
    """Multiply without overflow: a config may ask for more points than a float can count."""
    return min(count, 10**300) * seconds
