"""A config's `[tournament]` section, and the table of matches that it asks for."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import pyarrow as pa

from gamesweep.pipeline.config.axes import Axis, whole_axis, word_axis
from gamesweep.pipeline.config.sections import Section, read_by
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.planning import Options, plan_function
from gamesweep.pipeline.merging import DESIGNS
from gamesweep.pipeline.plan import Attachment, Table
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.sweeps.tournament.entrants import (
    BUILT_IN,
    PlayPair,
    read_entrants,
    versions_of,
)
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import Game, read_game
from gamesweep.solvers.bidding.game.inputs import (
    MOST_CARDS,
    MOST_POINTS,
    Ordering,
    parse_cards,
    parse_tolerance,
    spell_cards,
)
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Ties
from gamesweep.solvers.bidding.strategies.measures import FEWEST_GAMES, MOST_GAMES
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, OPTIMAL
from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.numbers import named, parse_whole

SECTION = "tournament"
TOURNAMENT = Table(
    "tournament",
    "A row for each bidding game and ordered pair of strategies",
    keys=pa.schema([]),
    columns=pa.schema([]),
    open=True,
)

_VERSION = "1"
"""Raise this when a built-in strategy, or the choice between exact and sampled, changes."""
_MOST_MATCHES = 100_000
_METHOD_KEYS = ("games", "seed", "tolerance")


class Settings(Section):
    strategies: Annotated[dict[str, Any], read_by(read_entrants)]
    cards: Annotated[Axis | None, read_by(whole_axis, least=1, most=MOST_CARDS)] = None
    prizes: Annotated[Prizes | None, read_by(parse_cards)] = None
    objective: Annotated[tuple[Objective, ...], read_by(word_axis, words=Objective)] = (
        Objective.WIN,
    )
    ordering: Annotated[tuple[Ordering, ...], read_by(word_axis, words=Ordering)] = (
        Ordering.SHUFFLED,
    )
    ties: Annotated[tuple[Ties, ...], read_by(word_axis, words=Ties)] = (Ties.DISCARD,)
    negative: Annotated[tuple[Negative, ...], read_by(word_axis, words=Negative)] = (
        Negative.HIGHEST,
    )
    lead: Annotated[Axis | None, read_by(whole_axis, least=-MOST_POINTS, most=MOST_POINTS)] = None
    games: Annotated[int | None, read_by(parse_whole, least=FEWEST_GAMES, most=MOST_GAMES)] = None
    seed: Annotated[int, read_by(parse_whole, least=0)] = 0
    tolerance: Annotated[float | None, read_by(parse_tolerance)] = None


def plan(section: Mapping[str, Any]) -> Sequence[FunctionPartition]:
    """Plan a tournament from a config's section, or from the settings that a run has recorded.

    Only a config's section loads the user's strategy files.
    """
    if DESIGNS in section or isinstance(section.get("points"), Attachment):
        return [_from_record(section)]
    settings = Settings.read(SECTION, section)
    method = {key: value for key in _METHOD_KEYS if (value := getattr(settings, key))}
    strategies = {
        label: str(each.folder) if isinstance(each, Snapshot) else each
        for label, each in settings.strategies.items()
    }
    return [_partition(strategies, method, _matches(settings))]


def _partition(
    strategies: Mapping[str, Any], method: Mapping[str, Any], points: Any
) -> FunctionPartition:
    """Build the partition that plays each match listed in `points`, and writes a row for it.

    Each row holds the versions of its two strategies, so adding a strategy keeps the old matches.
    """
    play = PlayPair(strategies, method.get("games"), method.get("seed", 0), method.get("tolerance"))
    options = Options(version=_VERSION)
    partition = plan_function(SECTION, TOURNAMENT, play, {"points": points}, options)
    calling = replace(partition.calling, can_record_errors=False)
    code = replace(partition.code, is_checked=any(map(callable, strategies.values())))
    settings = {**partition.own_settings, **method}
    return replace(partition, own_settings=settings, calling=calling, code=code)


def _from_record(section: Mapping[str, Any]) -> FunctionPartition:
    """Plan a tournament from a run's recorded settings.

    The record holds no user code, so matches can be played again only if all strategies are built
    in.
    """
    recorded = FunctionPartition.recorded(SECTION, TOURNAMENT, section)
    design, own = recorded.design, recorded.own_settings
    rows = design.table(0, design.size)
    if own["version"] == _VERSION and {*rows["first_version"].to_pylist()} == {BUILT_IN}:
        return replace(_partition({}, own, rows), design=design)
    return recorded


def _matches(settings: Settings) -> pa.Table:
    """List the matches, grouped by game so that a worker solves each game only once."""
    entrants, games = settings.strategies, _games(settings)
    if any(each == OPTIMAL for each in entrants.values()):
        for game, _ in games:
            _require_solvable(game)
    versions = {
        label: named(f"{SECTION}.strategies", versions_of, label, each, [game for game, _ in games])
        for label, each in entrants.items()
    }
    pairs = [
        (first, second)
        for first, second in itertools.product(entrants, repeat=2)
        if not (entrants[first] == BEST_REPLY and entrants[second] == BEST_REPLY)
    ]
    return pa.Table.from_pylist(
        [
            {
                "first": first,
                "second": second,
                "cards": game.cards,
                "objective": game.rules.objective.value,
                "ordering": ordering.value,
                "ties": game.rules.ties.value,
                "negative": game.rules.negative.value,
                "prizes": spell_cards(game.start.prizes),
                "lead": game.start.lead,
                "first_version": versions[first][number],
                "second_version": versions[second][number],
            }
            for number, (game, ordering) in enumerate(games)
            for first, second in pairs
        ]
    )


def _games(settings: Settings) -> list[tuple[Game, Ordering]]:
    if Ordering.ALL in settings.ordering:
        raise InputError(
            f"{SECTION}.ordering: all orders are too many games for a tournament: use shuffled, "
            "or face-up with the prizes in the order that you want"
        )
    if not (settings.cards or settings.prizes):
        raise InputError(f"{SECTION}.cards is missing: add it, as in cards = 5, or give the prizes")
    axes: dict[str, Any] = {
        "cards": settings.cards or [None],
        "objective": settings.objective,
        "ordering": settings.ordering,
        "ties": settings.ties,
        "negative": settings.negative,
        "lead": settings.lead or [0],
    }
    sizes = (axis.count if isinstance(axis, Axis) else len(axis) for axis in axes.values())
    if (count := math.prod(sizes) * len(settings.strategies) ** 2) > _MOST_MATCHES:
        raise InputError(
            f"{SECTION} has {count:,} matches, and the most is {_MOST_MATCHES:,}: "
            "give fewer strategies or rules"
        )
    common = {"prizes": settings.prizes, "tolerance": settings.tolerance}
    choices = (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))
    return [(named(SECTION, read_game, **each, **common), each["ordering"]) for each in choices]


def _require_solvable(game: Game) -> None:
    try:
        limits.require_solvable(game, exact=False, whole=True)
    except TooLargeError:
        raise InputError(
            f"{SECTION}.strategies: {game.cards} cards are too many to solve for {OPTIMAL}: sweep "
            "the game in [bidding] with keep = true, and list that run's folder instead"
        ) from None
