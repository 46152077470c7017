"""Write the table `truel_frontier`: the accuracies from which the weakest fires into the air.

It is small, and the same in every run.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.sweeps.truel import cost
from gamesweep.pipeline.sweeps.truel.checks import check_frontier
from gamesweep.pipeline.sweeps.truel.rows import frontier_rows
from gamesweep.pipeline.sweeps.truel.tables import FRONTIER


@dataclass(frozen=True)
class FrontierPartition(Partition):
    @property
    def name(self) -> str:
        return FRONTIER.name

    @property
    def tables(self) -> Sequence[Table]:
        return (FRONTIER,)

    @property
    def settings(self) -> Mapping[str, Any]:
        """A minimal `[truel]` config section. Any would do, as all give the same frontier table."""
        return {"accuracy": 1}

    def estimate(self) -> Estimate:
        return cost.FRONTIER_ESTIMATE

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        yield [Task("the mesh", _publish, cost.FRONTIER_ESTIMATE.core_seconds)]

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return check_frontier(rows[FRONTIER.name], cost.FRONTIER_ESTIMATE.rows)


def _publish(workspace: Workspace) -> None:
    workspace.publish({FRONTIER.name: frontier_rows()})
