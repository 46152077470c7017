"""What a partition will take."""

from functools import cache

from pipeline.plan import Estimate
from pipeline.sweeps.truel.grid import Grid
from pipeline.sweeps.truel.sample import Sample
from solvers.truel.rules import Rules


@cache
def of_truel(rules: Rules, points: Grid | Sample, parts: int) -> Estimate:
    rows = points.kept()
    return Estimate(rows, parts, min(rows, 10**300) * 4e-7, 35 * rows, 150 * points.size // parts)


of_equilibria = of_truel
