"""`gamesweep play`: a person plays the bidding game against the computer's optimal strategy."""

import functools
import random
from typing import Annotated, Any

import typer

from gamesweep.pipeline.cli.bidding import options
from gamesweep.pipeline.cli.bidding.bidding import show_mix
from gamesweep.pipeline.cli.bidding.rounds import (
    Round,
    ask,
    error_note,
    format_value,
    open_policy,
    outcome,
    show_cards,
)
from gamesweep.pipeline.cli.options import Force
from gamesweep.pipeline.cli.printing import print_table
from gamesweep.solvers.bidding import OptimalPolicy, Position, Upcard
from gamesweep.solvers.bidding.game.inputs import parse_card_of
from gamesweep.solvers.bidding.game.rules import Negative
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.precision import MAX_GAP

_USUAL_CARDS = 5


@options.with_rules(tolerance=options.Tolerance)
def play(
    cards: Annotated[
        str | None, typer.Option(metavar="N", help="Hands and prizes are 1..N; 5 unless given.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="S", help="The same seed gives the same prizes and computer bids."),
    ] = None,
    solved: options.Solved = None,
    force: Force = False,
    **flags: Any,
) -> None:
    """Play the bidding game against the computer, and learn what each of your bids cost."""
    rules = options.given(**flags)
    policy = open_policy(solved, cards, _USUAL_CARDS, rules, force)
    print(policy.rules.describe())
    positive = "a positive" if policy.rules.negative is Negative.LOWEST else "the"
    print(f"The higher bid takes {positive} prize. Type a card, 'hint' or 'quit'.")
    rounds, end = _play_out(policy, random.Random(seed))
    print(f"\n{'You left before the end.' if end.prizes else outcome(end)}")
    if rounds:
        _review(rounds)


def _play_out(policy: OptimalPolicy, chance: random.Random) -> tuple[list[Round], Position]:
    """Play until the game ends or the user quits. Return the rounds and the last position."""
    rounds: list[Round] = []
    position = policy.start
    while position.prizes:
        prize = chance.choice(policy.rules.upcards(position.prizes))
        upcard = policy.upcard(position, prize)
        [rival_bid] = chance.choices(position.theirs, list(map(float, upcard.rival_strategy)))
        pot = f", with {position.pot} in the pot" if position.pot else ""
        print(
            f"\nRound {len(rounds) + 1}: the prize is {prize}{pot}. Your lead is {position.lead}."
        )
        show_cards(position, "Computer's cards")
        if (
            bid := ask("Your bid: ", functools.partial(_read_bid, position, upcard), policy)
        ) is None:
            break
        rounds.append(played := Round(position, upcard, bid, rival_bid))
        taker = played.taker(policy, "it")
        print(f"You bid {bid} and the computer {rival_bid}: {taker} the prize.")
        position = played.after(policy)
    return rounds, position


def _read_bid(position: Position, upcard: Upcard, answer: str) -> int | None:
    if answer in ("h", "hint", "?"):
        show_mix(position, upcard, ranges=False)
        return None
    try:
        return parse_card_of(answer, position.mine, "is not in your hand")
    except InputError:
        hand = ", ".join(map(str, position.mine))
        raise InputError(f"Type one of {hand}, or 'hint' or 'quit'.") from None


def _review(rounds: list[Round]) -> None:
    rows = []
    for number, played in enumerate(rounds, 1):
        free = (bid for bid in played.position.mine if played.cost(bid) < MAX_GAP)
        cells = (number, played.upcard.prize, played.bid, played.rival_bid)
        rows.append([*cells, format_value(played.cost(played.bid)), " ".join(map(str, free))])
    print()
    print_table(
        ["round", "prize", "your bid", "computer's", "cost", "bids that cost 0"],
        rows,
        align=">>>>><",
    )
    total = format_value(sum(played.cost(played.bid) for played in rounds))
    print(f"\nYour bids cost {total} of expected payoff. The rest was luck.{error_note(rounds)}")
