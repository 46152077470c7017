"""Many bidding games in progress, played side by side one round at a time.

Here a bid is a *place* in the hand: 0 for its lowest card. A *mix* is a row of probabilities with
one column for each place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gamesweep.solvers.bidding.batches.columns import Columns
from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game.rules import Objective, Ties
from gamesweep.solvers.jit import kernel


@dataclass(frozen=True)
class Playouts:
    """Bidding games that have all reached the same round, as arrays with one row for each game."""

    columns: Columns
    positions: Positions
    history: np.ndarray | None
    """The prize, my card and the rival's card, indexed by game and round. None if not recorded."""

    @classmethod
    def start(cls, columns: Columns, count: int, with_history: bool = False) -> Playouts:
        """Return `count` games at the start, with no prize turned up yet."""
        first = columns.batch_of(columns.game.start, prize=0)
        positions = Positions(*(array.repeat(count, axis=0) for array in first))
        return cls(columns, positions, np.empty((count, 0, 3), int) if with_history else None)

    @classmethod
    def concatenate(cls, parts: Sequence[Playouts]) -> Playouts:
        fields = zip(*(part.positions for part in parts), strict=True)
        histories = [part.history for part in parts if part.history is not None]
        history = np.concatenate(histories) if histories else None
        return cls(parts[0].columns, Positions(*map(np.concatenate, fields)), history)

    def __len__(self) -> int:
        return len(self.positions.mine)

    @property
    def cards_left(self) -> int:
        return int(self.positions.mine[:1].sum())

    def take(self, rows: np.ndarray) -> Playouts:
        positions = Positions(*(array.take(rows, axis=0) for array in self.positions))
        return Playouts(
            self.columns, positions, None if self.history is None else self.history[rows]
        )

    def mirrored(self) -> Playouts:
        """Return the games as the rival sees them."""
        mine, theirs, prizes, prize, lead, pot = self.positions
        history = None if self.history is None else self.history[..., [0, 2, 1]]
        return Playouts(self.columns, Positions(theirs, mine, prizes, prize, -lead, pot), history)

    def draw_upcard(self, rng: np.random.Generator) -> Playouts:
        """Turn up one prize in each game, at random unless the prizes lie face up."""
        if self.columns.game.rules.face_up:
            return self.with_upcard(self.columns.game.start.prizes[-self.cards_left])
        places = (rng.random(len(self)) * self.cards_left).astype(int)
        return self.with_upcard(self.columns.deck[_spend(self.positions.prizes, places)[1]])

    def every_upcard(self) -> Iterator[tuple[np.ndarray, Playouts, np.ndarray]]:
        """Turn up each distinct prize in turn, in all the games in which it can come next.

        Yields the row numbers of those games, the games with that prize turned up, and the prize's
        probability in each.
        """
        game, deck = self.columns.game, self.columns.deck
        if game.rules.face_up:
            turned_up = self.with_upcard(game.start.prizes[-self.cards_left])
            yield np.arange(len(self)), turned_up, np.ones(len(self))
            return
        for prize in np.unique(deck):
            copies = self.positions.prizes[:, deck == prize].sum(axis=1)
            if len(rows := np.flatnonzero(copies)):
                yield rows, self.take(rows).with_upcard(prize), copies[rows] / self.cards_left

    def after(self, bids: np.ndarray, rival_bids: np.ndarray) -> Playouts:
        """Play one round in every game. A bid is an index into the hand: 0 for its lowest card."""
        now, rules, history = self.positions, self.columns.game.rules, self.history
        mine, my_columns = _spend(now.mine, bids)
        theirs, their_columns = _spend(now.theirs, rival_bids)
        stakes, outcomes = now.prize + now.pot, np.sign(my_columns - their_columns)
        lead = now.lead + outcomes * rules.swing(stakes)
        pot = stakes * ((outcomes == 0) & (rules.ties is Ties.CARRY))
        if history is not None:
            cards = self.columns.cards
            played = np.stack([now.prize, cards[my_columns], cards[their_columns]], axis=1)
            history = np.concatenate([history, played[:, None]], axis=1)
        prizes = self.columns.prizes_after(now)
        return Playouts(
            self.columns, Positions(mine, theirs, prizes, now.prize, lead, pot), history
        )

    def can_still_change(self) -> np.ndarray:
        """Tell in which games the rounds left can change the payoff, however badly one plays."""
        now = self.positions
        if self.columns.game.rules.objective is Objective.POINTS:
            return np.ones(len(self), bool)
        return abs(now.lead) <= abs(now.pot) + now.prizes @ abs(self.columns.deck)

    def with_upcard(self, prize: np.ndarray | int) -> Playouts:
        """Return the games with `prize` turned up: one prize for all games, or one for each."""
        return replace(self, positions=self.positions._replace(prize=np.full(len(self), prize)))


def draw_bids(mixes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a random bid from each row of probabilities, and return its index in the hand."""
    places = np.empty(len(mixes), np.int64)
    _find_quantiles(mixes, rng.random(len(mixes)), places)
    return places


def on_hands(rows: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """From rows with a column for every card of the game, keep only the cards in each hand."""
    return rows[hands].reshape(len(rows), -1)


def on_all_cards(mixes: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """Widen bid probabilities to a column for every card of the game, with 0 for spent cards."""
    rows = np.zeros(hands.shape)
    rows[hands] = mixes.ravel()
    return rows


def group_equal_rows(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Group the rows that are equal in all the arrays.

    Returns the first row of each group, and the group of each row. This is `np.unique(axis=0)`
    made quick by packing each row into one integer.
    """
    keys, key_range = np.zeros(len(arrays[0]), np.int64), 1
    for array in arrays:
        table = array.reshape(len(keys), -1)
        for column in (np.packbits(table, axis=1) if table.dtype == bool else table).T:
            digits = column.astype(np.int64) - column.min()
            if key_range * (int(digits.max()) + 1) >= 2**63:
                keys, digits = (np.unique(each, return_inverse=True)[1] for each in (keys, digits))
                key_range = int(keys.max()) + 1
            base = int(digits.max()) + 1
            keys, key_range = keys * base + digits, key_range * base
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _spend(hands: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Remove one card from each hand, given by its index among the cards that the hand holds.

    Returns the new hands (rows of booleans) and the column of each removed card.
    """
    hands, columns = hands.copy(), np.empty(len(hands), np.int64)
    _remove_cards(hands, np.ascontiguousarray(places), columns)
    return hands, columns


@kernel
def _remove_cards(hands: np.ndarray, places: np.ndarray, columns: np.ndarray) -> None:
    for row in range(len(hands)):
        held = found = 0
        for column in range(hands.shape[1]):
            held += hands[row, column]
            found += held <= places[row]
        hands[row, found], columns[row] = False, found


@kernel
def _find_quantiles(mixes: np.ndarray, quantiles: np.ndarray, places: np.ndarray) -> None:
    for row in range(len(mixes)):
        total = partial_sum = 0.0
        for place in range(mixes.shape[1]):
            total += mixes[row, place]
        found = 0
        for place in range(mixes.shape[1] - 1):
            partial_sum += mixes[row, place]
            found += partial_sum <= quantiles[row] * total
        places[row] = found
