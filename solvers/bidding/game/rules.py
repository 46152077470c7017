"""The rules of the bidding game, and how one position leads to the next."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np

Points = TypeVar("Points", int, "np.ndarray")


class Objective(StrEnum):
    WIN = "win"
    POINTS = "points"


class Ties(StrEnum):
    DISCARD = "discard"
    CARRY = "carry"
    SPLIT = DISCARD
    """Splitting a prize leaves the lead unchanged, so it is the same game as discarding it."""


class Negative(StrEnum):
    """Which bid takes a negative stake. In Hol's der Geier (Raj) it is the lowest."""

    HIGHEST = "highest"
    LOWEST = "lowest"


@dataclass(frozen=True)
class Rules:
    objective: Objective = Objective.WIN
    ties: Ties = Ties.DISCARD
    face_up: bool = False
    negative: Negative = Negative.HIGHEST

    def payoff(self, margin: int) -> int:
        """Return my payoff if the game ends with me `margin` points ahead."""
        return sign(margin) if self.objective is Objective.WIN else margin

    def swing(self, stake: Points) -> Points:
        """Return how much lead the higher bidder gains. The stake is the prize plus the pot.

        If the lower bidder has to take a negative stake, the higher bidder gains by that too.
        """
        return abs(stake) if self.negative is Negative.LOWEST else stake

    def describe(self) -> str:
        win = self.objective is Objective.WIN
        goal = "to win (+1, 0 or -1)" if win else "for the margin in points"
        order = "face up" if self.face_up else "shuffled"
        ties = "carried" if self.ties is Ties.CARRY else "discarded"
        negative = " The lower bid takes a negative prize." * (self.negative is Negative.LOWEST)
        return f"Bidding {goal}, with the prizes {order} and ties {ties}.{negative}"

    def upcards(self, prizes: tuple[int, ...]) -> tuple[int, ...]:
        """Return the prizes that may be turned up next, all equally likely, including repeats."""
        return prizes[:1] if self.face_up else prizes


@dataclass(frozen=True)
class Position:
    """The state of a game between two rounds, as one player ("me") sees it.

    Parameters
    ----------
    mine, theirs : tuple of int
        My hand and the rival's, each sorted.
    prizes : tuple of int
        The prizes left: in playing order if they lie face up, and otherwise sorted.
    lead : int, default 0
        My points minus the rival's.
    pot : int, default 0
        The points carried over from tied rounds.
    """

    mine: tuple[int, ...]
    theirs: tuple[int, ...]
    prizes: tuple[int, ...]
    lead: int = 0
    pot: int = 0

    def after(self, prize: int, bid: int, rival_bid: int, rules: Rules) -> "Position":
        """Return the position after a round in which I bid `bid` for `prize`.

        `rules` is the `rules` attribute of a solution or a policy.
        """
        stake = prize + self.pot
        carried = bid == rival_bid and rules.ties is Ties.CARRY
        return Position(
            mine=without(self.mine, bid),
            theirs=without(self.theirs, rival_bid),
            prizes=without(self.prizes, prize),
            lead=self.lead + sign(bid - rival_bid) * rules.swing(stake),
            pot=stake if carried else 0,
        )


def without(cards: tuple[int, ...], card: int) -> tuple[int, ...]:
    """Return `cards` with the first copy of `card` removed."""
    at = cards.index(card)
    return cards[:at] + cards[at + 1 :]


def sign(number: int) -> int:
    return (number > 0) - (number < 0)
