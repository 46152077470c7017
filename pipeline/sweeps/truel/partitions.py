"""The truel's partitions: one table's rows under one set of rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block, PointsPartition
from gamesweep.pipeline.accuracies.seatings import Ranks, occurs
from gamesweep.pipeline.plan import Check, Estimate, Table
from gamesweep.pipeline.points import Sample
from gamesweep.pipeline.sweeps.truel import checks, cost
from gamesweep.pipeline.sweeps.truel.rows import equilibria_rows, truel_rows
from gamesweep.pipeline.sweeps.truel.tables import EQUILIBRIA, TRUEL
from gamesweep.solvers.truel.rules import Lineup, Rules


def ranks_of(lineup: Lineup) -> Ranks:
    return tuple("WMS".index(letter) + 1 for letter in lineup)


@dataclass(frozen=True)
class _RulesPartition(PointsPartition):
    rules: Rules

    table: ClassVar[Table]

    @property
    def name(self) -> str:
        return "/".join([self.table.name, *(f"{key}={value}" for key, value in self.keys.items())])

    @property
    def keys(self) -> Mapping[str, str]:
        return {"firing": self.rules.firing.value, "air": self.rules.air.value}

    @property
    def tables(self) -> Sequence[Table]:
        return (self.labelled(self.table),)

    @property
    def settings(self) -> Mapping[str, Any]:
        wanted = self.seatings.kept or list(map(ranks_of, Lineup))
        kept = [
            lineup.value
            for lineup in Lineup
            if ranks_of(lineup) in wanted and occurs(self.points, ranks_of(lineup))
        ]
        return {**self.points.settings, "lineups": kept, **self.keys}

    def estimate(self) -> Estimate:
        return self._estimate

    @cached_property
    def _estimate(self) -> Estimate:
        every = self.table is EQUILIBRIA
        return cost.estimate(self.points, self.rules, self.seatings.share, self.parts, every)

    def select(self, block: Block) -> Block:
        block = super().select(block)
        if isinstance(self.points, Sample) and self.points.is_unit_cube:
            # Sorted like a grid's rows. No two Sobol points share their first coordinate.
            return block.take(np.argsort(block.values.hit[block.picks[0]]))
        return block


class TruelPartition(_RulesPartition):
    table = TRUEL
    # Larger blocks are too big for the allocators to reuse, and cause page faults every time.
    points_per_part = 2**20

    def rows(self, block: Block) -> Mapping[str, pa.Table]:
        return {TRUEL.name: truel_rows(block, self.rules)}

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return checks.check_truel(rows[TRUEL.name], self.block(part), self.rules)


class UnfilteredTruelPartition(TruelPartition):
    """The truels on the starting grid of a sweep that adds points where the results change.

    Its settings name no lineups (orders of strength), since added points may have ones that this
    grid lacks.
    """

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.points.settings, **self.keys}


class EquilibriaPartition(_RulesPartition):
    table = EQUILIBRIA
    points_per_part = 2**19

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**super().settings, "all_equilibria": True}

    def rows(self, block: Block) -> Mapping[str, pa.Table]:
        return {EQUILIBRIA.name: equilibria_rows(block, self.rules)}

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return checks.check_equilibria(rows[EQUILIBRIA.name], self.block(part), self.rules)
