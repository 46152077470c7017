"""The simplex method, on eight matrix games of one shape at once.

With the payoffs moved into [1, 2], the rival's mix is in proportion to the `y` that maximises
`sum(y)` under `payoffs @ y <= 1`, and mine is the dual solution. The tableau is the compact one,
with a label on each row and column that says whose variable stands there:

             0     1                 label j      the rival's column j
       -1  [ 2     1  |  1 ]         label -1-i   my row i
       -2  [ 1    1.5 |  1 ]
           [-1    -1  |  0 ]         A pivot swaps a row's label with a column's.

Loops count in lanes too (`at`), which is quicker than spreading their index each time.

Every lane picks its own pivots, and one that has finished stands still until the others have.
Nothing here is trusted: `kernel.certify` judges the mixes that come out.
"""

from typing import NamedTuple

from solvers.jit import helper
from solvers.lanes import (
    Grid,
    Lanes,
    Mask,
    Vector,
    anywhere,
    larger,
    smaller,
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


class Line(NamedTuple):
    """A row or a column, in each lane. Its place is -1 in a lane that has finished."""

    place: Lanes
    label: Lanes


@helper
def optimise(tableau: Tableau, rows: int, columns: int, first: Lanes, tolerance: float) -> None:
    """Pivot to the optimum, from payoffs in `entries`, starting with the column `first`.

    Entries up to `tolerance` are taken for round-off, and are no pivots.
    """
    _add_borders(tableau, rows, columns)
    entering, active = Line(first, first), first == first
    for i in range(rows + 1):
        tableau.pivot_column[i] = _pick(tableau.entries[i], columns, first)
    for _ in range(_PIVOTS_PER_LINE * (rows + columns)):
        leaving, pivot = _ratio_test(tableau, rows, columns, tolerance)
        active = active & (pivot > tolerance)
        leaving = Line(where(active, leaving.place, -1), leaving.label)
        entering = Line(where(active, entering.place, -1), entering.label)
        _prepare_pivot(tableau, rows, columns, leaving, entering, where(active, 1 / pivot, 0))
        entering, improves = _price(tableau, rows, columns)
        active = active & improves
        if not anywhere(active):
            _eliminate(tableau, rows, columns, columns + 1, entering)  # Only the solution is read.
            return
        _eliminate(tableau, rows, 0, columns + 1, entering)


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
def _pick_in_column(entries: Grid, rows: int, column: int, index: Lanes) -> Lanes:
    picked, at = spread(0), spread(0)
    for i in range(rows):
        picked = where(index == at, entries[i][column], picked)
        at += 1
    return picked


@helper
def _ratio_test(tableau: Tableau, rows: int, columns: int, tolerance: float) -> tuple[Line, Lanes]:
    """The row that binds first as the entering variable grows, and its entry in that column."""
    place, label, pivot, tightest, at = spread(-1), spread(0), spread(0), spread(0), spread(0)
    for i in range(rows):
        entry = tableau.pivot_column[i]
        tightness = where(entry > tolerance, entry, 0) / larger(tableau.entries[i][columns], 1e-14)
        binds = tightness > tightest
        tightest = larger(tightness, tightest)
        place, label = where(binds, at, place), where(binds, tableau.row_labels[i], label)
        pivot = where(binds, entry, pivot)
        at += 1
    return Line(place, label), pivot


@helper
def _prepare_pivot(
    tableau: Tableau, rows: int, columns: int, leaving: Line, entering: Line, scale: Lanes
) -> None:
    """Swap the labels, and leave only `entries -= outer(pivot_column, pivot_row)` to be done.

    The pivot's own row and column need no special case if the pivot counts as one more in the
    row, and as one less in the column.
    """
    at = spread(0)
    for j in range(columns + 1):
        entry, here = _pick_in_column(tableau.entries, rows, j, leaving.place), entering.place == at
        tableau.pivot_row[j] = where(here, entry + 1, entry) * scale
        tableau.column_labels[j] = where(here, leaving.label, tableau.column_labels[j])
        at += 1
    at = spread(0)
    for i in range(rows):
        entry, here = tableau.pivot_column[i], leaving.place == at
        tableau.pivot_column[i] = where(here, entry - 1, entry)
        tableau.row_labels[i] = where(here, entering.label, tableau.row_labels[i])
        at += 1


@helper
def _price(tableau: Tableau, rows: int, columns: int) -> tuple[Line, Mask]:
    """Pivot the row of costs. Gives the next column, and whether it gains anything."""
    costs, factor = tableau.entries[rows], tableau.pivot_column[rows]
    place, label, lowest, at = spread(0), spread(0), spread(0), spread(0)
    for j in range(columns):
        cost = costs[j] - factor * tableau.pivot_row[j]
        costs[j] = cost
        lower = cost < lowest
        lowest = smaller(cost, lowest)
        place, label = where(lower, at, place), where(lower, tableau.column_labels[j], label)
        at += 1
    tableau.pivot_column[rows] = lowest
    return Line(place, label), lowest < -_NEGLIGIBLE_COST


@helper
def _eliminate(tableau: Tableau, rows: int, start: int, stop: int, entering: Line) -> None:
    """Pivot some columns of the other rows, and pick up the next pivot's column on the way."""
    for i in range(rows):
        row, factor = tableau.entries[i], tableau.pivot_column[i]
        picked, at = spread(0), spread(start)
        for j in range(start, stop):
            entry = row[j] - factor * tableau.pivot_row[j]
            row[j] = entry
            picked = where(entering.place == at, entry, picked)
            at += 1
        tableau.pivot_column[i] = picked
