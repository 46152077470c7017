"""Draw quasi-random points of the unit cube with SciPy: a Sobol sequence or a Latin hypercube.

SciPy does not promise the same numbers in every version. So a sample has a fingerprint of what
SciPy draws for it, which the run's record holds and each worker checks before it draws.
"""

import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from gamesweep.pipeline.errors import RunError


class Method(StrEnum):
    SOBOL = "sobol"
    LHS = "lhs"


MOST_POINTS = {Method.SOBOL: 2**30, Method.LHS: 2**20}
"""The most points per method: SciPy's limit for Sobol, and less for a Latin hypercube.

Every task draws the whole of a Latin hypercube.
"""

_SOBOL_OF_FORMAT_1 = "83f1f32924ed022e"
"""The checksum of Sobol points (seed 0, 16 dimensions) assumed for folders that recorded none."""
_FINGERPRINTED_POINTS = 64


@dataclass(frozen=True)
class Sampler:
    size: int
    dimensions: int
    seed: int
    method: Method = Method.SOBOL
    expected: str | None = field(default=None, compare=False)
    """In a copy sent to a worker: the client's checksum of the sample, for the worker to match."""

    @cached_property
    def sequence(self) -> str | None:
        """The checksum of SciPy's sample to save with the run, or None for the usual Sobol points.

        Folders of format 1 saved no checksum, and None keeps their partition ids valid.
        """
        if self.method is Method.SOBOL and Sampler(1, 16, 0).fingerprint == _SOBOL_OF_FORMAT_1:
            return None
        return self.fingerprint

    @cached_property
    def fingerprint(self) -> str:
        """A digest of some points that this machine's SciPy draws with this method and seed."""
        few = _FINGERPRINTED_POINTS
        if self.method is Method.LHS:
            drawn = [replace(self, size=min(self.size, few))._hypercube]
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

    def for_worker(self) -> Self:
        return replace(self, expected=self.expected or self.fingerprint)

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
