"""The checks that `verify` runs on truels: properties of every row, and exact samples."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block
from gamesweep.pipeline.accuracies.checks import holds, row_of, sample_of
from gamesweep.pipeline.plan import Check, Table
from gamesweep.pipeline.sweeps.truel.tables import EQUILIBRIA, FRONTIER, TRUEL
from gamesweep.solvers.truel.exact import Truel
from gamesweep.solvers.truel.frontier import STEPS, threshold
from gamesweep.solvers.truel.rules import AIR, SEATS, Air, Firing, Rules, Verdict
from gamesweep.solvers.truel.tolerances import TOLERANCE

_ON_THE_GRID = "the points are the config's"
_SOLVED_AGAIN = "a sample solved again exactly"


def check_truel(rows: pa.Table, block: Block, rules: Rules) -> Iterator[Check]:
    placed = _placed(TRUEL, _by_seat(rows, "x"), block)
    yield placed
    yield _chances_sum(TRUEL, rows, rules)
    yield holds(TRUEL, "air_verdict is the sign of air_gain", _verdict_fits(rows, rules))
    if placed.failure is None:
        faults = (
            _difference(rows, at, _truel_row(Truel(block.exact(at), rules)))
            for at in sample_of(rows.num_rows)
        )
        yield Check(TRUEL.name, _SOLVED_AGAIN, next(filter(None, faults), None))


def check_equilibria(rows: pa.Table, block: Block, rules: Rules) -> Iterator[Check]:
    chosen = np.flatnonzero(rows["chosen"].fill_null(False).to_numpy())
    accuracies = _by_seat(rows, "x")
    placed = _placed(EQUILIBRIA, accuracies[:, chosen], block)
    yield placed
    yield _chances_sum(EQUILIBRIA, rows, rules)
    if placed.failure is None:
        faults = (
            _equilibria_difference(rows, chosen[at], Truel(block.exact(at), rules))
            for at in sample_of(len(chosen))
        )
        yield Check(EQUILIBRIA.name, _SOLVED_AGAIN, next(filter(None, faults), None))


def check_frontier(rows: pa.Table, nodes: int) -> Iterator[Check]:
    missing = None if rows.num_rows == nodes else f"it has {rows.num_rows:,} of {nodes:,} rows"
    yield Check(FRONTIER.name, "the mesh is whole", missing)
    thresholds = rows["threshold"].to_numpy()
    yield holds(FRONTIER, "thresholds lie in [0, 1]", (thresholds >= 0) & (thresholds <= 1))
    faults = (_difference(rows, at, _node(row_of(rows, at))) for at in sample_of(rows.num_rows))
    yield Check(FRONTIER.name, _SOLVED_AGAIN, next(filter(None, faults), None))


def _placed(table: Table, accuracies: np.ndarray, block: Block) -> Check:
    found, wanted = accuracies.shape[1], len(block)
    if found != wanted:
        return Check(table.name, _ON_THE_GRID, f"it has {found:,} points, not {wanted:,}")
    return holds(table, _ON_THE_GRID, (accuracies == block.x).all(axis=0))


def _chances_sum(table: Table, rows: pa.Table, rules: Rules) -> Check:
    """Check that the win chances sum to 1, or to 0 if the fight never ends.

    Under simultaneous fire they may sum to less, since all can fall at once.
    """
    accuracies, targets, wins = (_by_seat(rows, name) for name in ("x", "target", "win"))
    total = wins.sum(axis=0)
    fires = targets != AIR
    ends = (fires & (accuracies > 0)).any(axis=0)
    least = ends * (rules.firing is not Firing.SIMULTANEOUS)
    # An accuracy that rounds to 0 may still end the fight.
    most = fires.any(axis=0)
    lawful = (wins >= 0).all(axis=0) & (total >= least - TOLERANCE) & (total <= most + TOLERANCE)
    no_equilibrium = np.isnan(wins).all(axis=0) & np.isnan(targets).all(axis=0)
    return holds(table, "chances sum as they should", lawful | no_equilibrium)


def _verdict_fits(rows: pa.Table, rules: Rules) -> np.ndarray:
    import pyarrow.compute as pc

    gain = rows["air_gain"].to_numpy()
    sign = pc.index_in(rows["air_verdict"], pa.array(list(Verdict))).to_numpy() - 1.0
    null = np.isnan(gain) & np.isnan(sign)
    if rules.air is Air.FORBIDDEN:
        return null
    return (np.sign(gain) == sign) | (null & rows["target1"].is_null().to_numpy())


def _truel_row(truel: Truel) -> dict[str, Any]:
    solution = truel.solve()
    return {
        **_named_by_seat("target", solution.targets),
        **_named_by_seat("win", solution.wins),
        **dict(zip(("weak", "middle", "strong"), sorted(truel.accuracy.values()), strict=True)),
        "air_gain": solution.air_gain,
        "air_verdict": solution.air_verdict,
        "peace_price": solution.peace_price,
        "lineup": solution.lineup,
        "cycle": solution.lineup.cycle,
    }


def _equilibria_difference(rows: pa.Table, chosen_row: int, truel: Truel) -> str | None:
    """Compare a truel's stored equilibria with exact ones, and describe the first difference.

    `chosen_row` is the row of the reported equilibrium. Return None if all agree.
    """
    solution = truel.solve()
    place = solution.equilibria.index(solution.targets) if solution.targets else 0
    for at, targets in enumerate(solution.equilibria, chosen_row - place):
        exact = {
            **_named_by_seat("x", tuple(truel.accuracy.values())),
            **_named_by_seat("target", targets),
            **_named_by_seat("win", truel.wins(targets)),
        }
        if not 0 <= at < rows.num_rows:
            return f"the equilibrium {targets} of row {chosen_row + 1:,}'s point is missing"
        if difference := _difference(rows, at, exact):
            return difference
    return None


def _node(row: Mapping[str, Any]) -> dict[str, Any]:
    middle, strong = (Fraction(round(row[name] * STEPS), STEPS) for name in ("middle", "strong"))
    return {
        "middle": middle,
        "strong": strong,
        "threshold": threshold(row["cycle"], middle, strong),
    }


def _difference(rows: pa.Table, at: int, exact: Mapping[str, Any]) -> str | None:
    row = row_of(rows, at)
    for name, wanted in exact.items():
        found = row[name]
        if isinstance(wanted, Fraction) and found is not None:
            wanted = float(wanted)
            # A gain is a difference of chances, so near the frontier its error is absolute.
            slack = TOLERANCE if name == "air_gain" else 0
            if isclose(found, wanted, rel_tol=TOLERANCE, abs_tol=slack):
                continue
        if found != wanted:
            return f"row {at + 1:,} has {name} = {found}, not {wanted}"
    return None


def _by_seat(rows: pa.Table, name: str) -> np.ndarray:
    """Return the seats' columns `name1` to `name3` as one array, with NaN for null."""
    return np.array([rows[f"{name}{seat}"].to_numpy() for seat in SEATS])


def _named_by_seat(name: str, values: tuple[Any, ...] | None) -> dict[str, Any]:
    return {f"{name}{seat}": values[seat - 1] if values else None for seat in SEATS}
