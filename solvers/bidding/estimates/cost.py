"""Estimate the time and memory to solve a bidding game in floats, without listing any position.

Pairs of hands and sets of prizes are counted exactly for equal hands, and leads and pots roughly.

A *layer* holds all positions with the same number of cards left. Its `steps` and `size` decide
which layers a sweep rounds into checkpoints, and so the last digits of its results. Their formulas
are part of the solver's version, and are never refitted. Only `core_seconds` uses the fitted rates.
"""

import math
from collections import Counter
from typing import NamedTuple

from gamesweep.solvers.bidding.estimates import rates
from gamesweep.solvers.bidding.game.budget import budget
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Objective, Ties

_MOST_CARDS = 60
"""Games with more cards are estimated at this many, which is refused but overflows no float."""
_STEPS = {
    "win in doubles": 0.8,
    "win in singles": 0.5,
    "points in doubles": 0.54,
    "points in singles": 0.3,
    "link": 1700,
    "branch": 59_000,
    "pair of bids": 42,
}
"""The weight of each kind of solver work in `LayerCost.steps`, a machine-independent cost."""
_GROWTH = 2.8
"""A matrix game of k cards counts as k ** `_GROWTH` units of work."""
_OPEN_SHARE = 0.6
"""When playing to win, the share of undecided positions is this times the share of cards left."""


class Cost(NamedTuple):
    core_seconds: float
    memory: int


class LayerCost(NamedTuple):
    sets: float
    work: dict[str, float]
    """The amount of each kind of work, in the units of `rates.SECONDS`."""
    size: int
    """The bytes in memory of the values of all positions with this number of cards left."""
    stored: int
    pairs: float
    """The number of pairs of bids, summed over all pairs of hands with this many cards."""

    @property
    def steps(self) -> float:
        """The work to solve one round, as a number that is the same on every machine."""
        return sum(_STEPS[unit] * count for unit, count in self.work.items())

    @property
    def core_seconds(self) -> float:
        return sum(rates.SECONDS[unit] * count for unit, count in self.work.items())


def estimate(problem: Problem, free: int = 0) -> Cost:
    """Estimate the time and memory to solve a bidding game in one process.

    With `free`, the estimate covers all orders of the deck's first `free` prizes.
    """
    layers = layer_costs(problem, free)
    sizes = [layer.size for layer in layers]
    kept = sum(sizes[min(problem.lowest_kept, len(sizes) - 1) :])
    memory = max(kept, peak_size(layers)) + working_memory(layers)
    return Cost(sum(layer.core_seconds for layer in layers), memory)


def estimate_whole(problem: Problem) -> Cost:
    """Estimate the time and memory to solve a bidding game and keep every position's value."""
    layers, solving = layer_costs(problem), estimate(problem)
    return solving._replace(memory=solving.memory + sum(layer.stored for layer in layers))


def peak_size(layers: list[LayerCost]) -> int:
    """Return the most bytes that the values of two consecutive rounds take together."""
    return max(a.size + b.size for a, b in zip(layers, [*layers[1:], layers[0]], strict=True))


def working_memory(layers: list[LayerCost]) -> int:
    """Estimate the bytes of the bidding solver's lookup tables and temporary arrays."""
    pairs = [layer.pairs for layer in layers]
    portion = max(16e6, *(layer.size / layer.sets for layer in layers))
    copies = min(max(layer.size for layer in layers), len(layers) * portion / 2)
    links = [layer.work["link"] for layer in layers]
    per_branch = max(layer.work["link"] / max(layer.work["branch"], 1) for layer in layers)
    held = min(sum(links), 512 * per_branch) + 3 * min(max(links), 1e5 + len(layers) * per_branch)
    return int(5 * sum(pairs) + 45 * max(pairs) + 2 * copies + 160 * held + 30 * sum(links) + 16e6)


def layer_costs(problem: Problem, free: int = 0) -> list[LayerCost]:
    """Estimate the work and memory to solve each round of a bidding game, indexed by cards left."""
    cards = min(problem.cards, _MOST_CARDS)
    deck = sorted(problem.decks[0])[:cards]
    common = min(len(set(problem.mine) & set(problem.theirs)), cards)
    subsets = _count_subsets(deck)
    layers = []
    for left in range(cards + 1):
        sets, upcards = float(subsets[left]), left
        if problem.rules.face_up:
            sets, upcards = _count_suffixes(problem, left, min(free, cards)), min(left, 1)
        rows = enumerate(_count_patterns(cards, common, left))
        groups = [(patterns, _count_states(problem, deck, left, tied)) for tied, patterns in rows]
        layers.append(_layer_cost(problem, left, sets, upcards, groups))
    return layers


def _layer_cost(
    problem: Problem, left: int, sets: float, upcards: int, groups: list[tuple[float, float]]
) -> LayerCost:
    """Estimate the work and memory to solve all bidding positions with `left` cards in hand.

    Each of the `sets` sets of prizes has two tables of values, whose numbers of rows and columns
    are in `groups`. `upcards` is the number of prizes that can be turned up next.
    """
    cells = sum(rows * columns for rows, columns in groups)
    patterns, columns = map(sum, zip(*(each for each in groups if each[0]), strict=True))
    allowed, objective = budget(problem, left), problem.rules.objective
    share = _OPEN_SHARE * left / problem.cards if objective is Objective.WIN else 1
    games = f"{objective} in {'singles' if allowed.in_singles else 'doubles'}"
    work = {
        games: sets * upcards * cells * share * left**_GROWTH,
        "link": sets * upcards * columns,
        "branch": sets * upcards,
        "pair of bids": patterns * left**2,
    }
    size = sets * ((4 if allowed.in_singles else 8) * cells + 500)
    stored = sets * ((share * allowed.stored_bytes + 0.4) * cells + 2000)
    return LayerCost(sets, work, int(size), int(stored), patterns * left**2)


def _count_subsets(deck: list[int]) -> list[int]:
    """Count the distinct sets of prizes of each size that can be taken from the deck."""
    counts = [1] + [0] * len(deck)
    for copies in Counter(deck).values():
        counts = [sum(counts[max(size - copies, 0) : size + 1]) for size in range(len(counts))]
    return counts


def _count_suffixes(problem: Problem, left: int, free: int) -> float:
    fixed = min(problem.cards, _MOST_CARDS) - free
    if free:
        return float(math.perm(free, max(left - fixed, 0)))
    return float(min(len(problem.decks), math.perm(fixed, left)))


def _count_patterns(cards: int, common: int, left: int) -> tuple[float, float]:
    """Count the pairs of hands with `left` cards: those that rule out an earlier tie, and the rest.

    Only the order of the cards matters, and swapping the players gives the same pair.
    """
    distinct = 2 * cards - common
    groups = [0, 0]
    for both in range(max(2 * left - distinct, 0), min(left, common) + 1):
        ways = math.comb(2 * left - both, both) * math.comb(2 * (left - both), left - both)
        groups[2 * left - both < distinct] += ways
    share = min(0.5, math.comb(cards, left) ** 2 / max(sum(groups), 1))
    return float(math.ceil(groups[0] * share)), float(math.ceil(groups[1] * share))


def _count_states(problem: Problem, deck: list[int], left: int, tied: int) -> float:
    """Estimate how many leads and pots must be told apart with `left` cards in hand.

    This is the width of an average table of values. The formula is fitted to the decks 1..N.
    """
    played = len(deck) - left
    unit = math.gcd(*deck, *problem.leads, problem.pot) or 1
    mean = sum(map(abs, deck)) / max(len(deck), 1) / unit
    carried = tied and problem.rules.ties is Ties.CARRY
    pots = min(2.0**played, played * mean + 1) if carried else 1
    if problem.rules.objective is Objective.POINTS:
        return pots
    starts = len({*problem.leads, *(-lead for lead in problem.leads)})
    span = 2 * played * mean + 1
    widest = span + 2 * max(map(abs, problem.leads)) / unit
    if tied and not carried:
        reachable = min(starts * 3.0**played, starts * span, widest)
    else:  # Without discarded ties, leads go in steps of two. A prize in the pot is not in them.
        reachable = min(starts * min(2.0**played, span / 2), widest) / (2 if carried else 1)
    distinct = min(2 * left * mean + 3, 2 * 3.0**left + 1) / (1 if tied else 2)
    return pots * (max(min(reachable, distinct), 1) + 2)
