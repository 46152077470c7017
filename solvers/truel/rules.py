"""The rules of the truel, the players' ranks, and the choice among equilibria."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import product

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_word, unknown
from gamesweep.solvers.shooting import AIR, Air, Firing

SEATS = (1, 2, 3)
FIRINGS = Firing.FIXED, Firing.RANDOM, Firing.SIMULTANEOUS
RANKS = {"W": "weakest", "M": "middle", "S": "strongest"}

Accuracies = tuple[Fraction, ...]
"""Each seat's chance of a hit. Seat 1's comes first."""

Targets = tuple[int, ...]
"""Each seat's target for as long as three stand: a rival's seat, or `AIR`."""


class Verdict(StrEnum):
    """Whether holding is better or worse for the weakest than firing at the strongest."""

    WORSE = "worse"
    INDIFFERENT = "indifferent"
    BETTER = "better"

    @classmethod
    def of(cls, air_gain: Fraction) -> "Verdict":
        return cls.BETTER if air_gain > 0 else cls.WORSE if air_gain < 0 else cls.INDIFFERENT


class Cycle(StrEnum):
    """The order of turns, starting from the weakest: Weakest, Middle and Strongest."""

    WMS = "WMS"
    WSM = "WSM"


class Lineup(StrEnum):
    """The order in which a truel's Weakest, Middle and Strongest players sit, such as `SWM`."""

    WMS = "WMS"
    WSM = "WSM"
    MWS = "MWS"
    MSW = "MSW"
    SWM = "SWM"
    SMW = "SMW"

    @classmethod
    def of(cls, accuracies: Sequence[Fraction | float]) -> "Lineup":
        """Return the seating of weakest, middle and strongest that three accuracies give.

        Among equals, the earlier seat is the weaker.
        """
        ranked = sorted(SEATS, key=lambda seat: accuracies[seat - 1])
        return cls("".join("WMS"[ranked.index(seat)] for seat in SEATS))

    @property
    def seats(self) -> tuple[int, ...]:
        """The seats of the weakest, the middle and the strongest."""
        return tuple(self.index(rank) + 1 for rank in "WMS")

    @property
    def cycle(self) -> Cycle:
        return Cycle.WMS if Cycle.WMS in self * 2 else Cycle.WSM


@dataclass(frozen=True)
class Rules:
    firing: Firing = Firing.FIXED
    air: Air = Air.ALLOWED

    def options(self, seat: int) -> tuple[int, ...]:
        return (AIR, *rivals(seat)) if self.air is Air.ALLOWED else rivals(seat)

    def strategies(self) -> list[Targets]:
        """List every choice of targets for the three seats, in ascending order."""
        return list(product(*map(self.options, SEATS)))


def parse_firing(value: object) -> Firing:
    """Read one of the firing rules that the truel has."""
    with suppress(InputError):
        if (firing := parse_word(value, Firing)) in FIRINGS:
            return firing
    raise unknown("value", value, FIRINGS)


def rivals(seat: int) -> tuple[int, ...]:
    return tuple(other for other in SEATS if other != seat)


def spell_target(target: int) -> str:
    return "the air" if target == AIR else f"seat {target}"


def fight_ends(accuracies: Accuracies, targets: Targets) -> bool:
    return any(x > 0 and target != AIR for x, target in zip(accuracies, targets, strict=True))


def preference(lineup: Lineup, targets: Targets) -> tuple[int | Targets, ...]:
    """Return a sort key for equilibria that end the fight. The smallest is the one reported."""
    weak, middle, _ = lineup.seats
    by_weak, by_middle, by_strong = (targets[seat - 1] for seat in lineup.seats)
    shots_at_the_weaker = (by_weak == middle) + (by_middle == weak) + (by_strong == weak)
    return shots_at_the_weaker, by_strong == AIR, by_middle == AIR, by_weak != AIR, targets
