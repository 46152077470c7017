"""A quasi-random sample of the unit cube, drawn by SciPy: a Sobol sequence or a Latin hypercube.

SciPy does not promise the same numbers in every version. So a sample has a fingerprint of what
SciPy draws for it, which the run's record holds and each worker checks before it draws.
"""

import hashlib
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.points.block import Block, coordinates
from gamesweep.pipeline.points.design import Column, Design
from gamesweep.solvers.rounded import Values


class Method(StrEnum):
    SOBOL = "sobol"
    LHS = "lhs"


MOST_POINTS = {Method.SOBOL: 2**30, Method.LHS: 2**20}
"""The most points per method: SciPy's limit for Sobol, and less for a Latin hypercube.

Every task draws the whole of a Latin hypercube.
"""

SEED = "sample seed"
"""The name of the internal column that holds a sampled point's seed when samples are compared."""

_SOBOL_OF_FORMAT_1 = "83f1f32924ed022e"
"""The checksum of Sobol points (seed 0, 16 dimensions) assumed for folders that recorded none."""
_FINGERPRINTED_POINTS = 64


@dataclass(frozen=True)
class Sample(Design):
    shape: tuple[int, int]
    """The number of points, and of dimensions."""
    seed: int
    method: Method = Method.SOBOL
    expected: str | None = field(default=None, compare=False)
    """In a copy sent to a worker: the client's checksum of the sample, for the worker to match."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(coordinates(self.shape[1]))

    @property
    def size(self) -> int:
        return self.shape[0]

    @property
    def settings(self) -> dict[str, Any]:
        return {"sample": {"method": self.method.value, "points": self.size, "seed": self.seed}}

    @cached_property
    def sequence(self) -> str | None:
        """The checksum of SciPy's sample to save with the run, or None for the usual Sobol points.

        Folders of format 1 saved no checksum, and None keeps their partition ids valid.
        """
        if self.method is Method.SOBOL and Sample((1, 16), 0).fingerprint == _SOBOL_OF_FORMAT_1:
            return None
        return self.fingerprint

    @cached_property
    def fingerprint(self) -> str:
        """A digest of some points that this machine's SciPy draws with this method and seed."""
        few = _FINGERPRINTED_POINTS
        if self.method is Method.LHS:
            drawn = [replace(self, shape=(min(self.size, few), self.dimensions))._hypercube]
        else:
            # The Gray code of the second start has every bit set, so it uses all direction numbers.
            drawn = [self._sobol(start, start + few) for start in (0, 0x2AAAAAAA)]
        return hashlib.sha256(np.vstack(drawn).astype("<f8").tobytes()).hexdigest()[:16]

    def units(self, start: int, stop: int) -> np.ndarray:
        """Return the points numbered `start` to `stop - 1`, one in each row."""
        if self.expected and self.expected != self.fingerprint:
            raise RunError(
                f"A worker's SciPy draws another {self.method} sample than the client's. "
                "Install the same versions of SciPy and NumPy on both."
            )
        if self.method is Method.LHS:
            return self._hypercube[start:stop]
        return self._sobol(start, stop)

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        picks, units = np.arange(stop - start), self.units(start, stop)
        return {name: Column(x, picks) for name, x in zip(self.names, units.T, strict=True)}

    def block(self, start: int, stop: int) -> Block:
        points = self.units(start, stop)
        picks = np.arange(points.size, dtype=np.uint32).reshape(points.shape)
        return Block(Values.of_doubles(points.ravel()), picks.T, start)

    def cut(self, start: int, stop: int) -> Self:
        return replace(self, expected=self.expected or self.fingerprint)

    def index_name(self, ranges: Mapping[str, Any]) -> str:
        """Return the name of the internal column that holds a point's index in a random sample.

        Two samples share the name if the same seed and index give the same point in both.
        """
        return repr((self.method.value, self.size if self.method is Method.LHS else None, ranges))

    @property
    def _index(self) -> str:
        return self.index_name({name: {"from": 0, "to": 1} for name in self.names})

    def identifiers(self, start: int, stop: int) -> dict[str, Column]:
        return {
            self._index: Column(np.arange(start, stop), np.arange(stop - start)),
            SEED: Column(np.array([self.seed], object), np.zeros(stop - start, np.uint32)),
        }

    def _holds(self, columns: Mapping[str, Column]) -> np.ndarray:
        index, seed = columns[self._index], columns[SEED]
        same_seed = np.asarray(seed.values) == self.seed
        return (np.asarray(index.values) < self.size)[index.picks] & same_seed[seed.picks]

    def draw(self, chance: random.Random) -> tuple[Fraction, ...]:
        return tuple(Fraction(chance.random()) for _ in range(self.dimensions))

    @cached_property
    def _hypercube(self) -> np.ndarray:
        from scipy.stats import qmc

        return qmc.LatinHypercube(self.dimensions, rng=self.seed).random(self.size)

    def _sobol(self, start: int, stop: int) -> np.ndarray:
        from scipy.stats import qmc

        sequence = qmc.Sobol(self.dimensions, rng=self.seed)
        # SciPy warns if the first draw is no power of two, which a block need not be.
        first = sequence.random(1)
        if start == 0:
            return np.vstack([first, sequence.random(stop - 1)])
        _jump(sequence, start - 1)
        return sequence.random(stop - start)


def _jump(sequence: Any, point: int) -> None:
    """Advance a Sobol engine from point 0 to `point` at once. SciPy's own way takes every step.

    Point n is point 0 XOR the direction numbers that the bits of n's Gray code pick. SciPy keeps
    those private, so if it renames them we take its slow way.
    """
    gray = point ^ (point >> 1)
    bits = [bit for bit in range(gray.bit_length()) if gray >> bit & 1]
    try:
        sequence._quasi ^= np.bitwise_xor.reduce(sequence._sv[:, bits], axis=1)
        sequence.num_generated += point
    except AttributeError:
        sequence.fast_forward(point)
