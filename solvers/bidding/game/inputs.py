"""Parsing cards, prizes and orderings from text or Python values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_number, parse_whole, quoted, refuse_thousands

MOST_CARDS = 52
"""The most cards that the input may have. Smaller games can still be refused as too slow."""
MOST_POINTS = 10**9
"""The largest prize or lead. Sums of such numbers are still exact in floating point."""
FACES = {"A": 1, "J": 11, "Q": 12, "K": 13}


class Ordering(StrEnum):
    SHUFFLED = "shuffled"
    ASCENDING = "ascending"
    DESCENDING = "descending"
    FACE_UP = "face-up"
    ALL = "all"

    def arrange(self, prizes: Prizes) -> Prizes:
        """Sort the prizes: downwards for `descending`, not at all for `face-up`, else upwards."""
        if self is Ordering.FACE_UP:
            return prizes
        return tuple(sorted(prizes, reverse=self is Ordering.DESCENDING))


def suit(cards: int) -> tuple[int, ...]:
    return tuple(range(1, cards + 1))


def parse_points(value: object) -> int:
    """Parse a lead or a pot: a whole number of points, up to `MOST_POINTS` either way."""
    return parse_whole(value, -MOST_POINTS, MOST_POINTS)


def parse_card(value: object) -> int:
    """Read a card or a prize: a whole number, or A, J, Q or K."""
    if isinstance(value, str) and not any(character.isdigit() for character in value):
        if face := FACES.get(value.strip().upper()):
            return face
        raise InputError(f"{quoted(value)} is not a card: give a whole number, or A, J, Q or K")
    return parse_points(value)


def parse_card_of(value: object, cards: Sequence[int], fault: str) -> int:
    """Read a card that must be among `cards`. Any error lists those as the choices."""
    try:
        if (card := parse_card(value)) in cards:
            return card
    except InputError:
        pass
    typed = quoted(value).strip("'") or "nothing"
    raise InputError(f"{typed} {fault}: choose from {spell_cards(dict.fromkeys(cards))}")


def parse_tolerance(value: object) -> float:
    if not 0 < (tolerance := parse_number(value)) <= MOST_POINTS:
        raise InputError(
            f"{quoted(value)} is out of range: give a small positive number, such as 0.001"
        )
    return float(tolerance)


def parse_cards(value: object) -> tuple[int, ...]:
    """Read prizes or a hand: a list of cards, or text such as `3,A,Q,2`."""
    if isinstance(value, str):
        text = value.strip().strip("[]()")
        refuse_thousands(text)
        value = text.split("," if "," in text else None)
    if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
        raise InputError(f"{quoted(value)} is not a list: give whole numbers, such as [1, 2, 4]")
    cards = [card for card, _ in zip(value, range(MOST_CARDS + 1), strict=False)]
    if not 1 <= len(cards) <= MOST_CARDS:
        raise InputError(f"give from 1 to {MOST_CARDS} whole numbers, not {quoted(value)}")
    return tuple(map(parse_card, cards))


def is_order(value: object) -> bool:
    """Tell whether an ordering is written as a list of prizes, not as a word."""
    return not isinstance(value, str) or bool(re.search(r"(?i)\d|^\W*[ajqk]\b", value))


def check_order(order: Prizes, deck: Prizes) -> None:
    if sorted(order) != sorted(deck):
        raise InputError(
            f"the order {spell_cards(order)} is not a permutation of the prizes "
            f"{spell_cards(deck)}: list each of them once"
        )


def spell_cards(cards: Iterable[int]) -> str:
    return ",".join(map(str, cards))
