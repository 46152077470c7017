"""Divide one bidding game into tasks."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from gamesweep.solvers.bidding.estimates import cost
from gamesweep.solvers.bidding.game.problem import WHOLE, Band, Prizes, Problem

_SHORTEST_TASK, _LONGEST_TASK = 2e8, 6e9
"""The least and most work to aim for in one task, in the units of `cost.LayerCost.steps`."""
_TASKS_PER_LAYER = 100
_MOST_BANDS = 8
"""The most tasks that share one prize set's table. Each must read all of the next round's table."""


@dataclass(frozen=True)
class Share:
    """The bidding positions that one task solves, all with the same number of cards left.

    They are those of some sets of remaining prizes, or a slice of the rows of one set's table.
    """

    name: str
    sets: tuple[Prizes, ...]
    band: Band = WHOLE


@dataclass(frozen=True)
class Outline:
    """How a bidding game's rounds are divided into tasks. A round is indexed by its cards left."""

    layers: list[cost.LayerCost]
    split: range
    """The numbers of cards left at which values pass between tasks.

    One task solves all the rounds with at most the first of these numbers of cards left.
    """
    face_up: bool
    checkpointed: bool
    page_tasks: int
    """How many tasks build table rows for rounds after the first. If 0, the last task does it."""
    keeps: bool = False
    """Whether all values are saved as results, in one file for each set of prizes left."""

    def tasks_in(self, left: int) -> int:
        return min(self._tasks_wanted(left), int(self.layers[left].sets)) * self.bands_in(left)

    def bands_in(self, left: int) -> int:
        """Return how many tasks share the table of each set of `left` prizes.

        It exceeds 1 only if the prizes lie face up, where there are too few sets to occupy the
        workers.
        """
        banded = self.face_up and not self.keeps
        bands = int(self._tasks_wanted(left) / self.layers[left].sets) if banded else 1
        return min(max(bands, 1), _MOST_BANDS)

    def seconds(self, start: int, stop: int | None = None) -> float:
        return sum(layer.core_seconds for layer in self.layers[start:stop])

    def shares(self, problem: Problem, left: int) -> list[Share]:
        bands = self.bands_in(left)
        groups = group_by_reads(problem, left, self.tasks_in(left) // bands)
        pairs = itertools.product(groups, (Band(number, bands) for number in range(bands)))
        return [
            Share(f"{left} cards left, share {number} of {len(groups) * bands}", *pair)
            for number, pair in enumerate(pairs, 1)
        ]

    def _tasks_wanted(self, left: int) -> int:
        if left == self.split.start:
            return 1
        steps = self.layers[left].steps
        each = min(max(steps / _TASKS_PER_LAYER, _SHORTEST_TASK), _LONGEST_TASK)
        return 2 * math.ceil(steps / each / 2)  # Even, so that no task runs alone.


def group_by_reads(problem: Problem, left: int, count: int) -> list[tuple[Prizes, ...]]:
    """Split the sets of `left` prizes into `count` nearly equal groups, one for each task.

    The sets in a group share many subsets with one prize fewer, so that a task reads few tables.
    """
    sets = problem.prize_sets(left)
    if count == 1:
        return [tuple(sets)]
    waiting = {prizes: set(problem.sets_below(prizes)) for prizes in sets}
    readers = defaultdict(list)
    for prizes in sets:
        for rest in waiting[prizes]:
            readers[rest].append(prizes)
    groups = []
    for to_go in range(min(count, len(sets)), 0, -1):
        group: list[Prizes] = []
        read: set[Prizes] = set()
        shared: Counter[Prizes] = Counter()
        for _ in range(len(waiting) // to_go):
            group.append(max(shared, key=shared.__getitem__) if shared else next(iter(waiting)))
            new = sorted(waiting.pop(group[-1]) - read)
            del shared[group[-1]]
            read.update(new)
            shared.update(prizes for rest in new for prizes in readers[rest] if prizes in waiting)
        groups.append(tuple(group))
    return groups
