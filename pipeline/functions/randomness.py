"""Give each point random numbers that depend only on the sweep's seed and on the point."""

import hashlib
import os
import random
import secrets
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.machinery import PathFinder
from typing import Any, NamedTuple

import numpy as np

from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN

RNG, SEED, REPEAT = "rng", "seed", "repeat"
COPY = "_copy"
"""A column, never stored, that numbers the equal rows of a table of points from 0."""
_START_RANDOM = random.Random.__init__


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
    """The generators that outlive a call: those of Python, NumPy, Numba, PyTorch and the user.

    On `sys.meta_path`, this also seeds a library that is first imported during a call.
    """

    def __init__(self, own: Sequence[tuple[Any, str]] = ()) -> None:
        given = [(random, ""), (np.random, ""), *own]
        self._all = {f"{at} {seed}": _adapted(each) for at, (each, seed) in enumerate(given)}
        """Each generator, by a label that makes its draws differ from the others'."""
        self._all["entropy"] = _Entropy()
        self._count, self._key = len(given), b""
        self._marked: dict[str, object] = {}
        self._add_libraries()

    def seed(self, key: bytes) -> None:
        self._key = key
        for label in self._all:
            self._seed(label)

    def mark(self) -> None:
        self._marked = {label: _state_of(each) for label, each in self._all.items()}

    def have_moved(self) -> bool:
        """Tell whether anything has been drawn since `mark`."""
        return any(self._marked.get(label) != _state_of(each) for label, each in self._all.items())

    def find_spec(self, name: str, *where: Any) -> Any:
        spec: Any = PathFinder.find_spec(name) if name in ("numba", "torch") else None
        if spec and spec.loader:
            spec.loader.exec_module = partial(self._import, spec.loader.exec_module)
        return spec

    def _import(self, load: Callable[[Any], None], module: Any) -> None:
        load(module)
        self._add_libraries()

    def _add_libraries(self) -> None:
        found: dict[int, Any] = {}
        if numba := sys.modules.get("numba._helperlib"):
            found[0] = _NumbaGenerator(numba, numba.rnd_get_py_state_ptr())
            found[1] = _NumbaGenerator(numba, numba.rnd_get_np_state_ptr())
        if (torch := sys.modules.get("torch")) and hasattr(torch, "manual_seed"):
            # Seeding every device takes half a millisecond.
            has_gpu = torch.cuda.device_count() or torch.backends.mps.is_available()
            found[2] = _TorchGenerator(torch if has_gpu else torch.default_generator)
        for at, each in found.items():
            if (label := f"{self._count + at} ") not in self._all:
                self._all[label] = each
                self._seed(label)
                self._marked[label] = _state_of(each)

    def _seed(self, label: str) -> None:
        each, key = self._all[label], hashlib.sha256(self._key + label.encode()).digest()
        if isinstance(each, np.random.Generator):
            each.bit_generator.__init__(np.frombuffer(key, "<u4"))  # type: ignore[misc]
        else:
            each.seed(key if hasattr(each, "getstate") else np.frombuffer(key, "<u4"))


class _Entropy:
    """Takes the system's place in seeding `default_rng()`, `random.Random()` and the like."""

    def __init__(self) -> None:
        self._key, self._count, self._process = b"", 0, os.getpid()

        def start(generator: random.Random, x: Any = None) -> None:
            # Python's own library makes generators only for names, as of temporary files.
            caller = str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0]
            is_ours = x is None and caller not in sys.stdlib_module_names
            _START_RANDOM(generator, self._bits(256) if is_ours else x)

        random.Random.__init__ = start  # type: ignore[assignment]
        np.random.bit_generator.randbits = self._bits  # type: ignore[attr-defined]

    def seed(self, key: bytes) -> None:
        self._key, self._count = key, 0

    def getstate(self) -> object:
        return self._key, self._count

    def _bits(self, count: int) -> int:
        if os.getpid() != self._process:  # The function's forked copies must not draw alike.
            return secrets.randbits(count)
        self._count += 1
        return int.from_bytes(hashlib.shake_256(self._key + b"%d" % self._count).digest(count // 8))


class _NumbaGenerator(NamedTuple):
    """What compiled code draws from, in place of `random` or `numpy.random`."""

    library: Any
    address: int

    def seed(self, key: bytes) -> None:
        self.library.rnd_seed(self.address, key)

    def getstate(self) -> object:
        return self.library.rnd_get_state(self.address)


class _TorchGenerator(NamedTuple):
    source: Any
    """A `torch.Generator`, or the module, whose `manual_seed` seeds every device."""

    def seed(self, key: bytes) -> None:
        self.source.manual_seed(int.from_bytes(key[:8]))

    def getstate(self) -> object:
        return getattr(self.source, "default_generator", self.source).get_state().numpy().tobytes()


def _adapted(source: Any) -> Any:
    return _TorchGenerator(source) if hasattr(source, "manual_seed") else source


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
