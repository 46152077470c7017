"""The description from which a chapter's explorer is built."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gamesweep.pipeline.plan import Keys
from gamesweep.pipeline.report.drawing.palette import Colouring
from gamesweep.pipeline.store.sql import identifier


@dataclass(frozen=True)
class Column:
    name: str
    label: str = ""
    sql: str = ""
    """The expression that computes the column, unless the rows have a column of this name."""
    words: Mapping[Any, str] = field(default_factory=dict)
    """What to show in place of some values."""
    colouring: Colouring | None = None
    is_choice: bool = False
    """Whether an axis of numbers gets a menu, as text does, in place of a slider."""


class Part(NamedTuple):
    """Rows that are thinned together: those with some partition keys."""

    keys: Keys
    size: int
    """Roughly how many rows the part gives the explorer, before thinning."""


class Guide(NamedTuple):
    """A line over the map, or a star. It is drawn if both of the map's axes are in `points`."""

    label: str
    points: Mapping[str, Any]
    when: Mapping[str, Sequence[Any]]
    """For other axes, the values at which the guide applies."""
    typed: Mapping[str, str] | None = None
    """For a star, the point that a click on it asks for."""


@dataclass(frozen=True, kw_only=True)
class Space:
    title: str
    table: str
    """The table that has a column for each of the `axes`."""
    axes: Sequence[Column]
    """What was swept. Together the axes identify a point."""
    row_keys: Sequence[Column] = ()
    """The columns that tell the rows of one point apart, such as `seat`. They act as axes too."""
    results: Sequence[Column]
    parts: Sequence[Part]
    """In order of importance."""
    most_rows: int
    rows: str = ""
    """The SQL after FROM, if the results need more than the `table`."""
    is_averaged: bool = False
    """Whether the results are aggregates over the rows that agree in the axes and the row keys."""
    failure: str = "NULL::VARCHAR"
    """SQL for the reason why a row of the `table` has no result, which is null if it has one."""
    command: str = "NULL::VARCHAR"
    """SQL for the command that solves a row's point, in which `{x1}` stands for an axis's value."""
    shown: Sequence[str] = ()
    """The axes of the first map. By default, the two with the most values."""
    start: Mapping[str, Any] = field(default_factory=dict)
    """The values nearest to which the explorer starts."""
    guides: Callable[[Mapping[str, Sequence[Any]]], Iterable[Guide]] = lambda stops: ()
    """Returns the guides, given each axis's values or the edges of its bands."""
    notes: Sequence[str] = ()

    def select(self, condition: str, *more: Column) -> str:
        """Return the query for the explorer's rows, where a condition on the axes holds."""
        columns = ",\n  ".join(
            f"{one.sql} AS {identifier(one.name)}" if one.sql else identifier(one.name)
            for one in [*self.axes, *self.row_keys, *self.results, *more]
        )
        return (
            f"SELECT {columns}\nFROM {self.rows or identifier(self.table)}"
            + f"\nWHERE {condition}" * bool(condition)
            + "\nGROUP BY ALL" * self.is_averaged
        )
