"""The simplex method, on eight matrix games of one shape at once.

With the payoffs moved into [1, 2], the rival's mix is in proportion to the `y` that maximises
`sum(y)` under `payoffs @ y <= 1`, and mine is the dual solution. The tableau is the compact one,
with a label on each row and column that says whose variable stands there:

             0     1                 label j      the rival's column j
       -1  [ 2     1  |  1 ]         label -1-i   my row i
       -2  [ 1    1.5 |  1 ]
           [-1    -1  |  0 ]         A pivot swaps a row's label with a column's.

Every lane picks its own pivots, and one that has finished stands still until the others have.
Nothing here is trusted: `kernel.certify` judges the mixes that come out.
"""

from typing import NamedTuple

import numpy as np

from solvers.jit import helper
from solvers.lanes import (
    Grid,
    Lanes,
    Mask,
    Vector,
    anywhere,
    larger,
    spread,
    where,
)

_NEGLIGIBLE_COST = 1e-13
_PIVOTS_PER_LINE = 4  # Far beyond what a game needs unless it cycles.


class Tableau(NamedTuple):
    entries: Grid
    row_labels: Vector
    column_labels: Vector
    pivot_row: Vector
    pivot_column: Vector


@helper
def optimise(tableau: Tableau, rows: int, columns: int, first: Lanes, tolerance: float) -> None:
    """Pivot to the optimum, from payoffs in `entries`, starting with the column `first`.

    Entries up to `tolerance` are taken for round-off, and are no pivots.
    """
    _add_borders(tableau, rows, columns)
    entering, label, active = first, first, first == first
    for i in range(rows + 1):
        tableau.pivot_column[i] = _pick(tableau.entries[i], columns, entering)
    for _ in range(_PIVOTS_PER_LINE * (rows + columns)):
        leaving, pivot = _ratio_test(tableau, rows, columns, tolerance)
        active = active & (pivot > tolerance)
        leaving, entering = where(active, leaving, -1), where(active, entering, -1)
        _swap_labels(tableau, rows, columns, leaving, entering, label)
        _prepare_pivot(tableau, rows, columns, leaving, entering, where(active, 1 / pivot, 0))
        entering, label, improves = _price(tableau, rows, columns)
        _eliminate(tableau, rows, columns, entering)
        active = active & improves
        if not anywhere(active):
            return


@helper
def read_mixes(tableau: Tableau, rows: int, columns: int, mine: Vector, rivals: Vector) -> None:
    """Both players' weights, which are not negative but do not yet sum to 1."""
    for i in range(rows):
        weight = spread(0)
        for j in range(columns):
            weight = where(tableau.column_labels[j] == -1 - i, tableau.entries[rows][j], weight)
        mine[i] = larger(weight, 0)
    for j in range(columns):
        weight = spread(0)
        for i in range(rows):
            weight = where(tableau.row_labels[i] == j, tableau.entries[i][columns], weight)
        rivals[j] = larger(weight, 0)


@helper
def _add_borders(tableau: Tableau, rows: int, columns: int) -> None:
    for i in range(rows):
        tableau.entries[i][columns] = spread(1)
        tableau.row_labels[i] = spread(-1 - i)
    for j in range(columns):
        tableau.entries[rows][j] = spread(-1)
        tableau.column_labels[j] = spread(j)
    tableau.entries[rows][columns] = spread(0)


@helper
def _pick(vector: Vector, length: int, index: Lanes) -> Lanes:
    """Each lane's own entry of a vector."""
    picked, at = spread(0), spread(0)
    for j in range(length):
        picked = where(index == at, vector[j], picked)
        at += 1
    return picked


@helper
def _ratio_test(tableau: Tableau, rows: int, columns: int, tolerance: float) -> tuple[Lanes, Lanes]:
    """The row that binds first as the entering variable grows, and its entry in that column."""
    leaving, pivot, tightest = spread(-1), spread(0), spread(-np.inf)
    for i in range(rows):
        entry = tableau.pivot_column[i]
        tightness = entry / (larger(tableau.entries[i][columns], 0) + 1e-14)
        binds = (entry > tolerance) & (tightness > tightest)
        tightest = where(binds, tightness, tightest)
        leaving, pivot = where(binds, i, leaving), where(binds, entry, pivot)
    return leaving, pivot


@helper
def _swap_labels(
    tableau: Tableau, rows: int, columns: int, leaving: Lanes, entering: Lanes, label: Lanes
) -> None:
    left = spread(0)
    for i in range(rows):
        left = where(leaving == i, tableau.row_labels[i], left)
        tableau.row_labels[i] = where(leaving == i, label, tableau.row_labels[i])
    for j in range(columns):
        tableau.column_labels[j] = where(entering == j, left, tableau.column_labels[j])


@helper
def _prepare_pivot(
    tableau: Tableau, rows: int, columns: int, leaving: Lanes, entering: Lanes, scale: Lanes
) -> None:
    """Set things up so that the whole pivot is `entries -= outer(pivot_column, pivot_row)`.

    The pivot's own row and column need no special case if the pivot counts as one more in the
    row, and as one less in the column.
    """
    for j in range(columns + 1):
        entry, at = spread(0), spread(0)
        for i in range(rows):
            entry = where(leaving == at, tableau.entries[i][j], entry)
            at += 1
        tableau.pivot_row[j] = where(entering == j, entry + 1, entry) * scale
    for i in range(rows):
        entry = tableau.pivot_column[i]
        tableau.pivot_column[i] = where(leaving == i, entry - 1, entry)


@helper
def _price(tableau: Tableau, rows: int, columns: int) -> tuple[Lanes, Lanes, Mask]:
    """Pivot the row of costs. Gives the next column, its label, and whether it gains anything."""
    costs, factor = tableau.entries[rows], tableau.pivot_column[rows]
    entering, label, lowest = spread(0), spread(0), spread(0)
    for j in range(columns):
        cost = costs[j] - factor * tableau.pivot_row[j]
        costs[j] = cost
        lower = cost < lowest
        lowest = where(lower, cost, lowest)
        entering, label = where(lower, j, entering), where(lower, tableau.column_labels[j], label)
    tableau.pivot_column[rows] = lowest
    return entering, label, lowest < -_NEGLIGIBLE_COST


@helper
def _eliminate(tableau: Tableau, rows: int, columns: int, entering: Lanes) -> None:
    """Pivot the other rows, and pick up the next pivot's column on the way."""
    for i in range(rows):
        row, factor = tableau.entries[i], tableau.pivot_column[i]
        picked, at = spread(0), spread(0)
        for j in range(columns + 1):
            entry = row[j] - factor * tableau.pivot_row[j]
            row[j] = entry
            picked = where(entering == at, entry, picked)
            at += 1
        tableau.pivot_column[i] = picked
