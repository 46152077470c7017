"""Axes: the values that a sweep gives to one number or rule.

An axis of numbers is exact, sorted and free of repeats. Evenly spaced values are held as a range,
however they were written, so that axes can be counted and compared without listing their values.
"""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import Any, TypeVar

from gamesweep.pipeline.config.logscale import log_values
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import (
    named,
    parse_number,
    parse_whole,
    parse_word,
    quoted,
    spell,
    unknown,
)

E = TypeVar("E", bound=StrEnum)
Parser = Callable[[Any], Fraction | int]


class Scale(StrEnum):
    LINEAR = "linear"
    LOG = "log"


@dataclass(frozen=True)
class Range:
    """Three or more evenly spaced values."""

    first: Fraction
    step: Fraction
    count: int

    def __getitem__(self, index: int) -> Fraction:
        return self.first + index * self.step

    def __iter__(self) -> Iterator[Fraction]:
        return (self[index] for index in range(self.count))

    @property
    def last(self) -> Fraction:
        return self[self.count - 1]

    def count_below(self, value: Fraction, or_equal: bool = False) -> int:
        steps = (value - self.first) / self.step
        return min(max(0, floor(steps) + 1 if or_equal else ceil(steps)), self.count)

    @property
    def setting(self) -> Any:
        """This range of values as a config would write it, `{from, to, step}`, in JSON's types."""
        return {"from": _json(self.first), "to": _json(self.last), "step": _json(self.step)}


@dataclass(frozen=True)
class Listed:
    """Sorted values that are not evenly spaced, or are fewer than three."""

    values: tuple[Fraction, ...]

    def __getitem__(self, index: int) -> Fraction:
        return self.values[index]

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self.values)

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def first(self) -> Fraction:
        return self.values[0]

    @property
    def last(self) -> Fraction:
        return self.values[-1]

    def count_below(self, value: Fraction, or_equal: bool = False) -> int:
        return (bisect_right if or_equal else bisect_left)(self.values, value)

    @property
    def setting(self) -> Any:
        return [_json(value) for value in self.values]


Axis = Range | Listed


@dataclass(frozen=True)
class Interval:
    """A continuous range of numbers, from which a random sample draws a parameter's values."""

    low: Fraction
    high: Fraction
    is_log: bool = False

    @classmethod
    def unit(cls) -> "Interval":
        return cls(Fraction(0), Fraction(1))

    @property
    def setting(self) -> Any:
        ends = {"from": _json(self.low), "to": _json(self.high)}
        return {**ends, "scale": Scale.LOG.value} if self.is_log else ends


def axis_or_interval(value: object, parse: Parser = parse_number) -> Axis | Interval:
    """Parse a parameter's values from a config: a number, a list, a stepped range or an interval.

    An interval is `{from, to}` with no step or count. A random sample draws from it.
    """
    if not (isinstance(value, Mapping) and set(value) - {"scale"} == {"from", "to"}):
        return number_axis(value, parse)
    low, high = Fraction(parse(value["from"])), Fraction(parse(value["to"]))
    if high <= low:
        raise InputError(
            f"the range from {quoted(value['from'])} to {quoted(value['to'])} is empty: "
            "make `to` larger than `from`, or give one value"
        )
    is_log = named("scale", parse_word, value.get("scale", Scale.LINEAR), Scale) is Scale.LOG
    if is_log and low < sys.float_info.min:
        raise InputError("a log scale must start above 0")
    return Interval(low, high, is_log)


def needs_sample(key: str) -> InputError:
    """Return the error for a `{from, to}` range that has no step, count or `sample`."""
    return InputError(
        f"{key}: a range needs from, to, and either step or count. "
        "To draw from it instead, add sample = { points = 1024 }"
    )


def number_axis(value: object, parse: Parser = parse_number) -> Axis:
    """Read a number, a list, `{from, to, step}` or `{from, to, count}`, which may have a `scale`.

    `parse` reads, and may refuse, each listed value and both ends of a range.
    """
    if isinstance(value, Mapping):
        return _range(value, parse)
    return _axis_of(sorted({Fraction(parse(item)) for item in items(value)}))


def whole_axis(value: object, least: int | None = None, most: int | None = None) -> Axis:
    """Parse a config's integer, or list or range of integers. A range's step is 1 unless given.

    `map(int, axis)` lists the values of the result.
    """
    if isinstance(value, Mapping) and not {"step", "count"} & set(value):
        value = {**value, "step": 1}
    axis = number_axis(value, lambda item: parse_whole(item, least, most))
    if axis.count > 1 and axis[1].denominator != 1:
        raise InputError(f"the range holds {spell(axis[1])}: choose a step that is a whole number")
    return axis


def word_axis(value: object, words: type[E]) -> tuple[E, ...]:
    """Parse one enum value or a list of them. Return them without repeats, in the enum's order."""
    chosen = {parse_word(item, words) for item in items(value)}
    return tuple(word for word in words if word in chosen)


def items(value: object) -> Sequence[Any]:
    """Return a list's values, or a single value as a list of one. An empty list is an error."""
    if not isinstance(value, list | tuple):
        return [value]
    if not value:
        raise InputError("the axis is empty: give it at least one value")
    return value


def _axis_of(values: Sequence[Fraction]) -> Axis:
    if len(values) > 2 and len({after - before for before, after in pairwise(values)}) == 1:
        return Range(values[0], values[1] - values[0], len(values))
    return Listed(tuple(values))


def _range(keys: Mapping[str, Any], parse: Parser) -> Axis:
    known = ("from", "to", "step", "count", "scale")
    for key in keys:
        if key not in known:
            raise unknown("key", key, known)
    if set(keys) - {"scale"} not in ({"from", "to", "step"}, {"from", "to", "count"}):
        raise InputError("a range needs from, to, and either step or count")
    first, last = Fraction(parse(keys["from"])), Fraction(parse(keys["to"]))
    if last < first:
        raise InputError(
            f"the axis from {quoted(keys['from'])} to {quoted(keys['to'])} is empty: swap its ends"
        )
    step = _step(keys, last - first)
    if named("scale", parse_word, keys.get("scale", Scale.LINEAR), Scale) is Scale.LOG:
        values = log_values(first, last, keys.get("count"))
        return _axis_of(sorted({Fraction(parse(value)) for value in values}))
    count = (last - first) // step + 1
    if count > 2:
        return Range(first, step, count)
    return Listed((first, first + step)[:count])


def _step(keys: Mapping[str, Any], span: Fraction) -> Fraction:
    if "count" in keys:
        count = parse_whole(keys["count"])
        if count < (2 if span else 1):
            raise InputError(f"a count of {quoted(count)} cannot include both ends: give 2 or more")
        return span / (count - 1) if span else Fraction(1)
    step = parse_number(keys["step"])
    if step <= 0:
        raise InputError(f"a step of {quoted(keys['step'])} never reaches the end: make it above 0")
    if 0 < span < step:
        raise InputError(
            f"a step of {quoted(keys['step'])} is longer than the whole range: shorten it "
            '(a percentage is written "5%")'
        )
    return step


def _json(number: Fraction) -> int | float | str:
    if number.denominator == 1:
        return int(number)
    text = spell(number)
    return text if "/" in text else float(text)
