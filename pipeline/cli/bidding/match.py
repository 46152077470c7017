"""`gamesweep match`: play one bidding strategy against another."""

import math
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

import gamesweep
from gamesweep.pipeline.cli.bidding import options
from gamesweep.pipeline.cli.bidding.waiting import announce
from gamesweep.pipeline.cli.options import Force, Json
from gamesweep.pipeline.cli.printing import print_table, show_json
from gamesweep.pipeline.units import count
from gamesweep.solvers.bidding import Match, OptimalPolicy
from gamesweep.solvers.bidding.game import Game, read_game
from gamesweep.solvers.bidding.game.inputs import is_order, spell_cards, suit
from gamesweep.solvers.bidding.strategies.matches import read_method
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, NAMES, OPTIMAL
from gamesweep.solvers.errors import InputError

_USUAL_CARDS = 13
_Lead = options.text("POINTS", "The first strategy's head start.")


@options.with_rules(lead=_Lead, tolerance=options.Tolerance)
def match(
    first: Annotated[
        str, Argument(help=f"{', '.join(NAMES)}; the folder of a kept game; or file.py:name.")
    ],
    second: Annotated[str, Argument(help="The opponent, in any of the same forms.")],
    cards: options.CardsOr13 = None,
    exact: Annotated[
        bool | None,
        Option(
            "--exact/--sampled",
            help="Count every possible game, or sample. By default it is exact if that is quick.",
        ),
    ] = None,
    games: Annotated[
        str | None, Option(metavar="N", help="Sample this many games, in place of 100,000.")
    ] = None,
    seed: Annotated[
        int, Option(metavar="S", min=0, help="The same seed samples the same games.")
    ] = 0,
    force: Force = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Play two bidding strategies against each other, and print the first one's chances."""
    from gamesweep.pipeline.functions.loading import user_traceback
    from gamesweep.pipeline.sweeps.bidding.strategies import open_kept, read_strategy

    read_method(exact, games)  # Validate these before a slow solve.
    rules = options.given(**flags)
    strategies = [read_strategy(first), read_strategy(second)]
    game = _game(strategies, cards, rules)
    one, two = policies = open_kept(strategies, game)
    if OPTIMAL in policies:
        announce(game, False, force, whole=True)
    try:
        result = gamesweep.bidding.match(
            one, two, exact=exact, games=games, seed=seed, force=force, **game.keywords()
        )
    except Exception as error:
        if isinstance(error, InputError) or not any(map(callable, strategies)):
            raise
        raise InputError(f"a strategy failed:\n{user_traceback(error)}") from None
    if as_json:
        show_json(asdict(result) | {"exact": result.exact, "seed": None if result.exact else seed})
    else:
        _show(result, game, first, second, seed)
        _show_notes([first, second], policies, game)


def _game(strategies: list[Any], cards: str | None, rules: dict[str, Any]) -> Game:
    """Return the bidding game in which two strategies are to meet, from the command's options.

    Missing options are taken from a strategy that was solved for a particular game, if any.
    """
    from gamesweep.pipeline.store.snapshot import Snapshot
    from gamesweep.pipeline.sweeps.bidding.strategies import choose_kept
    from gamesweep.solvers.bidding.strategies.adapting import game_for, knows_its_game

    for strategy in strategies:
        if isinstance(strategy, Snapshot):
            overrides = {key: rules[key] for key in ("objective", "tolerance") if key in rules}
            return read_game(**choose_kept(strategy, cards, rules).game.keywords() | overrides)
    has_size = "prizes" in rules or is_order(rules.get("ordering", ""))
    if cards is None and not has_size and not any(map(knows_its_game, strategies)):
        cards = str(_USUAL_CARDS)
    return game_for(strategies, cards, rules)


def _show(result: Match, game: Game, first: str, second: str, seed: int) -> None:
    start = game.start
    details = [f"{first} against {second}, with {count(game.cards, 'card')}"]
    if game.rules.face_up or start.prizes != suit(game.cards):
        details.append(f"the prizes {spell_cards(start.prizes)}")
    if start.lead:
        details.append(f"a head start of {start.lead} for {first}")
    print(game.rules.describe())
    print(f"{', '.join(details)}:\n")
    rows = [
        (label, _percent(chance), f"\N{PLUS-MINUS SIGN} {_percent(error)}")
        for label, chance, error in [
            ("win", result.win, result.win_error),
            ("draw", result.draw, result.draw_error),
            ("loss", result.loss, result.loss_error),
        ]
    ]
    rows.append(("mean margin", f"{result.margin:z.3f}", f"\N{PLUS-MINUS SIGN} {result.error:.3f}"))
    print_table(None, [row[:2] if result.exact else row for row in rows], indent=2, align="<>")
    if result.exact:
        print("\nExact: every possible game is counted.")
    else:
        print(f"\nSampled: {result.games:,} games from seed {seed}, with standard errors.")


def _percent(chance: float) -> str:
    """Format a chance as a percentage, so precisely that only 0 and 1 read as 0% and 100%."""
    distance = min(chance, 1 - chance)
    decimals = max(2, -math.floor(math.log10(100 * distance))) if distance > 0 else 2
    return f"{chance:.{decimals}%}"


def _show_notes(texts: list[str], policies: list[Any], game: Game) -> None:
    """Print a note for each side of a match that plays one of possibly several best strategies."""
    for text, policy in dict(zip(texts, policies, strict=True)).items():
        is_kept = isinstance(policy, OptimalPolicy)
        if is_kept or policy in (OPTIMAL, BEST_REPLY):
            objective = (policy if is_kept else game).rules.objective
            kind = "best reply" if policy == BEST_REPLY else "optimal strategy"
            print(f"{text} plays one {kind} for the objective {objective}. There may be others.")
