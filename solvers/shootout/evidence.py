"""What is known about all the equilibria of a batch of fights, and the verdicts that follow."""

from typing import NamedTuple, Self

import numpy as np

from gamesweep.solvers.shootout.rules import AirBest, Behaviour, Rules

ALWAYS, NEVER, DEPENDS, OPEN = map(list(AirBest).index, AirBest)
NOTHING = -1
"""In place of a verdict, or of the truth of `several`."""


class Evidence(NamedTuple):
    """Ranges of what each seat gains by holding at its opening, each as [point, seat, least/most].

    The sign of each end can be trusted, and a tie is exactly 0. NaN stands for no knowledge.
    """

    bounds: np.ndarray
    """No equilibrium has a gain outside this range."""
    found: np.ndarray
    """Each end is the gain in some certified equilibrium, its *witness*."""
    witnesses: np.ndarray
    """The numbers by which the search can find those two equilibria again."""
    several: np.ndarray
    """By point: 1 if two equilibria pay differently, 0 if all pay the same, or `NOTHING`."""

    @classmethod
    def empty(cls, points: int, seats: int) -> Self:
        shape = points, seats, 2
        unknown = np.full(points, NOTHING, np.int8)
        return cls(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, int), unknown)

    def put(self, rows: np.ndarray | slice, part: "Evidence") -> None:
        for column, given in zip(self, part, strict=True):
            column[rows] = given

    def verdicts(self) -> np.ndarray:
        """Return each seat's verdict, as an index into `AirBest`."""
        disagree = (self.found[..., 0] <= 0) & (self.found[..., 1] > 0)
        cases = [self.bounds[..., 0] > 0, self.bounds[..., 1] <= 0, disagree]
        return np.select(cases, [ALWAYS, NEVER, DEPENDS], OPEN).astype(np.int8)


def blank_without_choice(verdicts: np.ndarray, air_gain: np.ndarray, rules: Rules) -> None:
    """Remove the verdicts of the seats that follow a script, or have no gain from holding."""
    verdicts[np.isnan(air_gain) | (np.array(rules.behaviour) != Behaviour.BEST)] = NOTHING
