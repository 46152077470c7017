"""The `[truel]` section of a config, and the partitions that it names."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.plan import Partition
from pipeline.sweeps.truel.frontier import FrontierPartition
from pipeline.sweeps.truel.partitions import EquilibriaPartition, TruelPartition
from pipeline.sweeps.truel.settings import Settings
from pipeline.sweeps.truel.tables import EQUILIBRIA, FRONTIER, TRUEL
from solvers.truel.rules import Rules

__all__ = ["TABLES", "plan"]

TABLES = (TRUEL, FRONTIER, EQUILIBRIA)


def plan(section: Mapping[str, Any]) -> Sequence[Partition]:
    """Each table has partitions of its own, so asking later for all equilibria adds only those."""
    settings = Settings.read("truel", section)
    points = settings.points()
    rules = [Rules(firing, air) for firing in settings.firing for air in settings.air]
    partitions: list[Partition] = [TruelPartition(rule, points) for rule in rules]
    if settings.all_equilibria:
        partitions += [EquilibriaPartition(rule, points) for rule in rules]
    return [*partitions, FrontierPartition()]
