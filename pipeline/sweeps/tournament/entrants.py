"""The strategies of a tournament, and the function that plays one pair of them."""

import functools
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from gamesweep.pipeline.config.values import WithFolder
from gamesweep.pipeline.functions.identity import function_identity, version_of
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.sweeps.bidding.strategies import kept_for, read_strategy
from gamesweep.solvers.bidding import Match, match
from gamesweep.solvers.bidding.game import Game, read_game
from gamesweep.solvers.bidding.strategies.names import OPTIMAL
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

BUILT_IN = "built in"
"""The version recorded for a built-in strategy that the user has not given another label."""


def read_entrants(value: Any) -> dict[str, Any]:
    """Read a tournament's strategies from a list or a mapping, and return them by label."""
    folder, value = value if isinstance(value, WithFolder) else (Path(), value)
    if isinstance(value, Mapping):
        labelled = [(str(label), each) for label, each in value.items()]
    elif isinstance(value, list | tuple):
        labelled = [("", each) for each in value]
    else:
        raise InputError(f'{quoted(value)} is not a list: give one such as ["prize", "random"]')
    entrants = {}
    for given_label, given in labelled:
        strategy = given
        if isinstance(given, str | Path):
            strategy = read_strategy(str(given), folder if isinstance(given, str) else Path())
        elif not callable(given):
            raise InputError(f"{quoted(given)} is not a strategy: give a name or a function")
        label = given_label.strip() or _label(given, strategy)
        if label in entrants:
            raise InputError(
                f"two strategies are called {label}: remove one, or label each, as in "
                '{ old = "old.py:bid", new = "new.py:bid" }'
            )
        entrants[label] = strategy
    if len(entrants) < 2:
        raise InputError("a tournament needs at least two strategies: add one")
    return entrants


def _label(given: Any, strategy: Any) -> str:
    if isinstance(strategy, str):
        return strategy
    if isinstance(given, str | Path):
        return str(given).strip()
    return getattr(given, "__name__", type(given).__name__)


def versions_of(label: str, strategy: Any, games: list[Game]) -> list[str]:
    """Return a version string for a strategy in each game, which changes if the strategy does."""
    if isinstance(strategy, str):
        return [BUILT_IN if label == strategy else strategy] * len(games)
    if isinstance(strategy, Snapshot):
        return [f"kept-{kept_for(strategy, game).status.partition.id}" for game in games]
    return [version_of(function_identity(strategy))] * len(games)


@dataclass(frozen=True)
class PlayPair:
    """Play one match of a tournament, given two strategies' labels and the game's rules.

    An instance is pickled and sent to the workers.
    """

    strategies: Mapping[str, Any]
    """Each strategy by its label: a built-in name, the folder of a saved game, or a function."""
    games: int | None
    seed: int
    tolerance: float | None

    def __call__(
        self,
        first: str,
        second: str,
        objective: str,
        ordering: str,
        ties: str,
        negative: str,
        prizes: str,
        lead: int,
    ) -> dict[str, Any]:
        from gamesweep.solvers.bidding.strategies.from_openspiel import is_openspiel_policy

        game = read_game(
            prizes=list(map(int, prizes.split(","))),
            objective=objective,
            ordering=ordering,
            ties=ties,
            negative=negative,
            lead=lead,
            tolerance=self.tolerance,
        )
        one, two = (self._policy(label, game) for label in (first, second))
        # If the seats are alike, both rows of a pair show the same games, even sampled ones.
        swap = first > second and not lead and not any(map(is_openspiel_policy, (one, two)))
        seats = (two, one) if swap else (one, two)
        result = match(*seats, games=self.games, seed=self.seed, progress=False, **game.keywords())
        return asdict(_swapped(result) if swap else result) | {"exact": result.exact}

    def _policy(self, label: str, game: Game) -> Any:
        strategy = self.strategies.get(label, label)
        return _opened(strategy, game) if isinstance(strategy, str) else strategy


@functools.lru_cache(4)
def _opened(text: str, game: Game) -> Any:
    """Return the strategy that `text` names for `game`, solving or opening the game if needed.

    It is cached, so that consecutive matches do that only once.
    """
    from gamesweep.solvers.bidding.strategies.adapting import solve_for_play

    strategy = read_strategy(text)
    if isinstance(strategy, Snapshot):
        return kept_for(strategy, game).open()
    return solve_for_play(game, force=False) if strategy == OPTIMAL else strategy


def _swapped(result: Match) -> Match:
    """Return the same match as the second strategy sees it."""
    return replace(
        result,
        win=result.loss,
        loss=result.win,
        margin=0.0 - result.margin,
        win_error=result.loss_error,
        loss_error=result.win_error,
    )
