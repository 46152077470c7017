"""Shooters' accuracies rounded to doubles for the compiled solvers, with their exact fractions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Values:
    """A list of exact probabilities with their rounded forms.

    The points of a grid index into it.
    """

    hit: np.ndarray
    """Each probability of a hit, rounded to the nearest double."""
    miss: np.ndarray
    """Each probability of a miss, rounded from its exact value. `1 - hit` is imprecise near 1."""
    order: np.ndarray
    """Doubles that compare as the exact numbers do, even where those round to the same."""
    exact: Callable[[int], Fraction]
    are_doubles: bool = False
    """Whether the doubles in `hit` are the exact probabilities, with no rounding."""

    @classmethod
    def of_rounded(
        cls, hit: np.ndarray, miss: np.ndarray, exact: Callable[[int], Fraction]
    ) -> Self:
        return cls(hit, miss, _exact_order(hit, exact), exact)

    @classmethod
    def of_fractions(cls, values: Sequence[Fraction]) -> Self:
        hit, miss = np.array([(float(value), float(1 - value)) for value in values]).T.copy()
        return cls.of_rounded(hit, miss, values.__getitem__)

    @classmethod
    def of_doubles(cls, hit: np.ndarray) -> Self:
        """Build the values from doubles, taking each double as an exact number."""
        return cls(hit, 1 - hit, hit, lambda place: Fraction(hit[place]), are_doubles=True)


@dataclass(frozen=True)
class RoundedPoints:
    values: Values
    picks: np.ndarray
    """For each player and parameter point, the index in `values` of that player's accuracy."""

    def __len__(self) -> int:
        return self.picks.shape[1]

    @property
    def x(self) -> np.ndarray:
        """The accuracies as doubles, indexed by seat and point."""
        return self.values.hit[self.picks]

    @property
    def order(self) -> np.ndarray:
        """Doubles that compare as the exact accuracies do, indexed by seat and point."""
        return self.values.order[self.picks]

    @property
    def ranks(self) -> np.ndarray:
        """By point and seat: its rank, from 1 for the weakest. Of equals, the earlier is weaker."""
        return self.order.T.argsort(kind="stable").argsort() + 1

    def exact(self, at: int) -> tuple[Fraction, ...]:
        return tuple(map(self.values.exact, self.picks[:, at].tolist()))

    def take(self, points: np.ndarray) -> Self:
        """Return the points at the given indices, in that order."""
        return replace(self, picks=self.picks.take(points, axis=1))


def _exact_order(hit: np.ndarray, exact: Callable[[int], Fraction]) -> np.ndarray:
    """Return ranks that compare as the exact numbers do.

    Rounding can make two numbers equal but never swaps them, so only equal doubles need an exact
    comparison.
    """
    places = np.argsort(hit, kind="stable")
    _, starts, sizes = np.unique(hit[places], return_index=True, return_counts=True)
    order = np.empty(len(hit))
    order[places] = np.repeat(starts, sizes)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        merged = places[start : start + size]
        values = [exact(place) for place in merged.tolist()]
        rank = {value: rank for rank, value in enumerate(sorted(set(values)))}
        order[merged] += [rank[value] for value in values]
    return order
