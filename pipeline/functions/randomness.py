"""Give each point random numbers that depend only on the sweep's seed and on the point."""

import hashlib
import random
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN

RNG, SEED, REPEAT = "rng", "seed", "repeat"
COPY = "_copy"
"""A column, never stored, that numbers the equal rows of a table of points from 0."""


@dataclass(frozen=True)
class Seeding:
    """How the random numbers of a point follow from its values."""

    seed: int | None = 0
    """The sweep's seed, or None if each point has its own in the column `seed`."""
    common: bool = False
    """Whether all points get the same numbers in each repeat."""
    unswept: tuple[tuple[str, Any], ...] = ()
    """The parameters that became axes as the run grew, with the values that the old rows had."""

    def key(self, point: Mapping[str, Any]) -> bytes:
        values = {name: _as_whole(value) for name, value in point.items()}
        seed = values.pop(SEED) if self.seed is None else self.seed
        values.pop(POINT_NUMBER_COLUMN, None)
        # The first repeat has the rows of a sweep without repeats, and likewise for the others.
        for name, usual in ((REPEAT, 0), (COPY, 0), *self.unswept):
            if name in values and values[name] == usual:
                del values[name]
        if self.common:
            values = {name: values[name] for name in (REPEAT, COPY) if name in values}
        return hashlib.sha256(repr((seed, sorted(values.items()))).encode()).digest()


def generator(key: bytes) -> np.random.Generator:
    return np.random.default_rng(np.frombuffer(key, "<u4"))


class SharedGenerators:
    """The generators that outlive a call: `random`, `numpy.random`, Numba's and the user's."""

    def __init__(self, own: Sequence[tuple[Any, str]]) -> None:
        self._all = [(random, ""), (np.random, ""), *own]
        if numba := sys.modules.get("numba._helperlib"):
            states = numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()
            self._all += [(_NumbaGenerator(numba, state), "") for state in states]
        self._state: object = None
        # NumPy asks this function for the seed of a generator that is given none.
        np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]

    def seed(self, key: bytes) -> None:
        for number, (each, its_seed) in enumerate(self._all):
            own = hashlib.sha256(key + f"{number} {its_seed}".encode()).digest()
            if isinstance(each, np.random.Generator):
                each.bit_generator.__init__(np.frombuffer(own, "<u4"))  # type: ignore[misc]
            else:
                each.seed(own if hasattr(each, "getstate") else np.frombuffer(own, "<u4"))

    def mark(self) -> None:
        self._state = self._read_state()

    def have_moved(self) -> bool:
        """Tell whether anything has been drawn since `mark`."""
        return self._state != self._read_state()

    def _read_state(self) -> list[object]:
        return [_state_of(each) for each, _ in self._all]


class _NumbaGenerator(NamedTuple):
    """What compiled code draws from, in place of `random` or `numpy.random`."""

    library: Any
    address: int

    def seed(self, key: bytes) -> None:
        self.library.rnd_seed(self.address, key)

    def getstate(self) -> object:
        return self.library.rnd_get_state(self.address)


def _state_of(source: Any) -> object:
    if hasattr(source, "getstate"):
        return source.getstate()
    if isinstance(source, np.random.Generator):
        bits: Any = source.bit_generator
        return _comparable(bits.state), getattr(bits.seed_seq, "n_children_spawned", 0)
    return _comparable(source.get_state(legacy=False))


def _comparable(state: Any) -> object:
    if isinstance(state, dict):
        return list(map(_comparable, state.values()))
    return state.tobytes() if isinstance(state, np.ndarray) else state


def _as_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
