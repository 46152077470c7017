"""Validate a config's `[truel]` section, and plan its partitions."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from gamesweep.pipeline.accuracies import PointsSection, refined_game
from gamesweep.pipeline.accuracies.seatings import Seatings
from gamesweep.pipeline.config.axes import items, word_axis
from gamesweep.pipeline.config.sections import Switch, read_by
from gamesweep.pipeline.plan import Partition
from gamesweep.pipeline.sweeps.truel.frontier import FrontierPartition
from gamesweep.pipeline.sweeps.truel.partitions import (
    EquilibriaPartition,
    TruelPartition,
    UnfilteredTruelPartition,
    ranks_of,
)
from gamesweep.pipeline.sweeps.truel.rows import with_keys
from gamesweep.pipeline.sweeps.truel.tables import EQUILIBRIA, FRONTIER, TRUEL
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.truel.rules import SEATS, Air, Firing, Lineup, Rules, parse_firing

__all__ = ["TABLES", "plan"]

TABLES = (TRUEL, FRONTIER, EQUILIBRIA)


def _firing_axis(value: object) -> tuple[Firing, ...]:
    return word_axis(list(map(parse_firing, items(value))), Firing)


class Settings(PointsSection):
    most_dimensions = len(SEATS)

    firing: Annotated[tuple[Firing, ...], read_by(_firing_axis)] = (Firing.FIXED,)
    air: Annotated[tuple[Air, ...], read_by(word_axis, words=Air)] = (Air.ALLOWED,)
    lineups: Annotated[tuple[Lineup, ...], read_by(word_axis, words=Lineup)] = tuple(Lineup)
    all_equilibria: Switch = False


def plan(section: Mapping[str, Any]) -> Sequence[Partition]:
    """Validate a `[truel]` section and return its partitions.

    Each table has partitions of its own, so setting `all_equilibria` later adds only that one.
    """
    settings = Settings.read("truel", section)
    is_filtered = len(settings.lineups) < len(Lineup)
    settings.refuse_refining_with(
        "truel", lineups=is_filtered, all_equilibria=settings.all_equilibria
    )
    [points] = settings.read_points("truel", [len(SEATS)], TABLES)
    if not (seatings := Seatings.of(set(map(ranks_of, settings.lineups)), points)):
        raise InputError(
            f"truel.lineups: no point of the grid has the lineup {' or '.join(settings.lineups)}: "
            "widen the axes or remove the filter"
        )
    rules = [Rules(firing, air) for firing in settings.firing for air in settings.air]
    kind = UnfilteredTruelPartition if settings.refine else TruelPartition
    truels = [kind(points, seatings, rule) for rule in rules]
    partitions = [refined_game("truel", each, settings.refine, with_keys) for each in truels]
    if settings.all_equilibria:
        partitions += [EquilibriaPartition(points, seatings, rule) for rule in rules]
    return [*partitions, FrontierPartition()]
