"""How a rule's value is read from what people type, and spelt back as text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeVar

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import (
    parse_chance,
    parse_number,
    parse_whole,
    parse_word,
    quoted,
    refuse_thousands,
    spell,
)

T = TypeVar("T")

MOST_BULLETS = 10_000
MOST_WORTH = 10_000
"""The largest payoff for surviving. Beyond it, rounding alone could fail the equilibrium check."""


def spell_value(value: object) -> str:
    """Format a rule's value as text. A tuple is joined by commas, or is one item if all agree."""
    if isinstance(value, tuple):
        return ",".join(map(spell_value, value if len(set(value)) > 1 else value[:1]))
    return spell(value) if isinstance(value, Fraction) else str(value)


@dataclass(frozen=True)
class Rule:
    """One rule of the shootout: its default, its help text, and how to parse and format it."""

    default: str
    """The default value, as `spell` gives it."""
    help: str
    read: Callable[[object, int], Any]
    """Parse a value for a given number of players, or raise `InputError`."""
    spell: Callable[[Any], str] = spell_value
    by_seat: bool = False
    """Whether a value with several items has one for each seat."""
    is_list: bool = False
    """Whether bare numbers in a config, such as `[1, 0.25]`, are one value and not an axis."""
    is_count: bool = False
    """Whether a range in a config has a step of 1 by default."""

    @property
    def description(self) -> str:
        is_for_all_or_each = self.by_seat and not self.is_list
        return self.help + ". One value for all seats, or one for each" * is_for_all_or_each


def one_word(words: type[StrEnum], help: str) -> Rule:
    """Describe a rule whose value is a member of an enum. The first member is the default."""
    return Rule(next(iter(words)).value, help, lambda value, _: parse_word(value, words))


def for_each_seat(
    default: str, parse: Callable[[object], object], help: str, is_count: bool = False
) -> Rule:
    """Describe a rule with one value for all seats or one for each. `parse` reads one item."""

    def read(value: object, players: int) -> tuple[object, ...]:
        return _by_seat([parse(item) for item in listed(value)], players)

    return Rule(default, help, read, by_seat=True, is_count=is_count)


def listed(value: object) -> list[object]:
    """Return the items of a list, of a single value, or of text such as `3,3,2` and `[3 3 2]`."""
    if isinstance(value, str):
        refuse_thousands(value)
        return list(re.split(r"\s*,\s*|(?<![/\s])\s+(?![/%\s])", value.strip("[( )],")))
    if isinstance(value, Mapping | Set):
        raise InputError(f"{quoted(value)} has no order: give a list")
    return list(value) if isinstance(value, Iterable) else [value]


def is_word(item: object) -> bool:
    return isinstance(item, str) and item.strip()[:1].isalpha()


def _by_seat(items: Sequence[T], players: int) -> tuple[T, ...]:
    if len(items) not in (1, players):
        raise InputError(f"give one for all or one for each of {players} seats, not {len(items)}")
    return tuple(items) * (players // len(items))


class Supply(StrEnum):
    UNLIMITED = "unlimited"


def read_bullets(value: object, players: int) -> tuple[int, ...] | None:
    given = _by_seat(listed(value), players)
    words = [parse_word(item, Supply) for item in given if is_word(item)]
    if len(words) == players:
        return None
    if words:
        raise InputError("they are unlimited for all seats or for none: give each seat a number")
    return tuple(parse_whole(item, least=0, most=MOST_BULLETS) for item in given)


def spell_bullets(bullets: tuple[int, ...] | None) -> str:
    return spell_value(bullets or Supply.UNLIMITED)


class Worth(StrEnum):
    LONE = "lone"
    SHARE = "share"
    SURVIVE = "survive"

    def by_survivors(self, players: int) -> tuple[Fraction, ...]:
        counts = range(1, players + 1)
        if self is Worth.SHARE:
            return tuple(Fraction(1, count) for count in counts)
        return tuple(Fraction(self is Worth.SURVIVE or count == 1) for count in counts)


def read_worth(value: object, players: int) -> tuple[Fraction, ...]:
    given = listed(value)
    if len(given) == 1 and is_word(given[0]):
        return parse_word(given[0], Worth).by_survivors(players)
    worth = tuple(map(parse_number, given))
    if not worth or min(worth) < 0 or any(later > earlier for earlier, later in pairwise(worth)):
        raise InputError(
            f"{quoted(value)} must say what surviving pays when 1, 2, ... stand, and never rise "
            "or go below 0, as in 1,1/2,1/4. Or choose from lone, share, survive"
        )
    if any(not Fraction(1, 10**30) <= paid <= MOST_WORTH for paid in worth if paid):
        raise InputError(
            f"each is 0, or from 1e-30 to {MOST_WORTH:,}: scale them, as only their ratios matter"
        )
    return (worth + (Fraction(0),) * players)[:players]


def spell_worth(worth: tuple[Fraction, ...]) -> str:
    names = (name for name in Worth if name.by_survivors(len(worth)) == worth)
    return str(next(names, ",".join(str(paid) for paid in worth if paid) or "0"))


class NoTeams(StrEnum):
    NONE = "none"


def read_teams(value: object, players: int) -> tuple[int, ...]:
    """Parse each seat's team, renumbered from 1 in order of appearance.

    Without teams, each seat is a team of its own.
    """
    given = listed(NoTeams.NONE if value is None else value)
    if len(given) == 1 and is_word(given[0]) and parse_word(given[0], NoTeams):
        return tuple(range(1, players + 1))
    if len(given) != players:
        raise InputError(
            f"give a team's number for each of {players} seats, as 1,2,2,1 does for four, "
            f"not {quoted(value)}"
        )
    numbers = list(map(parse_whole, given))
    teams = list(dict.fromkeys(numbers))
    if len(teams) == 1:
        raise InputError("all seats are in one team, so there is no fight: give two teams or more")
    return tuple(teams.index(number) + 1 for number in numbers)


def spell_teams(teams: tuple[int, ...]) -> str:
    return spell_value(NoTeams.NONE if len(set(teams)) == len(teams) else teams)


def read_discount(value: object, players: int) -> Fraction:
    if not (discount := parse_chance(value)):
        raise InputError("a discount of 0 makes every payoff 0: give a factor above 0, such as 0.9")
    return discount
