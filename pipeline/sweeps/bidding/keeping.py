"""The part of a sweep that saves a bidding game's value in every position: a *kept* game.

It is separate from the partition of the game's tables, so that it can be added to a finished run.
If both are unfinished, one solve produces both.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.sweeps.bidding import graph, tables
from gamesweep.pipeline.sweeps.bidding.partition import BiddingPartition
from gamesweep.pipeline.sweeps.bidding.tasks import Rows, checkpoint_name, patterns_name
from gamesweep.solvers.bidding.game.problem import Prizes, Problem

if TYPE_CHECKING:
    import numpy as np

    from gamesweep.solvers.bidding.compiled import Tablebase, Values

Load = Callable[[str], "np.ndarray"]

_CACHED_FILES = 20
"""The number of files to cache. One position reads a file for each prize that may come."""


@dataclass(frozen=True)
class KeptPartition(Partition):
    game: BiddingPartition
    """The partition that writes the same game's ordinary result tables.

    Its `depth` and `ranges` do not affect the saved values of the positions.
    """

    keeps_arrays = True

    @classmethod
    def of(cls, game: BiddingPartition) -> KeptPartition:
        return cls(replace(game, depth=0, ranges=False))

    @property
    def name(self) -> str:
        return f"{self.game.name}/kept"

    @property
    def keys(self) -> Mapping[str, str | int]:
        return self.game.keys

    @property
    def tables(self) -> Sequence[Table]:
        return (self.game.as_stored(tables.KEPT),)

    @property
    def settings(self) -> Mapping[str, Any]:
        own = {k: value for k, value in self.game.settings.items() if k not in ("depth", "ranges")}
        return own | {"keep": True}

    def merged_with(self, other: KeptPartition) -> KeptPartition | None:
        both = self.game.merged_with(other.game)
        return KeptPartition(both) if both else None

    def joined_with(self, other: Partition) -> KeptPartition | None:
        same = isinstance(other, BiddingPartition) and KeptPartition.of(other) == self
        return KeptPartition(other) if same else None  # type: ignore[arg-type]

    def estimate(self) -> Estimate:
        whole = graph.estimate(self.game.problem(0), self.game.output, keep=True)
        return replace(whole, rows=whole.rows + len(self.game.leads) * (len(self.game.listed) or 1))

    def warm_up(self) -> None:
        self.game.warm_up()

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        finish = functools.partial(_publish, self.game.ranges)
        return graph.stages(self.game.problem(0), workspace, finish, self.game.output, keep=True)

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        from gamesweep.pipeline.sweeps.bidding.kept_checks import check_rows

        return check_rows(self.game.problem(0), rows[tables.KEPT.name])

    def check_kept(self, load: Load) -> Iterator[Check]:
        from gamesweep.pipeline.sweeps.bidding.kept_checks import check_values

        return check_values(open_tablebase(self.game.problem(0), load))


def open_tablebase(problem: Problem, load: Load, in_memory: bool = False) -> Tablebase:
    from gamesweep.solvers.bidding import compiled

    layers = range(problem.cards + 1)
    if not in_memory:
        patterns = functools.partial(_read, load, patterns_name)
        return compiled.Tablebase(
            problem, patterns, functools.partial(_read, load, checkpoint_name)
        )
    codes = {left: load(patterns_name(left)) for left in layers}
    sets = (prizes for left in layers for prizes in problem.prize_sets(left))
    packed = {prizes: load(checkpoint_name(prizes)) for prizes in sets}
    return compiled.Tablebase(problem, codes.__getitem__, packed.__getitem__)


@functools.lru_cache(_CACHED_FILES)
def _read(load: Load, name: Callable[[Any], str], key: Prizes | int) -> np.ndarray:
    return load(name(key))


def _publish(ranges: bool, workspace: Workspace, values: Values, *later: Rows) -> None:
    from gamesweep.pipeline.sweeps.bidding.rows import rows_of
    from gamesweep.solvers.bidding import compiled

    rows = rows_of(values, ranges, *later)
    kept = rows[tables.GAMES.name]
    for name, value in {"layout": compiled.LAYOUT, "folder": workspace.kept.under}.items():
        kept = kept.append_column(name, pa.repeat(value, len(kept)))
    workspace.publish(rows | {tables.KEPT.name: kept})
