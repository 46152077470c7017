"""Tell the user how long a solve will take, and which sweep would save the game for reuse."""

import contextlib
import sys
import warnings
from typing import Any

from gamesweep.pipeline import units
from gamesweep.pipeline.cli.printing import for_shell
from gamesweep.pipeline.errors import RunError
from gamesweep.solvers.bidding import Position
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.budget import least_tolerance
from gamesweep.solvers.bidding.game.inputs import MOST_CARDS, Ordering, spell_cards, suit
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Ties
from gamesweep.solvers.bidding.optimal.api import is_exact
from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.identity import digest

_NOTICEABLE_SECONDS = 5
_LONG_SECONDS = 60
_HOPELESS_SECONDS = 365 * 86400
_SURE_MEMORY = 10**8
_FULL_SUIT = 13
_PRESETS = {Objective.WIN: "goofspiel-13-win-kept", Objective.POINTS: "goofspiel-13-kept"}
_IN_PRESETS = {
    "cards": _FULL_SUIT,
    "ties": Ties.DISCARD,
    "negative": Negative.HIGHEST,
    "lead": 0,
    "tolerance": 1e-3,
}


def announce(game: Game, exact: bool | None, force: bool, whole: bool = False) -> None:
    """Print how long solving a bidding game will take, unless it is quick.

    Raise `TooLargeError` if it would take too much time or memory.
    """
    exact = is_exact(game, exact)
    cost = limits.solving(game, exact, whole)
    try:
        limits.require_solvable(game, exact, force, whole, _available_memory(cost.memory))
    except TooLargeError as error:
        raise TooLargeError(f"{error}{'' if exact else _how_to_keep(game)}") from None
    if cost.core_seconds > _NOTICEABLE_SECONDS:
        advice = _how_to_keep(game) if cost.core_seconds > _LONG_SECONDS and not exact else ""
        print(f"Solving: roughly {units.duration(cost.core_seconds)}.{advice}", file=sys.stderr)


def _available_memory(needed: int) -> int:
    """Return the machine's or container's memory. Small games skip this, as it takes a second."""
    if needed <= _SURE_MEMORY:
        return limits.MOST_MEMORY
    from distributed.system import MEMORY_LIMIT

    return MEMORY_LIMIT


def _how_to_keep(asked: Game) -> str:
    """Return advice on solving a bidding game once with `gamesweep run` and saving it for reuse.

    The result is "" if no sweep could do that in a reasonable time.
    """
    from gamesweep.pipeline.execution.sweep import Sweep
    from gamesweep.pipeline.sweeps import GAMES

    if not (game := _whole_game(asked)):
        return ""
    preset, settings = _PRESETS[game.rules.objective], _settings(game)
    overrides = [f"bidding.{key}={value}" for key, value in settings.items()]
    name = preset.replace(f"-{_FULL_SUIT}-", f"-{game.cards}-")
    name += f"-{digest(overrides)[:6]}" if settings.keys() - {"cards"} else ""
    for out in (f"outputs/{name}", *(f"outputs/{name}-{number}" for number in range(2, 10))):
        # The folder may hold another run. Warnings about the sweep can wait until it is run.
        with contextlib.suppress(InputError, RunError), warnings.catch_warnings(action="ignore"):
            forecast = Sweep.of(preset, GAMES, out, overrides).forecast(overwrite=False)
            break
    else:
        return ""
    words = ["gamesweep run", preset, *(f"--set {for_shell(each)}" for each in overrides)]
    words += [f"--out {out}"] * (out != f"outputs/{preset}")
    if not forecast.tasks:
        return f"\nThe game of {game.cards} cards is kept already: add --solved {out}"
    if forecast.seconds > _HOPELESS_SECONDS:
        return ""
    lacking = " and ".join(forecast.obstacles())
    return (
        f"\nThis solves the game of {game.cards} cards once and keeps it, in roughly "
        f"{units.duration(forecast.seconds)} on {units.count(forecast.cores or 1, 'core')} and "
        f"{units.size(forecast.disk)} of disk{f', but needs {lacking}' if lacking else ''}:\n"
        f"  {' '.join(words)}\n"
        f"Then add --solved {out}"
    )


def _whole_game(game: Game) -> Game | None:
    """Return a bidding game from its first round, in which the position of `game` can arise.

    That is `game` itself if it starts with full hands, or else a standard game, or else None.
    """
    start = game.start
    if start.mine == start.theirs == suit(game.cards) and not start.pot:
        return game
    highest = max(*start.mine, *start.theirs, *start.prizes, _FULL_SUIT)
    cards = suit(min(highest, MOST_CARDS))
    if len({*start.prizes}) < game.cards or {*start.mine, *start.theirs, *start.prizes} - {*cards}:
        return None
    for deck in (cards, cards[::-1]):
        if not game.rules.face_up or deck[-game.cards :] == start.prizes:
            return Game(game.rules, Position(cards, cards, deck), game.tolerance)
    return None


def _settings(game: Game) -> dict[str, Any]:
    """Return the config settings in which a bidding game differs from the 13-card presets."""
    prizes, usual = game.start.prizes, suit(game.cards)
    settings = {
        "cards": game.cards,
        "ties": game.rules.ties,
        "negative": game.rules.negative,
        "lead": game.start.lead,
        "tolerance": game.tolerance
        or float(f"{max(1e-3, 10 * least_tolerance(game.problem())):.0e}"),
    }
    if tuple(sorted(prizes)) != usual:
        settings["prizes"] = f"[{spell_cards(prizes)}]"
    if game.rules.face_up:
        words = (
            w for w in (Ordering.ASCENDING, Ordering.DESCENDING) if w.arrange(prizes) == prizes
        )
        settings["ordering"] = next(words, f"[[{spell_cards(prizes)}]]")
    return {key: value for key, value in settings.items() if value != _IN_PRESETS.get(key)}
