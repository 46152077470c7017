"""Solve a bidding game backwards from the last round, one layer at a time.

A *layer* holds all positions with the same number of cards left. The positions with one set of
prizes left depend only on the sets with one prize fewer. So the sets of a layer can be solved in
any order and on any worker, and a layer can be dropped once the next is done.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gamesweep.solvers.bidding.compiled.kernel import add_up_values
from gamesweep.solvers.bidding.compiled.links import Branch, join, links_of
from gamesweep.solvers.bidding.compiled.patterns import GROUPS, Patterns, codes_from, patterns_of
from gamesweep.solvers.bidding.compiled.states import state_space
from gamesweep.solvers.bidding.compiled.values import SolvedSet, Values
from gamesweep.solvers.bidding.game.budget import Budget, budget
from gamesweep.solvers.bidding.game.problem import WHOLE, Band, Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Objective, without

Layer = Mapping[Prizes, SolvedSet]

_CELLS_AT_ONCE = 2_000_000
_CELLS_PER_LINK = 20
"""The memory of one `LINK` record, as a multiple of the memory of one value in a table."""


def solve(problem: Problem, below: Layer | None = None) -> Values:
    """Solve a bidding game in this process, backwards from its last round.

    If `below` holds the solved positions with some number of cards left, start from those.
    """
    layer = below or solve_layers(problem, problem.lowest_kept)
    kept = dict(layer)
    for left in range(len(next(iter(layer))) + 1, problem.cards + 1):
        layer = solve_sets(problem, problem.prize_sets(left), layer)
        if left <= problem.lowest_kept:
            kept.clear()
        kept.update(layer)
    return Values(problem, kept)


def solve_layers(problem: Problem, top: int) -> Layer:
    """Solve a bidding game's last `top` rounds, and return the values with `top` cards left."""
    ends = [state_space(problem).states((), group) for group in GROUPS]
    tables = [
        np.append(np.sign(end.lowest.imag), np.zeros(2 * len(end.pots)))[None] for end in ends
    ]
    layer: Layer = {(): SolvedSet(tables, 0.0)}
    for left in range(1, top + 1):
        layer = solve_sets(problem, problem.prize_sets(left), layer)
    return layer


def solve_sets(problem: Problem, sets: Sequence[Prizes], below: Layer, band: Band = WHOLE) -> Layer:
    """Solve the bidding positions in which the prizes left are one of `sets`, all of one size.

    `below` holds the solved sets with one prize fewer. `band` selects a slice of the pairs of
    hands.
    """
    allowed = budget(problem, len(sets[0]))
    patterns = [patterns_of(problem, len(sets[0]), group, band) for group in GROUPS]
    solved: dict[Prizes, SolvedSet] = {}
    for some in _portions(problem, sets):
        solved |= _solve_portion(problem, some, below, patterns, allowed)
    return solved


def _portions(problem: Problem, sets: Sequence[Prizes]) -> Iterator[list[Prizes]]:
    """Split the sets of remaining prizes into lists small enough to solve in little memory."""
    space, codes = state_space(problem), codes_from(problem)[len(sets[0])]
    links = _CELLS_PER_LINK * len(problem.rules.upcards(sets[0]))
    portion, cells = [], 0
    for prizes in sets:
        portion.append(prizes)
        cells += sum(
            (len(rows) + links) * space.states(prizes, group).width
            for group, rows in enumerate(codes)
            if len(rows)
        )
        if cells > _CELLS_AT_ONCE or prizes is sets[-1]:
            yield portion
            portion, cells = [], 0


def _solve_portion(
    problem: Problem, sets: list[Prizes], below: Layer, patterns: list[Patterns], allowed: Budget
) -> Layer:
    needed = {rest: below[rest] for rest in problem.sets_needed(sets)}
    tables = [table for solved in needed.values() for table in solved.tables]
    values = np.concatenate(tables, axis=None, dtype=np.float32 if allowed.in_singles else float)
    starts = _starts([table.size for table in tables])
    sources = dict(zip(needed, zip(starts[::2], starts[1::2], strict=False), strict=True))
    groups = [
        _solve_group(problem, sets, group, patterns[group], values, sources, allowed.proof)
        for group in GROUPS
    ]
    by_group, errors = zip(*groups, strict=True)
    error = max(solved.error for solved in needed.values()) + max(errors) + allowed.rounding
    return {prizes: SolvedSet(each, error) for prizes, *each in zip(sets, *by_group, strict=True)}


def _solve_group(
    problem: Problem,
    sets: list[Prizes],
    group: int,
    patterns: Patterns,
    below: np.ndarray,
    sources: Mapping[Prizes, Sequence[int]],
    allowed: float,
) -> tuple[list[np.ndarray], float]:
    """Return a table of values for each set of prizes, and the largest error of a matrix game.

    The tables cover one `group` of hand pairs: those that rule out an earlier tie, or the rest.
    """
    space, rows = state_space(problem), len(patterns.codes)
    if not rows:
        return [np.empty((0, 0), below.dtype)] * len(sets), 0.0
    states = [space.states(prizes, group) for prizes in sets]
    starts = _starts([rows * each.width for each in states])
    totals = np.zeros(starts[-1])
    tables = [totals[start:stop].reshape(rows, -1) for start, stop in itertools.pairwise(starts)]
    for table, each in zip(tables, states, strict=True):
        if len(each.pots):
            table[:, len(each.lowest) :: 2], table[:, len(each.lowest) + 1 :: 2] = np.inf, -np.inf
    branches = [
        Branch(
            links_of(space, sets[at], prize, group), sources[without(sets[at], prize)], starts[at]
        )
        for at, prize in _upcards(problem, sets)
    ]
    links = join(branches)
    count = len(problem.rules.upcards(sets[0]))
    if len(links.bounds):  # The kernel settles all upcards of a lead together: keep them adjacent.
        links = links._replace(
            values=links.values.take(links.values["target"].argsort(kind="stable"))
        )
    error = add_up_values(patterns, links, count, below, totals, allowed)
    if count > 1:
        for table, each in zip(tables, states, strict=True):
            table[:, : len(each.lowest)] /= count
    return [table.astype(below.dtype, copy=False) for table in tables], error


def _upcards(problem: Problem, sets: list[Prizes]) -> list[tuple[int, int]]:
    """List each (index of a prize set, prize turned up), with similar matrix games adjacent.

    SIMD lanes wait for their slowest game, and a prize's share of the points left predicts how many
    simplex pivots the game needs.
    """
    upcards = [(at, prize) for at, each in enumerate(sets) for prize in problem.rules.upcards(each)]
    if problem.rules.objective is Objective.POINTS:
        sizes = [sum(map(abs, prizes)) or 1 for prizes in sets]
        upcards.sort(key=lambda upcard: upcard[1] / sizes[upcard[0]])
    return upcards


def _starts(sizes: Sequence[int]) -> list[int]:
    """Return the offsets of arrays of these sizes laid end to end, and then the total size."""
    return list(itertools.accumulate(sizes, initial=0))
