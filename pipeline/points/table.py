"""A table of points for a user's function: one point for each row, in the order given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Attachment, column
from gamesweep.pipeline.points.design import Column, Design


@dataclass(frozen=True, eq=False)
class PointTable(Design):
    """A function's points, one per table row. Tables are equal if their values and order are."""

    rows: pa.Table
    first: int = 0
    """The position of the first row in the user's table: 0, except in a slice made by `cut`."""
    turned_to_text: Mapping[str, object] = field(default_factory=dict)
    """For each column whose numbers or objects were turned into text, one such cell to quote."""

    @classmethod
    def of(cls, rows: pa.Table) -> Self:
        """Wrap an Arrow table of booleans, 64-bit numbers and text as a function's points."""
        fields = [column(each.name, each.type, "A parameter") for each in rows.schema]
        return cls(rows.cast(pa.schema(fields)))

    @classmethod
    def attached(cls, attachment: Attachment) -> Self:
        """Rebuild a table of points from the JSON copy that was saved in a run's folder."""
        saved = json.loads(attachment.content)
        return cls.of(pa.table({name: pa.array(cells, kind) for name, kind, cells in saved}))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.rows.column_names)

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return list(self.rows.schema)

    @property
    def settings(self) -> dict[str, Any]:
        return {"points": self._attachment}

    def table(self, start: int, stop: int) -> pa.Table:
        return self.rows.slice(start - self.first, stop - start)

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        columns = {}
        for name, cells in zip(self.names, self.table(start, stop).columns, strict=True):
            encoded = cells.combine_chunks().dictionary_encode("encode")
            values = np.array(encoded.dictionary.to_pylist(), object)
            columns[name] = Column(values, encoded.indices.to_numpy())
        return columns

    def cut(self, start: int, stop: int) -> Self:
        # A pickled slice would carry the whole table's buffers, so the rows are copied.
        return type(self)(self.table(start, stop).take(np.arange(stop - start)), start)

    @cached_property
    def _attachment(self) -> Attachment:
        """The points as JSON, for saving and comparing. No library's version affects the bytes."""
        columns = zip(self.rows.schema, self.rows.columns, strict=True)
        saved = [[each.name, str(each.type), cells.to_pylist()] for each, cells in columns]
        return Attachment(json.dumps(saved, separators=(",", ":")).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointTable) and self._attachment == other._attachment

    def __hash__(self) -> int:
        return hash(self._attachment)
