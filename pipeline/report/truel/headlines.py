"""Summarise a run's truels in sentences, for the top of the report."""

import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy.integrate import quad

from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.truel.maps import FIRINGS, Truels, rules_held
from gamesweep.pipeline.report.words import listing, number, percent
from gamesweep.pipeline.units import count
from gamesweep.solvers.truel.frontier import threshold
from gamesweep.solvers.truel.rules import RANKS

LIKELIEST = """\
CASE WHEN win1 IS NULL THEN 'none'
  WHEN win1 > greatest(win2, win3) + 1e-12 THEN lineup[1]
  WHEN win2 > greatest(win1, win3) + 1e-12 THEN lineup[2]
  WHEN win3 > greatest(win1, win2) + 1e-12 THEN lineup[3]
  ELSE 'tie' END"""

_SHARES = {
    "air_best": "air_verdict = 'better'",
    "unequal_air_best": "unequal AND air_verdict = 'better'",
    "unequal_weakest_likeliest": "unequal AND likeliest = 'W'",
}

EQUILIBRIA = """\
SELECT firing, air, sum(copies)::BIGINT AS points,
  coalesce(sum(copies) FILTER (several), 0)::BIGINT AS with_several
FROM (
  SELECT firing, air, x1, x2, x3, count(*) FILTER (chosen) AS copies, bool_or(NOT chosen) AS several
  FROM truel_equilibria GROUP BY ALL
)
GROUP BY ALL ORDER BY ALL"""


def tally_sql(source: Source) -> str:
    """Return SQL that counts a run's truels by rules and outcome, for the report's summary."""
    counted = {"points": "true", "unsolved": "win1 IS NULL", "unequal_points": "unequal", **_SHARES}
    columns = [f"count(*) FILTER ({which}) AS {name}" for name, which in counted.items()]
    weight = " coalesce(weight, 1) AS weight," * design.is_refined(source, "truel")
    for name, which in counted.items() if weight else ():
        columns.append(f"coalesce(sum(weight) FILTER ({which}), 0) AS {name}_weight")
    listed = ",\n  ".join(columns).replace(" FILTER (true)", "")
    return f"""\
SELECT firing, air, cycle,
  {listed}
FROM (
  SELECT firing, air, cycle, air_verdict, win1,{weight}
    weak < middle AND middle < strong AS unequal,
{textwrap.indent(LIKELIEST, "    ")} AS likeliest
  FROM truel
)
GROUP BY ALL ORDER BY ALL"""


@cache
def air_volume(cycle: str) -> float:
    """Return the share of all truels in which the weakest does best to shoot into the air.

    The share is by volume of the accuracies `weak < middle < strong`, in fixed firing order.
    """
    return quad(lambda strong: 3 * strong**2 * air_area(cycle, strong), 0, 1, epsabs=1e-7)[0]


def air_area(cycle: str, strong: float) -> float:
    """Return the share of truels in which the weakest does best to miss, for one value of `strong`.

    The share is by area of the accuracies `weak < middle < strong`, in fixed firing order.
    """

    def height(part: float) -> float:
        return max(0, part - threshold(cycle, part * strong, strong) / strong)

    # The frontier can be steep and narrow, and an unguided quadrature may step over it.
    return 2 * quad(height, 0, 1, points=np.linspace(0, 1, 9), epsabs=1e-8, limit=200)[0]


def headlines(source: Source) -> list[str]:
    parts = (_air_in_fixed_order, air_under_other_rules, _winners, _several_equilibria)
    weighted = [design.WEIGHTED] * design.is_refined(source, "truel")
    return [*(sentence for part in parts for sentence in part(source)), *weighted]


def air_under_other_rules(source: Source) -> Iterator[str]:
    for firing in ("random", "simultaneous"):
        if tally := _total(source, firing=firing, air="allowed"):
            best, points = tally["air_best"], count(tally["points"], "point")
            verdict = f"strictly best at {best:,} of" if best else "never strictly best in"
            yield f"Under {FIRINGS[firing]} the air is {verdict} the run's {points}."


def _air_in_fixed_order(source: Source) -> Iterator[str]:
    for cycle in ("WMS", "WSM"):
        if not (tally := _total(source, firing="fixed", air="allowed", cycle=cycle)):
            continue
        turns = ", ".join(RANKS[rank] for rank in cycle)
        among, which = "", ""
        if tally["unequal_points"]:
            among, which = "unequal_", " with three different accuracies"
        best, points = tally[f"{among}air_best"], tally[f"{among}points"]
        part = _percent(tally, f"{among}air_best", f"{among}points")
        share = f"at {part} of the run's {points:,} points"
        if points == 1:
            share = "at the run's one point"
        verdict = "is strictly best" if best or points > 1 else "is not strictly best"
        yield (
            f"When the turns go {turns}, the air {verdict} for the weakest {share}{which}. "
            + _true_share(source, cycle)
        )


def _true_share(source: Source, cycle: str) -> str:
    sentence = f"Integrated over the whole cube, the true share is {air_volume(cycle):.2%}"
    low, high = Truels(source, "fixed", "allowed").strong.ends or (0, 1)
    if 0 < low == high:
        area = air_area(cycle, high)
        sentence += f"; where the strongest's accuracy is {number(high)}, {area:.2%}"
    return sentence + "."


def _winners(source: Source) -> Iterator[str]:
    for firing, words in FIRINGS.items():
        by_air = {air: _total(source, firing=firing, air=air) for air in ("allowed", "forbidden")}
        shares = [
            f"{_percent(tally, 'unequal_weakest_likeliest', 'unequal_points')} with the air {air}"
            for air, tally in by_air.items()
            if tally.get("unequal_points")
        ]
        if shares:
            yield (
                f"Under {words}, how often is the weakest the likeliest winner? Of the points with "
                f"three different accuracies, at {listing(shares)}."
            )
        if unsolved := _total(source, firing=firing).get("unsolved"):
            yield f"Under {words} there is no pure equilibrium at {count(unsolved, 'point')}."


def _several_equilibria(source: Source) -> Iterator[str]:
    rows = source.records(EQUILIBRIA) if "truel_equilibria" in source.tables else []
    counted = {(row["firing"], row["air"]): row for row in rows}
    for firing, words in FIRINGS.items():
        if shares := [
            f"{percent(row['with_several'] / row['points'])} of the "
            f"{count(row['points'], 'point')} with the air {air}"
            for (rule, air), row in counted.items()
            if rule == firing
        ]:
            yield f"Under {words} there are several equilibria at {listing(shares)}."
    uncounted = {firing for firing, air in rules_held(source) if (firing, air) not in counted}
    sentence = "Where a point has several equilibria, the figures and shares use one of them."
    if "simultaneous" in uncounted:
        sentence += " Under simultaneous fire that is common."
    yield sentence + " To count them, sweep with all_equilibria = true." * bool(uncounted)


def _percent(tally: dict[str, Any], part: str, whole: str) -> str:
    by = "_weight" if "points_weight" in tally else ""
    return percent(tally[part + by] / tally[whole + by])


def _total(source: Source, **wanted: str) -> dict[str, Any]:
    """Return the run's counts of truels by outcome under the `wanted` rules, or {} for none."""
    rows = source.rows(tally_sql(source)).where(**wanted)
    counts = {name: column for name, column in rows.columns.items() if column.dtype != object}
    return {name: column.sum().item() for name, column in counts.items()} if len(rows) else {}
