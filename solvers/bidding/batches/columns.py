"""Convert bidding positions to and from rows of arrays, and validate a user's arrays."""

import functools
from collections.abc import Sequence

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import MOST_POINTS, spell_cards
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import Position, Ties
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted


class Columns:
    """Which card or prize each column stands for, in arrays of one bidding game's positions."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.cards = np.array(sorted({*game.start.mine, *game.start.theirs}))
        self.deck = np.array(sorted(game.start.prizes))

    def hands(self, hands: Sequence[Sequence[int]]) -> np.ndarray:
        rows = np.zeros((len(hands), len(self.cards)), bool)
        np.put_along_axis(rows, self.cards.searchsorted(np.array(hands, int)), True, axis=1)
        return rows

    def prizes(self, prizes: Prizes) -> np.ndarray:
        """Encode prizes as a row of booleans, with one column for each prize in the deck.

        If the deck holds several copies of a prize, the first of their columns are set first.
        """
        copy = np.arange(len(self.deck)) - self.deck.searchsorted(self.deck)
        return copy < [prizes.count(prize) for prize in self.deck.tolist()]

    def batch_of(self, position: Position, prize: int) -> Positions:
        """Encode one position, with `prize` turned up, as `Positions` arrays of a single row."""
        hands = self.hands([position.mine]), self.hands([position.theirs])
        numbers = np.array([[prize], [position.lead], [position.pot]])
        return Positions(*hands, self.prizes(position.prizes)[None], *numbers)

    def position(self, positions: Positions, row: int) -> Position:
        mine, theirs = (tuple(self.cards[hand[row]].tolist()) for hand in positions[:2])
        prizes = self.prize_set(int(self.bits(positions.prizes[row])))
        return Position(mine, theirs, prizes, int(positions.lead[row]), int(positions.pot[row]))

    def bits(self, rows: np.ndarray) -> np.ndarray:
        """Pack each row of booleans (a hand, or the prizes left) into an integer bit mask."""
        return rows @ (1 << np.arange(rows.shape[-1]))

    def prize_set(self, bits: int) -> Prizes:
        return _prize_set(self.game.start.prizes, self.game.rules.face_up, bits)

    def prizes_after(self, positions: Positions) -> np.ndarray:
        """Return each position's prizes without the one that is turned up."""
        rest = positions.prizes.copy()
        turned = rest & (self.deck == positions.prize[:, None])
        rest[np.arange(len(rest)), turned.argmax(axis=1)] = False
        return rest

    def check_belongs(self, position: Position) -> None:
        """Raise `InputError` if a position has a card or a prize that the game does not have."""
        start = self.game.start
        prizes = self.prize_set(int(self.bits(self.prizes(position.prizes))))
        hands_fit = {*position.mine} <= {*start.mine} and {*position.theirs} <= {*start.theirs}
        if not hands_fit or prizes != position.prizes:
            raise InputError(f"this position cannot arise in a game that starts from {start}")

    def read(self, given: object) -> Positions:
        """Validate a user's `Positions`, and convert its fields to boolean and integer arrays."""
        if not isinstance(given, Positions):
            raise InputError(f"give Positions(mine, theirs, prizes, prize), not {quoted(given)}")
        mine = _read_mask("mine", given.mine, None, self.cards)
        positions = Positions(
            mine,
            _read_mask("theirs", given.theirs, len(mine), self.cards),
            _read_mask("prizes", given.prizes, len(mine), self.deck),
            *(_read_points(name, getattr(given, name), len(mine)) for name in given._fields[3:]),
        )
        left = positions.prizes.sum(axis=1)
        uneven = (mine.sum(axis=1) != left) | (positions.theirs.sum(axis=1) != left)
        _refuse_rows(uneven, "mine, theirs and prizes must hold the same number of cards")
        absent = ~(positions.prizes & (self.deck == positions.prize[:, None])).any(axis=1)
        _refuse_rows(absent, "the prize is not among its prizes: give its points, not its column")
        if self.game.rules.ties is Ties.DISCARD:
            _refuse_rows(positions.pot != 0, "there is no pot when ties are discarded")
        if self.game.rules.face_up:
            self._check_order(positions, left)
        return positions

    def _check_order(self, positions: Positions, left: np.ndarray) -> None:
        order = self.game.start.prizes
        wrong = positions.prize != np.array(order)[-left]
        for count in np.unique(left).tolist():
            held = positions.prizes[left == count].nonzero()[1].reshape(-1, count)
            wrong[left == count] |= (self.deck[held] != sorted(order[-count:])).any(axis=1)
        _refuse_rows(wrong, f"the prizes must come in the game's order, {spell_cards(order)}")


@functools.lru_cache(1 << 16)
def _prize_set(deck: Prizes, face_up: bool, bits: int) -> Prizes:
    if face_up:
        return deck[len(deck) - bits.bit_count() :]
    return tuple(prize for at, prize in enumerate(deck) if bits >> at & 1)


def _read_mask(name: str, given: object, rows: int | None, labels: np.ndarray) -> np.ndarray:
    array = _array(name, given)
    if array.ndim != 2 or array.shape[1] != len(labels) or rows not in (None, len(array)):
        raise InputError(
            f"{name} has the shape {array.shape}: give a row for each position, "
            f"and a column for each of {spell_cards(labels.tolist())}"
        )
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise InputError(f"{name}: give 1 or True for what is left, and 0 or False for the rest")
    return array.astype(bool, copy=False)


def _read_points(name: str, given: object, rows: int) -> np.ndarray:
    array = _array(name, given)
    if array.shape not in ((), (rows,)):
        raise InputError(f"{name} has the shape {array.shape}: give one number for each position")
    numbers = np.broadcast_to(array, rows).astype(float)
    whole = (np.abs(numbers) <= MOST_POINTS) & (numbers == np.rint(numbers))
    _refuse_rows(~whole, f"the {name} must be a whole number, up to {MOST_POINTS:,} either way")
    return numbers.astype(np.int64)


def _array(name: str, given: object) -> np.ndarray:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length: give each the same") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: give an array of numbers, not {quoted(given)}")
    return array


def _refuse_rows(faulty: np.ndarray, cause: str) -> None:
    if faulty.any():
        raise InputError(f"row {faulty.argmax()} of the positions: {cause}")
