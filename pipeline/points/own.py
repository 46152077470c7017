"""A user's own list of accuracies for the truel or shootout, in order, with its label columns.

Two sets of points count as the same if they hold the same values, whatever file they came from.
"""

import json
import math
import random
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Attachment, column
from gamesweep.pipeline.points.block import coordinates
from gamesweep.pipeline.points.cells import Coordinate, coordinates_of, labels_of
from gamesweep.pipeline.points.design import Column, Design
from gamesweep.pipeline.points.input_table import InputTable, Value, arrow_type
from gamesweep.solvers.errors import InputError

# A double's shortest decimal ends within 340 places of the point.
_UNROUNDED = Context(prec=400)


@dataclass(frozen=True)
class OwnPoints(Design):
    identity: Attachment
    """The accuracies and labels as JSON, by which two lists of points are compared and saved."""
    total: int
    x: Sequence[Sequence[Coordinate]] = field(compare=False, repr=False)
    """The players' accuracies, indexed by player and then by point."""
    labels: Mapping[str, Sequence[Value]] = field(compare=False, repr=False)
    label_schema: pa.Schema = field(compare=False, repr=False)
    first: int = 0
    """The position of the first point in the user's list: 0, except in a slice made by `cut`."""

    # These points are pickled into their tasks, which must stay small.
    largest_block = 2**15
    seconds_per_coordinate = 4e-6

    @classmethod
    def of(
        cls,
        x: Sequence[Sequence[Coordinate]],
        labels: Mapping[str, Sequence[Value]],
        kinds: Mapping[str, str],
    ) -> Self:
        content = json.dumps({"x": x, "labels": labels, "kinds": kinds}, separators=(",", ":"))
        return cls(Attachment(content.encode()), len(x[0]), x, labels, _schema(kinds))

    @classmethod
    def attached(cls, identity: Attachment) -> Self:
        kept = json.loads(identity.content)
        return cls(identity, len(kept["x"][0]), kept["x"], kept["labels"], _schema(kept["kinds"]))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(coordinates(len(self.x)))

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return list(self.label_schema)

    @property
    def size(self) -> int:
        return self.total

    @property
    def settings(self) -> dict[str, Any]:
        return {"points": self.identity}

    @property
    def coordinate_bytes(self) -> list[float]:
        return list(map(_bytes_per_cell, self.x))

    @property
    def label_bytes(self) -> float:
        return sum(map(_bytes_per_cell, self.labels.values()))

    def draw(self, chance: random.Random) -> tuple[Fraction, ...]:
        at = chance.randrange(self.total)
        return tuple(_exact(cells[at]) for cells in self.x)

    def cut(self, start: int, stop: int) -> Self:
        held = slice(start - self.first, stop - self.first)
        return replace(
            self,
            identity=Attachment(b""),
            x=[cells[held] for cells in self.x],
            labels={name: cells[held] for name, cells in self.labels.items()},
            first=start,
        )

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        cut, columns = self.cut(start, stop), {}
        for name, cells in zip(self.names, cut.x, strict=True):
            indices: dict[Coordinate, int] = {}
            picks = np.array([indices.setdefault(cell, len(indices)) for cell in cells])
            columns[name] = Column(_ExactCells(list(indices)), picks)
        for name, labels in cut.labels.items():
            columns[name] = Column(np.array(labels, object), np.arange(stop - start))
        return columns


@dataclass(frozen=True)
class _ExactCells:
    """The distinct accuracies in one column of a user's table, readable as exact fractions."""

    cells: Sequence[Coordinate]
    largest_denominator = math.inf

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: int) -> Fraction:
        return _exact(self.cells[index])

    def __iter__(self) -> Iterator[Fraction]:
        return map(_exact, self.cells)

    def doubles(self) -> np.ndarray:
        return np.array(list(map(_rounded, self.cells))).T


def own_points(
    table: InputTable, dimensions: Collection[int], taken: Collection[str]
) -> dict[int, OwnPoints]:
    """Group the rows of a user's table of accuracies by how many players each row fills in.

    `dimensions` are the player counts allowed, and `taken` the names that no label column may have.
    """
    columns: list[list[Any]] = coordinates_of(table, min(dimensions), max(dimensions))
    labels = labels_of(table, taken)
    groups: dict[int, list[int]] = {}
    for at, point in enumerate(zip(*columns, strict=True)):
        seats = len(point) - point.count(None)
        if seats < len(point) and (seats not in dimensions or None in point[:seats]):
            raise InputError(
                f"row {table.row_numbers[at]:,}, column x{point.index(None) + 1} is empty: "
                "fill it in, or remove the row"
            )
        groups.setdefault(seats, []).append(at)
    if not groups:
        raise InputError("it has no points: add a row")
    kinds = {name: arrow_type(cells) for name, cells in labels.items()}
    return {
        seats: OwnPoints.of(
            [[cells[at] for at in rows] for cells in columns[:seats]],
            {name: [cells[at] for at in rows] for name, cells in labels.items()},
            kinds,
        )
        for seats, rows in sorted(groups.items())
    }


def _bytes_per_cell(cells: Sequence[Any]) -> float:
    some = cells[:2000]
    return len(zlib.compress(json.dumps(some).encode())) / len(some)


def _schema(kinds: Mapping[str, str]) -> pa.Schema:
    about = "A column of your own points"
    return pa.schema([column(name, pa.type_for_alias(kind), about) for name, kind in kinds.items()])


def _exact(cell: Coordinate) -> Fraction:
    return Fraction(str(cell))


def _rounded(cell: Coordinate) -> tuple[float, float]:
    """Return the chances of a hit and of a miss, using decimals where possible for speed."""
    if isinstance(cell, float):
        return cell, float(_UNROUNDED.subtract(1, Decimal(repr(cell))))
    return float(Fraction(cell)), float(1 - Fraction(cell))
