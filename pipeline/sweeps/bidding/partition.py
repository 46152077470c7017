"""The partition of the bidding games with one set of rules and one number of cards.

A partition usually has one part, which `graph` spreads over the workers. With `ordering = "all"` it
has many: each part holds the orders that end in the same prizes, and is a single task.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.sweeps.bidding import graph, tables
from gamesweep.pipeline.sweeps.bidding.output import Output, output_of
from gamesweep.pipeline.sweeps.bidding.parts import free_prizes
from gamesweep.pipeline.sweeps.bidding.tasks import Rows
from gamesweep.solvers.bidding.estimates import cost
from gamesweep.solvers.bidding.game.inputs import Ordering, spell_cards, suit
from gamesweep.solvers.bidding.game.orders import all_orders, count_orders, nth_order
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Rules, without

if TYPE_CHECKING:
    from gamesweep.solvers.bidding.compiled import Values

LISTED = "listed"
_IN_SINGLES = 0.1


@dataclass(frozen=True)
class BiddingPartition(Partition):
    rules: Rules
    ordering: str
    deck: Prizes
    """The prizes, sorted."""
    listed: tuple[Prizes, ...]
    leads: tuple[int, ...]
    depth: int
    ranges: bool
    tolerance: float | None
    negative_in_path: bool = False
    """Whether file paths include `negative=`, the rule for which bid takes a negative prize."""

    @property
    def cards(self) -> int:
        return len(self.deck)

    @property
    def keys(self) -> Mapping[str, str | int]:
        return {
            "objective": self.rules.objective.value,
            "ties": self.rules.ties.value,
            "ordering": self.ordering,
            "cards": self.cards,
            "negative": self.rules.negative.value,
        }

    @property
    def _identifying_keys(self) -> dict[str, str | int]:
        """The keys that identify this partition, without `negative` if it has its default value.

        The first releases had no such key, and their partitions must keep their names.
        """
        defaults = tables.GAMES.added_keys
        return {key: value for key, value in self.keys.items() if value != defaults.get(key)}

    @property
    def name(self) -> str:
        keys = self._identifying_keys.items()
        return "/".join(["bidding", *(f"{key}={value}" for key, value in keys)])

    @property
    def tables(self) -> Sequence[Table]:
        later = (tables.POSITIONS, tables.POSITION_PAYOFFS) if self.depth else ()
        return tuple(map(self.as_stored, (tables.GAMES, tables.OPENINGS, tables.PAYOFFS, *later)))

    def as_stored(self, table: Table) -> Table:
        """Return a table's definition with only the key columns in this partition's paths."""
        return table if self.negative_in_path else tables.without_negative_key(table)

    @property
    def settings(self) -> Mapping[str, Any]:
        return {
            **self._identifying_keys,
            "ordering": [list(order) for order in self.listed] or self.ordering,
            "prizes": list(self.deck),
            "lead": list(self.leads),
            "depth": self.depth,
            "ranges": self.ranges,
            **({"tolerance": self.tolerance} if self.tolerance else {}),
        }

    @property
    def parts(self) -> int:
        return count_orders(self.deck, self.cards - self._free) if self._all_orders else 1

    def merged_with(self, other: BiddingPartition) -> BiddingPartition | None:
        """Return one partition with the prize orders and head starts of both, or None.

        It is None if their other settings differ, or if the result would pair an order with a head
        start in a way that neither partition does.
        """
        leads = tuple(sorted({*self.leads, *other.leads}))
        listed = tuple(sorted({*self.listed, *other.listed}))
        both = replace(self, leads=leads, listed=listed)
        in_one = both.settings in (self.settings, other.settings)
        is_product = in_one or self.leads == other.leads or self.listed == other.listed
        same_rest = replace(other, leads=leads, listed=listed).settings == both.settings
        return both if is_product and same_rest else None

    def problem(self, part: int) -> Problem:
        """Return the bidding games in output part number `part`, in the order of their rows."""
        if self._all_orders:
            end = nth_order(self.deck, self.cards - self._free, part)
            starts = all_orders(functools.reduce(without, end, self.deck))
            decks = [start + end for start in starts]
        else:
            decks = list(self.listed) or [Ordering(self.ordering).arrange(self.deck)]
        return replace(self.one_game, decks=tuple(sorted(decks, key=spell_cards)))

    def estimate(self) -> Estimate:
        if not self._all_orders:
            return graph.estimate(self.problem(0), self.output)
        part, orders = self._part_estimate, count_orders(self.deck, self.cards)
        return replace(
            part,
            rows=self._output(1).rows * orders,
            tasks=self.parts,
            core_seconds=part.core_seconds * self.parts,
            disk=part.disk * self.parts,
        )

    def warm_up(self) -> None:
        _warm_up(None)
        if self.tolerance:
            _warm_up(_IN_SINGLES)

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        if self._all_orders:
            run = functools.partial(_solve_and_publish, self, part)
            return iter([[Task("orders", run, self._part_estimate.core_seconds)]])
        finish = functools.partial(_publish, self.ranges)
        return graph.stages(self.problem(part), workspace, finish, self.output)

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        from gamesweep.pipeline.sweeps.bidding.checks import check

        return check(self.problem(part), self.ranges, rows)

    @property
    def _all_orders(self) -> bool:
        return self.ordering == Ordering.ALL

    @property
    def one_game(self) -> Problem:
        hand = suit(self.cards)
        return Problem(
            self.rules, hand, hand, (self.deck,), self.leads, 0, self.depth, self.tolerance
        )

    @property
    def output(self) -> Output:
        """The estimated size and cost of the result tables. Not valid for `ordering = "all"`."""
        return self._output(len(self.listed) or 1)

    @functools.cached_property
    def _free(self) -> int:
        return free_prizes(self.one_game)

    @functools.cached_property
    def _part_estimate(self) -> Estimate:
        orders = -(-count_orders(self.deck, self.cards) // self.parts)
        output, solving = self._output(orders), cost.estimate(self.one_game, self._free)
        seconds, memory = solving.core_seconds + output.seconds, solving.memory + output.memory
        return Estimate(output.rows, 1, seconds, output.disk, memory)

    def _output(self, decks: int) -> Output:
        return output_of(self.one_game, decks, self.ranges)


@functools.cache
def _warm_up(tolerance: float | None) -> None:
    """Load the compiled code for one float precision, by solving a two-card bidding game."""
    from gamesweep.pipeline.sweeps.bidding.rows import rows_of
    from gamesweep.solvers.bidding import compiled

    rows_of(
        compiled.solve(Problem(Rules(), suit(2), suit(2), (suit(2),), tolerance=tolerance)),
        ranges=False,
    )


def _solve_and_publish(partition: BiddingPartition, part: int, workspace: Workspace) -> None:
    from gamesweep.solvers.bidding import compiled

    _publish(partition.ranges, workspace, compiled.solve(partition.problem(part)))


def _publish(ranges: bool, workspace: Workspace, values: Values, *later: Rows) -> None:
    """Write solved bidding games as tables. The import is late so planning does not load Numba."""
    from gamesweep.pipeline.sweeps.bidding.rows import rows_of

    workspace.publish(rows_of(values, ranges, *later))
