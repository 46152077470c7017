"""Resolve a bidding strategy named by a user: built in, a run's saved game, or a function."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gamesweep.pipeline.functions.loading import load_function
from gamesweep.pipeline.plan import Games
from gamesweep.pipeline.store.locations import locate
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.sweeps.bidding.solved import KeptGame, choose
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import Ordering
from gamesweep.solvers.bidding.strategies.names import NAMES, find_name
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import unknown


def read_strategy(text: str, start: Path = Path()) -> Any:
    """Return the strategy that `text` names: a built-in name, a function, or a run's `Snapshot`.

    A relative path begins at the folder `start`.
    """
    if name := find_name(text):
        return name
    folder = start / os.path.expanduser(text)
    if "://" in text or (text.strip() and os.path.isdir(folder)):
        return Snapshot.of(locate(text if "://" in text else folder))
    if ":" in text or text.lower().endswith(".py"):
        return load_function(text, start)
    raise InputError(
        f"{unknown('strategy', text, NAMES)}, or give the folder of a kept game, "
        "or a function as file.py:name"
    )


def choose_kept(snapshot: Snapshot, cards: object, rules: dict[str, Any]) -> KeptGame:
    """Find a run's saved game with the given rules, or else one that differs only in objective."""
    games = Games("gamesweep.pipeline.sweeps")
    try:
        return choose([snapshot], games, cards, **rules)
    except InputError:
        return choose([snapshot], games, cards, **rules | {"objective": None})


def kept_for(snapshot: Snapshot, game: Game) -> KeptGame:
    """Find the solved game saved in a run whose optimal policy can play `game`."""
    rules, start = game.rules, game.start
    choice = {
        "objective": rules.objective,
        "ordering": start.prizes if rules.face_up else Ordering.SHUFFLED,
        "ties": rules.ties,
        "negative": rules.negative,
        "prizes": start.prizes,
        "lead": start.lead,
    }
    return choose_kept(snapshot, game.cards, choice)


def open_kept(strategies: Sequence[Any], game: Game) -> list[Any]:
    """Replace each run folder among the strategies by its saved optimal policy for `game`."""
    return [
        kept_for(each, game).open() if isinstance(each, Snapshot) else each for each in strategies
    ]
