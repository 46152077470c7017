"""Cut an axis into equal bins. Every figure that bins points does it with this module.

A bin includes its upper edge, and the first bin includes its lower edge too. So ten bins from 0 to
1 take one value each of the grid 0.1, 0.2, ..., 1.
"""

import math
from dataclasses import dataclass

import numpy as np

from gamesweep.pipeline.report.source import literal

_DIGITS = 6
"""A value within a millionth of a bin's width of an edge is on that edge, despite rounding."""


@dataclass(frozen=True)
class Bins:
    """`count` bins from `low` to `high`, of equal width or, if `log`, of equal ratio."""

    low: float
    high: float
    count: int
    log: bool = False

    @classmethod
    def with_round_edges(cls, low: float, high: float, most: float) -> "Bins":
        """Return about `most` bins, or fewer, that cover the range with edges at round numbers."""
        width = round_step((high - low) / most)
        first, last = (math.ceil(round(end / width, _DIGITS)) for end in (low, high))
        places = 1 - math.floor(math.log10(width))
        return cls(
            round((first - 1) * width, places), round(last * width, places), last - first + 1
        )

    @classmethod
    def centred(cls, first: float, last: float, count: int, log: bool = False) -> "Bins":
        """Return bins whose middles are `count` evenly spaced values, from `first` to `last`."""
        if log:
            half = (last / first) ** (0.5 / (count - 1))
            return cls(first / half, last * half, count, log)
        half = (last - first) / (count - 1) / 2
        return cls(first - half, last + half, count)

    @property
    def width(self) -> float:
        """The width of one bin. On a log scale, it is the log of the ratio of the bin's edges."""
        return float(f"{(self._scaled(self.high) - self._scaled(self.low)) / self.count:.12g}")

    @property
    def edges(self) -> np.ndarray:
        return (np.geomspace if self.log else np.linspace)(self.low, self.high, self.count + 1)

    def number(self, value: np.ndarray | float) -> np.ndarray:
        """Return the number, from 1, of the bin that holds each value."""
        place = np.round((self._scaled(value) - self._scaled(self.low)) / self.width, _DIGITS)
        return np.ceil(place).clip(1, self.count).astype(int)

    def spans(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and the upper edge of the bin that holds each value."""
        edges, numbers = self.edges, self.number(values)
        return edges[numbers - 1], edges[numbers]

    def middle_sql(self, value: str) -> str:
        """Return SQL for the middle of the bin that holds an expression's value."""
        middle = self._sql(value, " - 0.5")
        return f"exp({middle})" if self.log else f"({middle})"

    def upper_edge_sql(self, value: str) -> str:
        """Return SQL for the upper edge of the bin that holds an expression's value.

        The bins must have been made by `with_round_edges`.
        """
        return f"round({self._sql(value)}, {1 - math.floor(math.log10(self.width))})"

    def shared_sql(self, rows: str, column: str) -> str:
        """Return SQL for `rows` with each row's `weight` split between the two nearest bins.

        A point of an adaptively refined grid that lies on the edge of a bin stands for space on
        both sides, so giving all of its weight to one bin would bias a mean. Shares that fall off
        linearly with the distance in `column` from each bin's middle do not.
        """
        first = literal(float(self._scaled(self.low)) + self.width / 2)
        scaled, width = f"ln({column})" if self.log else column, literal(self.width)
        middle = f"{'exp' * self.log}({first} + {width} * bin)"
        return f"""(
SELECT * EXCLUDE (place, side, bin)
  REPLACE ({middle} AS {column}, coalesce(weight, 1) * (1 - abs(place - bin)) AS weight)
FROM (
  SELECT *, floor(place) + side AS bin FROM (VALUES (0), (1)) sides(side), (
    SELECT *, least(greatest(round(({scaled} - ({first})) / {width}, {_DIGITS}), 0),
      {self.count - 1}) AS place
    FROM {rows}
  )
) WHERE abs(place - bin) < 1
)"""

    def _sql(self, value: str, offset: str = "") -> str:
        start, width = literal(float(self._scaled(self.low))), literal(self.width)
        scaled = f"try(ln({value}))" if self.log else value
        place = f"ceil(round(({scaled} - ({start})) / {width}, {_DIGITS}))"
        return f"{start} + {width} * (least(greatest({place}, 1), {self.count}){offset})"

    def _scaled(self, value: np.ndarray | float) -> np.ndarray:
        return np.log(value) if self.log else np.asarray(value)


def round_step(least: float) -> float:
    """Return the smallest of 1, 2, 2.5 and 5 times a power of ten that is at least `least`."""
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 2.5, 5, 10))
    return next(step for step in steps if step >= least * (1 - 1e-9))
