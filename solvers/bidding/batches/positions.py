"""Many bidding positions and the optimal play in them, as arrays with a row for each position.

A hand is a row of truth values, with a column for each card of the game from the lowest: column 0
is the card 1. The prizes are stored the same way, with one column for each copy of a prize.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np


class Positions(NamedTuple):
    """A batch of positions, each with a prize turned up.

    Parameters
    ----------
    mine, theirs : array of bool, shape (n, cards)
        True for each card in the hand. Column 0 is the lowest card of the game.
    prizes : array of bool, shape (n, cards)
        True for each prize that is left, including the one that is turned up.
    prize : array of int, shape (n,)
        The prize that is turned up, as its points and not its column.
    lead, pot : int or array of int, default 0
        My lead, and the points carried over from ties.
    """

    mine: np.ndarray
    theirs: np.ndarray
    prizes: np.ndarray
    prize: np.ndarray
    lead: Any = 0
    pot: Any = 0


class Answers(NamedTuple):
    """Optimal play in a batch of `Positions`, with one row for each position.

    Attributes
    ----------
    value : array, shape (n,)
        My expected payoff with that prize turned up.
    strategy, rival_strategy : array, shape (n, cards)
        One optimal mix for each player, with 0 for the cards that are spent.
    bid_values : array, shape (n, cards)
        The expected payoff of each of my bids against the rival's mix. NaN for a spent card.
    """

    value: np.ndarray
    strategy: np.ndarray
    rival_strategy: np.ndarray
    bid_values: np.ndarray
