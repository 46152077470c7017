"""A user's table of points: one point for each row, in the order given."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Attachment, column
from gamesweep.pipeline.points.design import Column, Design

# A double's shortest decimal ends within 340 places of the point.
_UNROUNDED = Context(prec=400)


@dataclass(frozen=True, eq=False)
class PointTable(Design):
    """Two tables are equal if they hold the same values in the same order."""

    rows: pa.Table
    exact: tuple[str, ...] = ()
    """The columns that spell exact fractions. If any do, they are the axes, and the rest labels."""
    saved: Attachment | None = field(default=None, repr=False)
    """The form in which a run saves and compares the table, if it is not the usual JSON."""
    first: int = 0
    """In a slice made by `cut`, the position of its first row in the whole table."""
    total: int | None = None
    """In a slice made by `cut`, the number of rows in the whole table."""

    @classmethod
    def of(cls, rows: pa.Table) -> Self:
        """Wrap an Arrow table of booleans, 64-bit numbers and text as a function's points."""
        fields = [column(each.name, each.type, "A parameter") for each in rows.schema]
        return cls(rows.cast(pa.schema(fields)))

    @classmethod
    def attached(cls, attachment: Attachment) -> Self:
        """Rebuild a function's points from the JSON copy that was saved in a run's folder."""
        saved = json.loads(attachment.content)
        return cls.of(pa.table({name: pa.array(cells, kind) for name, kind, cells in saved}))

    @property
    def names(self) -> tuple[str, ...]:
        return self.exact or tuple(self.rows.column_names)

    @property
    def size(self) -> int:
        return self.total or len(self.rows)

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return super().axis_fields if self.exact else list(self.rows.schema)

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return [each for each in self.rows.schema if each.name not in self.names]

    @property
    def settings(self) -> dict[str, Any]:
        return {"points": self._attachment}

    def table(self, start: int, stop: int) -> pa.Table:
        return super().table(start, stop) if self.exact else self._slice(start, stop)

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        rows, columns = self._slice(start, stop), {}
        for name in rows.column_names:
            encoded = rows[name].combine_chunks().dictionary_encode("encode")
            cells = encoded.dictionary.to_pylist()
            values = _SpeltFractions(cells) if name in self.exact else np.array(cells, object)
            columns[name] = Column(values, encoded.indices.to_numpy())
        return columns

    def cut(self, start: int, stop: int) -> Self:
        # A pickled slice would carry the whole table's buffers, so the rows are copied.
        rows = self._slice(start, stop).take(np.arange(stop - start))
        return replace(self, rows=rows, saved=None, first=start, total=self.size)

    def _slice(self, start: int, stop: int) -> pa.Table:
        return self.rows.slice(start - self.first, stop - start)

    @cached_property
    def _attachment(self) -> Attachment:
        """The points as JSON, for saving and comparing. No library's version affects the bytes."""
        if self.saved:
            return self.saved
        columns = zip(self.rows.schema, self.rows.columns, strict=True)
        saved = [[each.name, str(each.type), cells.to_pylist()] for each, cells in columns]
        return Attachment(json.dumps(saved, separators=(",", ":")).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointTable) and self._attachment == other._attachment

    def __hash__(self) -> int:
        return hash(self._attachment)


@dataclass(frozen=True)
class _SpeltFractions:
    """Exact numbers that are held as text, such as `0.3` and `1/3`."""

    cells: Sequence[str]
    largest_denominator = math.inf

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: int) -> Fraction:
        return Fraction(self.cells[index])

    def __iter__(self) -> Iterator[Fraction]:
        return map(Fraction, self.cells)

    def doubles(self) -> np.ndarray:
        return np.array(list(map(_with_complement, self.cells))).T


def _with_complement(cell: str) -> tuple[float, float]:
    """Round a number and 1 minus it, by way of decimals where possible, which are quicker."""
    if "/" in cell:
        return float(Fraction(cell)), float(1 - Fraction(cell))
    return float(cell), float(_UNROUNDED.subtract(1, Decimal(cell)))
