"""A table's rows under one set of rules, cut into blocks of points. Each block is a part."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import pyarrow as pa

from pipeline.plan import Check, Estimate, Table, Task, Workspace
from pipeline.sweeps.truel import checks, cost
from pipeline.sweeps.truel.block import Block
from pipeline.sweeps.truel.grid import Grid
from pipeline.sweeps.truel.rows import equilibria_rows, truel_rows
from pipeline.sweeps.truel.sample import Sample
from pipeline.sweeps.truel.tables import EQUILIBRIA, TRUEL
from solvers.truel.rules import Rules


@dataclass(frozen=True)
class _PointsPartition(ABC):
    rules: Rules
    points: Grid | Sample

    table: ClassVar[Table]
    points_a_part: ClassVar[int]

    @abstractmethod
    def rows(self, block: Block) -> pa.Table: ...

    @abstractmethod
    def estimate(self) -> Estimate: ...

    @property
    def name(self) -> str:
        return "/".join([self.table.name, *(f"{key}={value}" for key, value in self.keys.items())])

    @property
    def keys(self) -> Mapping[str, str]:
        return {"firing": self.rules.firing.value, "air": self.rules.air.value}

    @property
    def tables(self) -> Sequence[Table]:
        return (self.table,)

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.points.settings, **self.keys}

    @property
    def version(self) -> int:
        return 1

    @property
    def parts(self) -> int:
        return -(-self.points.size // self.points_a_part)

    def warm_up(self) -> None:
        self.rows(self.points.block(0, 1))

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        start, stop = self._span(part)
        core_seconds = self.estimate().core_seconds / self.parts
        yield [
            Task(f"points {start + 1:,} to {stop:,}", partial(self._publish, part), core_seconds)
        ]

    def _publish(self, part: int, workspace: Workspace) -> None:
        workspace.publish({self.table.name: self.rows(self._block(part))})

    def _block(self, part: int) -> Block:
        return self.points.block(*self._span(part))

    def _span(self, part: int) -> tuple[int, int]:
        return self.points.size * part // self.parts, self.points.size * (part + 1) // self.parts


class TruelPartition(_PointsPartition):
    table = TRUEL
    # Larger blocks outgrow what the allocators keep for reuse, and fault in fresh pages each time.
    points_a_part = 2**20

    def rows(self, block: Block) -> pa.Table:
        return truel_rows(block, self.rules)

    def estimate(self) -> Estimate:
        return cost.of_truel(self.rules, self.points, self.parts)

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return checks.check_truel(rows[TRUEL.name], self._block(part), self.rules)


class EquilibriaPartition(_PointsPartition):
    table = EQUILIBRIA
    points_a_part = 2**19

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**super().settings, "all_equilibria": True}

    def rows(self, block: Block) -> pa.Table:
        return equilibria_rows(block, self.rules)

    def estimate(self) -> Estimate:
        return cost.of_equilibria(self.rules, self.points, self.parts)

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return checks.check_equilibria(rows[EQUILIBRIA.name], self._block(part), self.rules)
