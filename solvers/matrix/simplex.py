"""The simplex method, on several matrix games of one shape at once.

With the payoffs moved into [1, 2], the rival's mix is in proportion to the `y` that maximises
`sum(y)` under `payoffs @ y <= 1`, and the row player's is the dual. The tableau is compact,
with a label on each row and column that says whose variable stands there:

             0     1                 label j      the rival's column j
       -1  [ 2     1  |  1 ]         label -1-i   the row player's row i
       -2  [ 1    1.5 |  1 ]
           [-1    -1  |  0 ]         A pivot swaps a row's label with a column's.

Every lane picks its own pivots, and one that has finished stands still until the others have.
The result is not trusted: `kernel.prove` checks the strategies that come out.
"""

from typing import NamedTuple

from gamesweep.solvers.jit import helper
from gamesweep.solvers.lanes import (
    Grid,
    Lanes,
    Mask,
    Vector,
    anywhere,
    is_negative,
    larger,
    smaller,
    where,
    zero_like,
)

_PIVOTS_PER_LINE = 4  # Far beyond what a game needs unless it cycles.


class Tableau(NamedTuple):
    entries: Grid
    row_labels: Vector
    column_labels: Vector
    pivot_row: Vector
    pivot_column: Vector


class Noise(NamedTuple):
    """The thresholds below which a pivot or a reduced cost is treated as round-off."""

    pivot: float
    cost: float


class Line(NamedTuple):
    """One row or column of the simplex tableau in each SIMD lane, and its variable's label.

    `place` is its index, or -1 in a lane whose game has finished.
    """

    place: Lanes
    label: Lanes


@helper
def optimise(tableau: Tableau, rows: int, columns: int, first: Lanes, noise: Noise) -> None:
    """Run the simplex method on the payoffs in `tableau.entries`, starting with column `first`."""
    _add_borders(tableau, rows, columns)
    entering, active = Line(first, first), first == first
    for i in range(rows + 1):
        tableau.pivot_column[i] = _pick(tableau.entries[i], columns, first)
    for _ in range(_PIVOTS_PER_LINE * (rows + columns)):
        leaving, pivot = _ratio_test(tableau, rows, columns, noise)
        active = active & (pivot > noise.pivot)
        leaving = Line(where(active, leaving.place, -1), leaving.label)
        entering = Line(where(active, entering.place, -1), entering.label)
        _prepare_pivot(tableau, rows, columns, leaving, entering, where(active, 1 / pivot, 0))
        entering, improves = _price(tableau, rows, columns, noise)
        active = active & improves
        if not anywhere(active):
            _eliminate(tableau, rows, columns, columns + 1, entering)  # Only the solution is read.
            return
        _eliminate(tableau, rows, 0, columns + 1, entering)


@helper
def read_mixes(tableau: Tableau, rows: int, columns: int, mine: Vector, rivals: Vector) -> None:
    """Copy both players' strategies from a solved simplex tableau, not yet scaled to sum to 1."""
    for i in range(rows):
        weight = zero_like(mine[i])
        for j in range(columns):
            weight = where(tableau.column_labels[j] == -1 - i, tableau.entries[rows][j], weight)
        mine[i] = larger(weight, 0)
    for j in range(columns):
        weight = zero_like(rivals[j])
        for i in range(rows):
            weight = where(tableau.row_labels[i] == j, tableau.entries[i][columns], weight)
        rivals[j] = larger(weight, 0)


@helper
def _add_borders(tableau: Tableau, rows: int, columns: int) -> None:
    for i in range(rows):
        tableau.entries[i][columns] = 1
        tableau.row_labels[i] = -1 - i
    for j in range(columns):
        tableau.entries[rows][j] = -1
        tableau.column_labels[j] = j
    tableau.entries[rows][columns] = 0


@helper
def _pick(vector: Vector, length: int, index: Lanes) -> Lanes:
    """Return `vector[index]` in each SIMD lane, by scanning, since each lane has its own index."""
    picked = zero_like(index)
    for j in range(length):
        picked = where(is_negative(index), picked, vector[j])
        index -= 1
    return picked


@helper
def _pick_in_column(entries: Grid, rows: int, column: int, index: Lanes) -> Lanes:
    picked = zero_like(index)
    for i in range(rows):
        picked = where(is_negative(index), picked, entries[i][column])
        index -= 1
    return picked


@helper
def _ratio_test(tableau: Tableau, rows: int, columns: int, noise: Noise) -> tuple[Line, Lanes]:
    """Return the row that first limits the entering variable, and the pivot entry in that row."""
    label = pivot = tightest = zero_like(tableau.pivot_column[0])
    place = label - 1
    for i in range(rows):
        entry, slack = tableau.pivot_column[i], larger(tableau.entries[i][columns], noise.cost / 10)
        tightness = where(entry > noise.pivot, entry, 0) / slack
        binds = tightness > tightest
        tightest = larger(tightness, tightest)
        place, label = where(binds, i, place), where(binds, tableau.row_labels[i], label)
        pivot = where(binds, entry, pivot)
    return Line(place, label), pivot


@helper
def _prepare_pivot(
    tableau: Tableau, rows: int, columns: int, leaving: Line, entering: Line, scale: Lanes
) -> None:
    """Begin a simplex pivot: swap the two variables' labels, and compute the scaled pivot row.

    What remains is `entries -= outer(pivot_column, pivot_row)`. The pivot's own row and column need
    no special case, because 1 is added to the pivot entry in the row, and subtracted from it in the
    column.
    """
    for j in range(columns + 1):
        entry, here = _pick_in_column(tableau.entries, rows, j, leaving.place), entering.place == j
        tableau.pivot_row[j] = (entry + where(here, 1, 0)) * scale
        tableau.column_labels[j] = where(here, leaving.label, tableau.column_labels[j])
    for i in range(rows):
        here = leaving.place == i
        tableau.pivot_column[i] -= where(here, 1, 0)
        tableau.row_labels[i] = where(here, entering.label, tableau.row_labels[i])


@helper
def _price(tableau: Tableau, rows: int, columns: int, noise: Noise) -> tuple[Line, Mask]:
    """Update the row of reduced costs. Return the next entering column, and whether it improves."""
    costs, factor = tableau.entries[rows], tableau.pivot_column[rows]
    place = label = lowest = zero_like(factor)
    for j in range(columns):
        cost = costs[j] - factor * tableau.pivot_row[j]
        costs[j] = cost
        lower = cost < lowest
        lowest = smaller(cost, lowest)
        place, label = where(lower, j, place), where(lower, tableau.column_labels[j], label)
    tableau.pivot_column[rows] = lowest
    return Line(place, label), lowest < -noise.cost


@helper
def _eliminate(tableau: Tableau, rows: int, start: int, stop: int, entering: Line) -> None:
    """Apply a simplex pivot to columns `start` to `stop`, and collect the next pivot column."""
    for i in range(rows):
        row, factor = tableau.entries[i], tableau.pivot_column[i]
        picked, index = zero_like(factor), entering.place
        for j in range(start, stop):
            entry = row[j] - factor * tableau.pivot_row[j]
            row[j] = entry
            picked = where(is_negative(index), picked, entry)
            index -= 1
        tableau.pivot_column[i] = picked
