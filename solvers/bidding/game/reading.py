"""Read and validate the arguments that describe one bidding game."""

import contextlib
from dataclasses import asdict, dataclass, replace
from typing import Any

from gamesweep.solvers.bidding.game.budget import check_tolerance
from gamesweep.solvers.bidding.game.inputs import (
    MOST_CARDS,
    Ordering,
    check_order,
    is_order,
    parse_card,
    parse_card_of,
    parse_cards,
    parse_points,
    parse_tolerance,
    spell_cards,
    suit,
)
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Position, Rules, Ties
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole, parse_word

MOST_EXACT_CARDS = 5
"""Games up to this size are solved in fractions unless the caller says otherwise."""


@dataclass(frozen=True)
class Game:
    """The rules, the starting position, and the largest error that a solution may have."""

    rules: Rules
    start: Position
    tolerance: float | None = None

    @property
    def cards(self) -> int:
        return len(self.start.mine)

    def mirrored(self) -> "Game":
        """Return the game as the rival sees it."""
        start = self.start
        return replace(
            self, start=replace(start, mine=start.theirs, theirs=start.mine, lead=-start.lead)
        )

    def keywords(self) -> dict[str, Any]:
        """Return the keyword arguments from which `read_game` builds this game."""
        rules = asdict(self.rules)
        ordering = Ordering.FACE_UP if rules.pop("face_up") else Ordering.SHUFFLED
        return vars(self.start) | rules | {"ordering": ordering, "tolerance": self.tolerance}

    def problem(self, depth: int = 0) -> Problem:
        """Return the game as the compiled solver takes it."""
        start = self.start
        hands, decks = (start.mine, start.theirs), (start.prizes,)
        return Problem(self.rules, *hands, decks, (start.lead,), start.pot, depth, self.tolerance)


def read_game(
    cards: object = None,
    *,
    mine: object = None,
    theirs: object = None,
    prizes: object = None,
    lead: object = 0,
    pot: object = 0,
    objective: object = Objective.WIN,
    ordering: object = Ordering.SHUFFLED,
    ties: object = Ties.DISCARD,
    negative: object = Negative.HIGHEST,
    tolerance: object = None,
    upcard: object = None,
) -> Game:
    """Validate the arguments that `solve` documents, and return the game that they describe."""
    count = None if cards is None else named("cards", parse_whole, cards, 1, MOST_CARDS)
    deck = None if prizes is None else named("prizes", parse_cards, prizes)
    if (mine is None) != (theirs is None):
        raise InputError("a position needs both hands: give mine and theirs")
    size = count if mine is None else len(_hand("mine", mine))
    if upcard is not None and (deck or mine is not None):
        deck = _with_upcard(deck or (), upcard, size)
    if mine is not None and not deck:
        raise InputError("a position needs the prizes left: give prizes")
    deck, face_up = _deck(count, deck, ordering)
    rules = Rules(
        named("objective", parse_word, objective, Objective),
        named("ties", parse_word, ties, Ties),
        face_up,
        named("negative", parse_word, negative, Negative),
    )
    hands = (suit(len(deck)),) * 2 if mine is None else (mine, theirs)
    start = read_position(rules, *hands, deck, lead, pot)
    if tolerance is None:
        return Game(rules, start)
    game = Game(rules, start, named("tolerance", parse_tolerance, tolerance))
    named("tolerance", check_tolerance, game.problem())
    return game


def read_position(
    rules: Rules, mine: object, theirs: object, prizes: object, lead: object, pot: object
) -> Position:
    deck = named("prizes", parse_cards, prizes)
    position = Position(
        _hand("mine", mine),
        _hand("theirs", theirs),
        deck if rules.face_up else tuple(sorted(deck)),
        named("lead", parse_points, lead),
        named("pot", parse_points, pot),
    )
    if not len(position.mine) == len(position.theirs) == len(deck):
        raise InputError(
            f"mine has {len(position.mine)} cards, theirs {len(position.theirs)} and the prizes "
            f"{len(deck)}: a round spends one of each, so give the same number"
        )
    if position.pot and rules.ties is Ties.DISCARD:
        raise InputError("there is no pot when ties are discarded: set ties to carry, or pot to 0")
    return position


def read_upcard(game: Game, value: object) -> int:
    upcards = game.rules.upcards(game.start.prizes)
    try:
        return parse_card_of(value, upcards, "cannot be turned up next")
    except InputError as error:
        raise InputError(f"the prize {error}") from None


def _with_upcard(prizes: Prizes, upcard: object, size: int | None) -> Prizes:
    """Return the prizes left, adding the one turned up (`upcard`) if the user left it out.

    It was left out if they are one fewer than the hand's `size`, or lack it and `size` is unknown.
    """
    if size == len(prizes) + 1:
        return named("upcard", parse_card, upcard), *prizes
    with contextlib.suppress(InputError):  # `read_upcard` gives a better message for a bad card.
        if size is None and (turned := parse_card(upcard)) not in prizes:
            return turned, *prizes
    return prizes


def _deck(count: int | None, prizes: Prizes | None, ordering: object) -> tuple[Prizes, bool]:
    """Return the prizes (in playing order if face up, else sorted) and whether they are face up."""
    if count and prizes and count != len(prizes):
        raise InputError(f"there are {len(prizes)} prizes for {count} cards: leave out cards")
    if is_order(ordering):
        order = named("ordering", parse_cards, ordering)
        check_order(order, prizes or suit(count or len(order)))
        return order, True
    word = named("ordering", parse_word, ordering, Ordering)
    if word is Ordering.ALL:
        raise InputError(
            "all orders are many games: give one order, such as 3,1,4,2, "
            'or sweep them with ordering = "all" in a config'
        )
    if word is Ordering.FACE_UP and not prizes:
        raise InputError("face-up plays the prizes in the order given: give prizes")
    if not (prizes or count):
        raise InputError("give the number of cards, or the prizes")
    return word.arrange(prizes or suit(count or 0)), word is not Ordering.SHUFFLED


def _hand(name: str, value: object) -> tuple[int, ...]:
    hand = tuple(sorted(named(name, parse_cards, value)))
    if len(set(hand)) < len(hand):
        raise InputError(f"{name}: {spell_cards(hand)} repeats a card: a hand holds each just once")
    return hand
