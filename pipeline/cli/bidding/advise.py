"""`gamesweep advise`: suggest bids in a bidding game played elsewhere, and review those made."""

import functools
import random
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from gamesweep.pipeline.cli.bidding import options
from gamesweep.pipeline.cli.bidding.game_record import read_record, words_of
from gamesweep.pipeline.cli.bidding.rounds import (
    Round,
    T,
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
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import parse_card_of, spell_cards
from gamesweep.solvers.bidding.game.rules import Objective
from gamesweep.solvers.bidding.optimal.solution import solve_start
from gamesweep.solvers.errors import InputError

_USUAL_CARDS = 13
_UNDO = "undo"


@options.with_rules(tolerance=options.Tolerance)
def advise(
    cards: options.CardsOr13 = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Review a game. Each line is a round: prize, your bid, the rival's.",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The same seed gives the same advised bids.")
    ] = None,
    solved: options.Solved = None,
    force: Force = False,
    **flags: Any,
) -> None:
    """Get a bid for each round of a bidding game at a real table, or review one."""
    from gamesweep.pipeline.config.toml import read_text

    rules = options.given(**flags)
    text = read_text(record, "record", "text") if record else ""
    policy = open_policy(solved, cards, _USUAL_CARDS, rules, force)
    rounds = _replay(policy, read_record(text, len(policy.start.mine))) if record else []
    print(policy.rules.describe())
    if policy.rules.objective is Objective.WIN:
        print("A value is your chance to win minus your chance to lose, under optimal play.")
    if not record:
        rounds = _follow(policy, random.Random(seed))
    if rounds:
        _review(policy, rounds)


def _follow(policy: OptimalPolicy, chance: random.Random) -> list[Round]:
    print("Type each prize, and then both bids. 'undo' takes a step back, and 'quit' ends.")
    rounds: list[Round] = []

    @functools.cache  # Undoing a step must not draw a new bid.
    def draw(position: Position, upcard: Upcard) -> int:
        return chance.choices(position.mine, list(map(float, upcard.strategy)))[0]

    while (position := _position_after(policy, rounds)).prizes:
        _show_position(policy, len(rounds) + 1, position)
        prize = ask("Prize: ", _or_undo(functools.partial(_read_prize, policy, position)), policy)
        if prize is None:
            break
        if isinstance(prize, str):
            print(f"Round {len(rounds)} is taken back." if rounds else "There is nothing to undo.")
            del rounds[-1:]
            continue
        upcard = policy.upcard(position, prize)
        _show_advice(position, upcard, draw(position, upcard))
        read = _or_undo(lambda answer: _read_bids(position, words_of(answer)))
        if (bids := ask("Both bids, yours first: ", read, policy)) is None:
            break
        if isinstance(bids, str):
            print("The prize is taken back.")
            continue
        rounds.append(played := Round(position, upcard, *bids))
        print(f"{played.taker(policy, 'the rival').capitalize()} the prize.")
    return rounds


def _or_undo(read: Callable[[str], T]) -> Callable[[str], T | str]:
    return lambda answer: _UNDO if answer in (_UNDO, "u") else read(answer)


def _position_after(policy: OptimalPolicy, rounds: list[Round]) -> Position:
    return rounds[-1].after(policy) if rounds else policy.start


def _show_position(policy: OptimalPolicy, number: int, position: Position) -> None:
    solution = solve_start(Game(policy.rules, position), policy.upcard)
    value = float(solution.value)
    standing = "You are ahead" if value > 0 else "The rival is ahead"
    if abs(value) <= solution.error_bound:
        standing = "It is even"
    pot = f", with {position.pot} in the pot" if position.pot else ""
    score = f"Your lead is {position.lead}{pot}. {standing} in value: {format_value(value)}."
    print(f"\nRound {number}. {score}")
    show_cards(position, "Rival's cards")


def _show_advice(position: Position, upcard: Upcard, bid: int) -> None:
    print(
        f"Bid {bid}. It is drawn from this mix, which is worth {format_value(float(upcard.value))}:"
    )
    mix = [(card, float(w)) for card, w in zip(position.mine, upcard.strategy, strict=True)]
    print("  " + "   ".join(f"{card}: {weight:.1%}" for card, weight in mix if weight > 1e-9))


def _read_prize(policy: OptimalPolicy, position: Position, answer: str) -> int:
    """Parse the prize turned up. An empty line is accepted if only one prize is possible."""
    upcards = policy.rules.upcards(position.prizes)
    if not answer and len(set(upcards)) == 1:
        return upcards[0]
    if not answer:
        raise InputError(f"Type the prize that is turned up: {spell_cards(sorted({*upcards}))}")
    return parse_card_of(answer, upcards, "cannot be turned up next")


def _read_bids(position: Position, words: list[str]) -> tuple[int, int]:
    if not words and len(position.mine) == 1:
        return position.mine[0], position.theirs[0]
    if len(words) != 2:
        example = f"{position.mine[0]} {position.theirs[-1]}"
        raise InputError(f"Type two cards, your bid and then the rival's, such as: {example}")
    return (
        parse_card_of(words[0], position.mine, "is not in your hand"),
        parse_card_of(words[1], position.theirs, "is not in the rival's hand"),
    )


def _replay(policy: OptimalPolicy, lines: dict[int, list[str]]) -> list[Round]:
    rounds: list[Round] = []
    for number, words in lines.items():
        position = _position_after(policy, rounds)
        try:
            if len(words) != 3:
                raise InputError(
                    "give three cards: the prize, your bid and the rival's. Start a comment with #"
                )
            if not position.prizes:
                raise InputError(f"the game is over after {len(rounds)} rounds: remove the line")
            upcard = policy.upcard(position, _read_prize(policy, position, words[0]))
            rounds.append(Round(position, upcard, *_read_bids(position, words[1:])))
        except InputError as error:
            hint = "" if rounds or "#" in str(error) else ". If it is a title, start it with #"
            cause = str(error).removesuffix(".") if hint else error
            raise InputError(f"line {number} of the record: {cause}{hint}") from None
    return rounds


def _review(policy: OptimalPolicy, rounds: list[Round]) -> None:
    end = _position_after(policy, rounds)
    unfinished = f"The game is not finished. Your lead is {end.lead}."
    print(f"\n{unfinished if end.prizes else outcome(end)}\n")
    rows = []
    for number, played in enumerate(rounds, 1):
        position, upcard, bid, rival_bid = played
        value = upcard.payoffs[position.mine.index(bid)][position.theirs.index(rival_bid)]
        mine = bid, format_value(played.cost(bid))
        theirs = rival_bid, format_value(played.rival_cost())
        after = played.after(policy).lead, format_value(float(value))
        rows.append([number, upcard.prize, *mine, *theirs, *after])
    print_table(["round", "prize", "your bid", "cost", "rival's", "cost", "lead", "value"], rows)
    mine_cost = format_value(sum(played.cost(played.bid) for played in rounds))
    rival_cost = format_value(sum(played.rival_cost() for played in rounds))
    print(
        f"\nAgainst optimal mixes, your bids cost {mine_cost} of expected payoff, and the rival's "
        f"{rival_cost}.{error_note(rounds)}"
    )
