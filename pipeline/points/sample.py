"""A sample over ranges on some axes, times a grid on the others, for one seed or several.

Points are numbered by seed, then by their index in the sample, then by their place in the grid.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import Interval, items
from gamesweep.pipeline.config.sections import Section, read_by
from gamesweep.pipeline.plan import column
from gamesweep.pipeline.points.axes import field_of, on_axis
from gamesweep.pipeline.points.design import Column, Design
from gamesweep.pipeline.points.grid import Grid, axes_settings, repeated
from gamesweep.pipeline.points.sampler import MOST_POINTS, Method, Sampler
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest
from gamesweep.solvers.numbers import parse_whole, parse_word

SEED_COLUMN = column("seed", pa.int64(), "The seed of the sample that the point belongs to")
_MOST_SEEDS = 1000
_SEED = "sample seed"
"""The name of the internal column that holds a point's seed when samples are compared."""


def _read_seeds(value: object) -> int | tuple[int, ...]:
    if not isinstance(value, list | tuple):
        return parse_whole(value, least=0)
    seeds = {parse_whole(seed, least=0, most=2**63 - 1) for seed in items(value)}
    if len(seeds) > _MOST_SEEDS:
        raise InputError(f"{len(seeds):,} seeds are too many: give at most {_MOST_SEEDS:,}")
    return tuple(sorted(seeds))


class SampleSettings(Section):
    """A config section's `sample` settings: the sampling method, number of points and seeds."""

    method: Annotated[Method, read_by(parse_word, words=Method)] = Method.SOBOL
    points: Annotated[int, read_by(parse_whole, least=1, most=max(MOST_POINTS.values()))]
    seed: Annotated[int | tuple[int, ...], read_by(_read_seeds)] = 0

    def design(self, section: str, axes: Mapping[str, Any], nested: bool) -> Design:
        """Return points that sample the parameters given as intervals, with a grid on the rest."""
        if self.points > (most := MOST_POINTS[self.method]):
            raise InputError(
                f"{section}.sample.points: the method {self.method} draws at most {most:,} points: "
                'ask for fewer, or use method = "sobol"'
            )
        sampled = [axis for axis in axes.values() if isinstance(axis, Interval)]
        seeds = self.seed if isinstance(self.seed, tuple) else (self.seed,)
        samples = tuple(Sampler(self.points, len(sampled), seed, self.method) for seed in seeds)
        has_seed_column = isinstance(self.seed, tuple)
        return Sample(tuple(axes.values()), tuple(axes), samples, has_seed_column, nested)


@dataclass(frozen=True)
class Sample(Design):
    axes: tuple[Any, ...]
    """For each parameter, an `Interval` to sample from or the values of a grid axis."""
    axis_names: tuple[str, ...]
    samples: tuple[Sampler, ...]
    """One sample of the unit cube for each seed, with a dimension for each sampled parameter."""
    has_seed_column: bool
    nested: bool
    """Whether these are a user function's parameters, which a config lists under the key `axes`."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.axis_names

    @property
    def size(self) -> int:
        return len(self.samples) * self.samples[0].size * self._grid.size

    @property
    def settings(self) -> dict[str, Any]:
        first = self.samples[0]
        seed = self._seeds if self.has_seed_column else first.seed
        axes = {} if self.is_unit_cube else axes_settings(self.names, self.axes, self.nested)
        return axes | {"sample": {"method": first.method.value, "points": first.size, "seed": seed}}

    @property
    def is_unit_cube(self) -> bool:
        """Whether a game's every axis is sampled from 0 to 1 with one seed, as by default."""
        return not (self.nested or self.has_seed_column) and set(self.axes) == {Interval.unit()}

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return list(map(field_of, self.names, self.axes))

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return [SEED_COLUMN] * self.has_seed_column

    @cached_property
    def sequence(self) -> str | None:
        if self.is_unit_cube:
            return self.samples[0].sequence
        return digest([sample.fingerprint for sample in self.samples])

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        if self.is_unit_cube:
            picks, units = np.arange(stop - start), self.samples[0].units(start, stop)
            return {name: Column(x, picks) for name, x in zip(self.names, units.T, strict=True)}
        columns = self.identifiers(start, stop)
        picks = columns[self._index].picks
        units = np.vstack([sample.units(*span) for sample, *span in self._spans(start, stop)])
        for (name, interval), unit in zip(self._intervals.items(), units.T, strict=True):
            columns[name] = Column(_scaled(unit, interval), picks)
        return {name: columns[name] for name in self.schema.names}

    def cut(self, start: int, stop: int) -> Self:
        return replace(self, samples=tuple(sample.for_worker() for sample in self.samples))

    def identifiers(self, start: int, stop: int) -> dict[str, Column]:
        period = self._grid.size
        draws = np.arange(start // period, (stop - 1) // period + 1)
        which_seed, index = np.divmod(draws, self.samples[0].size)
        picks = repeated(np.arange(len(draws)), period, start, stop)
        seeds = Column(np.array(self._seeds), which_seed[picks])
        columns = {self._index: Column(index, picks), _SEED: seeds}
        labels = {field.name: seeds for field in self.label_fields}
        return columns | labels | self._grid.columns(start, stop)

    def _holds(self, columns: Mapping[str, Column]) -> np.ndarray:
        if self._index not in columns:
            return np.zeros(len(next(iter(columns.values())).picks), bool)
        index, seed = columns[self._index], columns[_SEED]
        held = (np.asarray(index.values) < self.samples[0].size)[index.picks]
        held &= np.isin(np.asarray(seed.values), self._seeds)[seed.picks]
        for name, axis in zip(self._grid.names, self._grid.axes, strict=True):
            held &= on_axis(axis, columns[name])
        return held

    def _spans(self, start: int, stop: int) -> Iterator[tuple[Sampler, int, int]]:
        """Yield each random sample that points `start` to `stop - 1` use, with its index range."""
        first, end = start // self._grid.size, (stop - 1) // self._grid.size + 1
        length = self.samples[0].size
        for which in range(first // length, (end - 1) // length + 1):
            offset = which * length
            yield self.samples[which], max(first - offset, 0), min(end - offset, length)

    @property
    def _seeds(self) -> list[int]:
        return [sample.seed for sample in self.samples]

    @property
    def _intervals(self) -> dict[str, Interval]:
        pairs = zip(self.names, self.axes, strict=True)
        return {name: axis for name, axis in pairs if isinstance(axis, Interval)}

    @cached_property
    def _grid(self) -> Grid:
        names = tuple(name for name in self.names if name not in self._intervals)
        return Grid(tuple(self.axes[self.names.index(name)] for name in names), names)

    @cached_property
    def _index(self) -> str:
        """The name of the internal column that holds a point's index in its sample.

        Two samples share the name if the same seed and index give the same point in both.
        """
        first = self.samples[0]
        ranges = {name: interval.setting for name, interval in self._intervals.items()}
        return repr((first.method.value, first.size * (first.method is Method.LHS), ranges))


def _scaled(unit: np.ndarray, interval: Interval) -> np.ndarray:
    low, high = float(interval.low), float(interval.high)
    if not interval.is_log:
        return np.clip(low + unit * (high - low), low, high)
    # low * (high / low) ** unit, one binary digit of the power at a time. Square roots are the same
    # on every machine, while the last digit of a power is not.
    value, root = np.full_like(unit, low), np.sqrt(high) / np.sqrt(low)
    for _ in range(53):
        digit, unit = np.divmod(2 * unit, 1)
        value, root = np.where(digit, value * root, value), np.sqrt(root)
    return np.clip(value, low, high)
