"""The compiled solver: up from the last card, layer by layer.

A prize set needs only the sets with one prize fewer. So the sets of a layer can be solved in any
order and any place, and a layer can be dropped once the next is done.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from solvers.bidding.kernel import add_up_values, scratch_for
from solvers.bidding.layers import Prizes, Problem
from solvers.bidding.patterns import hands
from solvers.bidding.rules import Position
from solvers.bidding.states import LINK, Links
from solvers.bidding.values import Solved, Values, rounding
from solvers.matrix.certified import solve_many

Layer = Mapping[Prizes, Solved]

_LINKS_PER_CALL = 256
"""Enough to fill the lanes, and few enough that what they read stays in the cache."""
_GAMES_PER_CALL = 200_000
"""Enough that the call itself costs nothing."""


def solve(problem: Problem, below: Layer | None = None) -> Values:
    """Solve a problem in this process: all of it, or what lies above a solved layer."""
    layer = below or solve_layers(problem, problem.lowest_kept)
    kept = dict(layer)
    for left in range(len(next(iter(layer))) + 1, problem.cards + 1):
        layer = solve_sets(problem, problem.prize_sets(left), layer)
        if left <= problem.lowest_kept:
            kept.clear()
        kept.update(layer)
    return Values(problem, kept)


def solve_layers(problem: Problem, top: int) -> Layer:
    """The layer with `top` cards left."""
    states = Values(problem, {}).space.states(())
    ends = np.zeros((1, states.width))
    ends[0, : len(states.lowest)] = np.sign(states.lowest.imag)
    layer: Layer = {(): Solved(ends, 0.0)}
    for left in range(1, top + 1):
        layer = solve_sets(problem, problem.prize_sets(left), layer)
    return layer


def solve_sets(problem: Problem, sets: Sequence[Prizes], below: Layer) -> Layer:
    """Solve some prize sets of one layer, given the sets that they need."""
    known = Values(problem, below)
    solved: dict[Prizes, Solved] = {}
    for batch in _batches(known, sets):
        solved.update(_solve_batch(known, batch))
    return solved


def _batches(known: Values, sets: Sequence[Prizes]) -> Iterator[Sequence[Prizes]]:
    patterns = len(known.patterns[len(sets[0])].codes)
    links = len(known.problem.rules.upcards(sets[0])) * known.space.states(sets[0]).width
    size = -(-max(_LINKS_PER_CALL, _GAMES_PER_CALL // patterns) // links)
    return (sets[start : start + size] for start in range(0, len(sets), size))


def _solve_batch(known: Values, sets: Sequence[Prizes]) -> Layer:
    problem, left = known.problem, len(sets[0])
    patterns = known.patterns[left]
    below = {rest: known.solved[rest] for prizes in sets for rest in problem.sets_below(prizes)}
    sources = np.concatenate([solved.values for solved in below.values()], axis=None)
    if len(sources) >= 2**31:
        raise MemoryError(f"the prize sets below {sets[0]} hold more than 2**31 values")
    source_at = dict(zip(below, _starts([s.values.size for s in below.values()]), strict=False))
    states = [known.space.states(prizes) for prizes in sets]
    target_at = _starts([len(patterns.codes) * each.width for each in states])
    totals = np.zeros(target_at[-1])
    tables = [
        totals[a:b].reshape(len(patterns.codes), -1) for a, b in itertools.pairwise(target_at)
    ]
    for table, each in zip(tables, states, strict=True):
        if len(each.pots):
            table[:, len(each.lowest) :: 2], table[:, len(each.lowest) + 1 :: 2] = np.inf, -np.inf

    links = _join_links(known, sets, source_at, target_at)
    gap = add_up_values(patterns, links, sources, totals, scratch_for(left, links))

    if (upcards := len(problem.rules.upcards(sets[0]))) > 1:
        for table, each in zip(tables, states, strict=True):
            table[:, : len(each.lowest)] /= upcards
    if np.isnan(totals).any():
        gap = max(gap, *(_mend(known, *pair) for pair in zip(sets, tables, strict=True)))
    error = max(solved.error for solved in below.values()) + gap + rounding(problem)
    return {prizes: Solved(table, error) for prizes, table in zip(sets, tables, strict=True)}


def _starts(sizes: list[int]) -> list[int]:
    return list(itertools.accumulate(sizes, initial=0))


def _join_links(
    known: Values, sets: Sequence[Prizes], source_at: dict[Prizes, int], target_at: list[int]
) -> Links:
    """The links of several sets as one list, pointing into the sets' values laid end to end."""
    problem = known.problem
    parts, sources, targets = [], [], []
    for prizes, target in zip(sets, target_at, strict=False):
        for prize, rest in zip(
            problem.rules.upcards(prizes), problem.sets_below(prizes), strict=True
        ):
            parts.append(known.space.links(prizes, prize))
            sources.append(source_at[rest])
            targets.append(target)
    joined = []
    for kind in zip(*parts, strict=True):
        counts = [len(links) for links in kind]
        links = np.frombuffer(bytearray().join(links.tobytes() for links in kind), LINK)
        links["source"] += np.repeat(sources, counts)[:, None]
        links["target"] += np.repeat(targets, counts)
        links["window"] += np.repeat(_starts([len(part.floors) for part in parts])[:-1], counts)
        joined.append(links)
    return Links(*joined)


def _mend(known: Values, prizes: Prizes, table: np.ndarray) -> float:
    """Solve again, with the fallbacks, what the kernel could not prove. Gives the worst gap."""
    worst_gap = 0.0
    for pattern, column in np.argwhere(np.isnan(table)):
        mine, theirs = hands(int(known.patterns[len(prizes)].codes[pattern]))
        state = known.space.states(prizes).lowest[column]
        position = Position(mine, theirs, prizes, int(state.imag), int(state.real))
        upcards = known.problem.rules.upcards(prizes)
        games = solve_many(np.array([known.payoffs(position, prize) for prize in upcards]))
        table[pattern, column] = games.value.mean()
        worst_gap = max(worst_gap, float(games.gap.max()))
    return worst_gap
