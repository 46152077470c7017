"""The rules that a shootout can vary. `game.py` says what each of them does in a fight.

One field of `Rules` gives a rule its flag, its keyword, its sweep axis and its key in the tables.
"""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated

from gamesweep.solvers.numbers import parse_chance, parse_whole, parse_word
from gamesweep.solvers.shooting import AIR as AIR
from gamesweep.solvers.shooting import Air, Firing
from gamesweep.solvers.shootout import parsing
from gamesweep.solvers.shootout.parsing import Rule, for_each_seat, one_word

FEWEST_SEATS, MOST_SEATS = 2, 16
MOST_LIVES = 100
MOST_REGRET = 1e-9
"""An equilibrium in floats is accepted only if no player can gain this much by deviating."""

Seats = tuple[int, ...]
"""Some seats, in ascending order unless said otherwise. The first seat is 1."""


class Behaviour(StrEnum):
    BEST = "best"
    STRONGEST = "strongest"
    WEAKEST = "weakest"
    NEXT = "next"
    RANDOM = "random"
    AIR = "air"


class Tiebreak(StrEnum):
    """How a seat picks among equally good victims: as the `Behaviour` of the same name would."""

    STRONGEST = "strongest"
    NEXT = "next"
    RANDOM = "random"


class Reach(StrEnum):
    ALL = "all"
    NEIGHBOURS = "neighbours"


class Indifferent(StrEnum):
    HOLD = "hold"
    FIRE = "fire"


class Status(StrEnum):
    PURE = "pure"
    MIXED = "mixed"
    UNSOLVED = "unsolved"


class AirBest(StrEnum):
    """In which equilibria a seat's opening is strictly better held than fired."""

    ALWAYS = "always"
    NEVER = "never"
    DEPENDS = "depends"
    OPEN = "open"


@dataclass(frozen=True)
class Rules:
    """Everything about a fight but its accuracies. Each tuple has an item for each seat.

    The order of the fields is that of the tables' keys, so a new rule goes at the end.
    """

    firing: Annotated[Firing, one_word(Firing, f"Who fires when: {', '.join(Firing)}")]
    air: Annotated[
        tuple[Air, ...],
        for_each_seat(
            "allowed",
            partial(parse_word, words=Air),
            "Whether a shot into the air is allowed or forbidden",
        ),
    ]
    bullets: Annotated[
        tuple[int, ...] | None,
        Rule(
            "unlimited",
            "The number of bullets, or unlimited",
            parsing.read_bullets,
            parsing.spell_bullets,
            by_seat=True,
            is_count=True,
        ),
    ]
    worth: Annotated[
        tuple[Fraction, ...],
        Rule(
            "lone",
            "What surviving pays when 1, 2, ... stand: lone, share, survive, or a list like 1,1/4",
            parsing.read_worth,
            parsing.spell_worth,
            is_list=True,
        ),
    ]
    behaviour: Annotated[
        tuple[Behaviour, ...],
        for_each_seat(
            "best", partial(parse_word, words=Behaviour), f"How to aim: {', '.join(Behaviour)}"
        ),
    ]
    tiebreak: Annotated[
        Tiebreak,
        one_word(Tiebreak, "Who is fired at among equal victims: strongest, next or random"),
    ]
    lives: Annotated[
        tuple[int, ...],
        for_each_seat(
            "1",
            partial(parse_whole, least=1, most=MOST_LIVES),
            "The number of hits that remove a seat",
            is_count=True,
        ),
    ]
    cover: Annotated[
        tuple[Fraction, ...],
        for_each_seat("0", parse_chance, "The chance that a hit on a seat does no harm"),
    ]
    reach: Annotated[
        Reach,
        one_word(Reach, "Whom a seat can fire at: all, or its two living neighbours in the circle"),
    ]
    teams: Annotated[
        tuple[int, ...],
        Rule(
            "none",
            "A team's number for each seat, such as 1,2,2,1, or none",
            parsing.read_teams,
            parsing.spell_teams,
            by_seat=True,
            is_list=True,
        ),
    ]
    discount: Annotated[
        Fraction,
        Rule("1", "The factor by which each turn multiplies the payoffs", parsing.read_discount),
    ]
    indifferent: Annotated[
        Indifferent,
        one_word(Indifferent, "What a seat does if it gains nothing either way: hold or fire"),
    ]

    @property
    def players(self) -> int:
        return len(self.behaviour)

    @cached_property
    def seats(self) -> Seats:
        return tuple(range(1, self.players + 1))

    @property
    def allows_air(self) -> bool:
        """Whether any seat may fire into the air."""
        return Air.ALLOWED in self.air

    @cached_property
    def has_kernel(self) -> bool:
        """Whether the fast shootout solvers cover these rules. If not, the general one is used."""
        return (
            self.firing in (Firing.FIXED, Firing.RANDOM)
            and len(set(self.air)) == 1
            and all(rule.spell(getattr(self, name)) == rule.default for name, rule in ADDED.items())
        )


RULES: dict[str, Rule] = {
    name: hint.__metadata__[0] for name, hint in Rules.__annotations__.items()
}

_FIRST_RULES = ("firing", "air", "bullets", "worth", "behaviour", "tiebreak")
ADDED = {name: rule for name, rule in RULES.items() if name not in _FIRST_RULES}
"""The optional rules, from `lives` on. The fast solvers cover only their defaults.

Result folders of format 2 do not record them.
"""


def without(seats: Seats, seat: int) -> Seats:
    return tuple(other for other in seats if other != seat)


def in_turn_after(seat: int, seats: Seats) -> tuple[int, ...]:
    """Order the seats round the circle, starting with the first one after `seat`."""
    return tuple(sorted(seats, key=lambda other: (other <= seat, other)))


def ranks(accuracies: tuple[Fraction, ...]) -> tuple[int, ...]:
    """Each seat's rank, from 1 for the weakest. Of two equals, the earlier seat is the weaker."""
    rising = sorted(range(len(accuracies)), key=accuracies.__getitem__)
    return tuple(rising.index(seat) + 1 for seat in range(len(accuracies)))
