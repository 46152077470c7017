"""Validate a config's `[shootout]` section, and plan its partitions."""

from collections.abc import Mapping, Sequence
from typing import Any

from gamesweep.pipeline.accuracies import refined_game
from gamesweep.pipeline.plan import Partition
from gamesweep.pipeline.sweeps.shootout.partition import ShootoutPartition
from gamesweep.pipeline.sweeps.shootout.settings import Settings
from gamesweep.pipeline.sweeps.shootout.tables import POINTS, SEATS
from gamesweep.pipeline.sweeps.shootout.view import view_of_part, views

__all__ = ["TABLES", "plan", "views"]

TABLES = (POINTS, SEATS)


def plan(section: Mapping[str, Any]) -> Sequence[Partition]:
    settings = Settings.read("shootout", section)
    settings.refuse_refining_with("shootout", seatings=settings.seatings != (["all"],))
    sizes = settings.sizes()
    return [
        refined_game("shootout", partition, settings.refine, view_of_part)
        for points in settings.read_points("shootout", sizes, TABLES)
        for seatings in [settings.filter(points)]
        for rules in settings.rules(points.dimensions)
        for partition in [ShootoutPartition(points, seatings, rules)]
    ]
