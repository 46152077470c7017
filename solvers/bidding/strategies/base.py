"""The one interface through which matches and best replies ask any policy for its bids."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from gamesweep.solvers.bidding.batches.columns import Columns
from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.progress import Progress

History = np.ndarray | None
"""The prize, my card and the rival's card of each earlier round, by position and round."""
Rounds = tuple[tuple[int, int, int], ...]
"""The history of one game."""


class Strategy(ABC):
    """A bidding strategy: it maps positions of one round to a probability for each card in hand."""

    label = "the policy"
    """What an error message calls the strategy."""
    work = 1
    """The cost of answering one position, where playing one pair of bids in a match costs 1."""
    rows_at_once = 1 << 16
    needs_history = False
    """Whether two games that reach the same position by different paths may get different bids."""
    ignores_order = False
    """Whether the bid on each prize is independent of the prizes' order and of the rival's bids."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.columns = Columns(game)
        self.progress = Progress(enabled=False)

    def __call__(self, positions: Positions, history: History = None) -> np.ndarray:
        """Return each position's bid probabilities. With one card left, the policy is not asked."""
        mixes = np.ones((len(positions.mine), positions.mine[0].sum()))
        for start in range(0, len(mixes), self.rows_at_once):
            rows = slice(start, start + self.rows_at_once)
            if mixes.shape[1] > 1:
                chunk = Positions(*(array[rows] for array in positions))
                mixes[rows] = self.answer(chunk, None if history is None else history[rows])
            self.progress.advance(len(mixes[rows]))
        return mixes

    def probabilities(self, positions: Positions, history: History = None) -> np.ndarray:
        """Return bid probabilities for an exact computation, which cannot use sampled bids."""
        return self(positions, history)

    def mix_in(
        self, position: Position, prize: int, history: Sequence[Sequence[int]] = ()
    ) -> dict[int, float]:
        """Return `{bid: probability}` for a single position."""
        rounds = np.array(history, int).reshape(1, len(history), 3)
        (mix,) = self(self.columns.batch_of(position, prize), rounds).tolist()
        return dict(zip(position.mine, mix, strict=True))

    @abstractmethod
    def answer(self, positions: Positions, history: History) -> np.ndarray:
        """Return bid probabilities for at most `rows_at_once` positions with two or more cards."""


def always_bid(places: np.ndarray, cards: int) -> np.ndarray:
    """Return rows of probabilities that each bid the card at one index in the hand for certain.

    The index -1 gives every card the same probability.
    """
    return np.vstack([np.eye(cards), np.full(cards, 1 / cards)]).take(places, axis=0)
