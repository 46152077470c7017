"""Points of a scrambled Sobol sequence, which fill the cube evenly and never tie."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from pipeline.sweeps.truel.block import Block
from solvers.truel.rules import SEATS, Lineup

MOST_POINTS = 2**30
"""The length of SciPy's sequence."""


class Method(StrEnum):
    SOBOL = "sobol"


@dataclass(frozen=True)
class Sample:
    size: int
    seed: int
    lineups: tuple[Lineup, ...]

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "sample": {"method": Method.SOBOL.value, "points": self.size, "seed": self.seed},
            "lineups": [lineup.value for lineup in self.lineups],
        }

    def kept(self) -> int:
        """About how many points pass the filter on lineups."""
        return max(1, self.size * len(self.lineups) // len(Lineup))

    def block(self, start: int, stop: int) -> Block:
        from solvers.truel.compiled import Stock

        points = self._draw(start, stop)
        # No two points of the sequence share their first coordinate, so it sorts them fully.
        points = points[np.argsort(points[:, 0])]
        places = np.arange(points.size, dtype=np.uint32).reshape(points.shape)
        return Block(Stock.of_doubles(points.ravel()), places.T).only(self.lineups)

    def _draw(self, start: int, stop: int) -> np.ndarray:
        from scipy.stats import qmc

        sequence = qmc.Sobol(len(SEATS), rng=self.seed)
        # SciPy warns if the first draw is no power of two, which a block need not be.
        first = sequence.random(1)
        if start == 0:
            return np.vstack([first, sequence.random(stop - 1)])
        return sequence.fast_forward(start - 1).random(stop - start)
