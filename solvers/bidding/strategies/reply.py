"""A best reply as a policy, and the positions in which it gains the most."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game, read_position, read_upcard
from gamesweep.solvers.bidding.game.inputs import parse_cards
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.optimal.api import optimal_policy
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole, quoted
from gamesweep.solvers.progress import Progress

if TYPE_CHECKING:
    import numpy as np

    from gamesweep.solvers.bidding.strategies.base import Strategy


@dataclass(frozen=True)
class Weakness:
    """A position in which a policy loses expected payoff against its best reply.

    Attributes
    ----------
    position : Position
        The position, as the policy sees it.
    prize : int
        The prize that is turned up.
    probability : float
        How often this position and prize arise when the policy meets its best reply.
    loss : float
        How far this round lowers the policy's value, if both play optimally afterwards.
    mix : dict
        The policy's probability for each bid.
    reply : int
        The card that the best reply bids.
    optimal_mix : dict
        One optimal mix for this position.
    history : tuple
        For an OpenSpiel policy, each earlier round as (prize, policy's card, reply's card).
    """

    position: Position
    prize: int
    probability: float
    loss: float
    mix: dict[int, float]
    reply: int
    optimal_mix: dict[int, float]
    history: tuple[tuple[int, int, int], ...] = ()

    @property
    def weighted_loss(self) -> float:
        """The loss times the probability: this position's part of the exploitability."""
        return self.loss * self.probability


class BestReply:
    """The policy that gains the most against one given policy. Get it from `best_reply`.

    It sees the game from its own seat: `mine` is its hand and `lead` is its lead. It bids at
    random in positions that the given policy never leads to, and once a game to win is decided.

    Attributes
    ----------
    exploitability : float
        How much more than the value of the game the reply earns.
    value : float
        The reply's expected payoff against the given policy.
    rules : Rules
        The rules of the game.
    start : Position
        The position before the first round, from the reply's seat.
    """

    def __init__(
        self, answered: Strategy, reply: Strategy, value: float, exploitability: float
    ) -> None:
        self.rules, self.start = reply.game.rules, reply.game.start
        self.value, self.exploitability = value, exploitability
        self._answered, self._reply = answered, reply

    def __repr__(self) -> str:
        return (
            f"<BestReply: it earns {self.value:z.6f}, "
            f"and the exploitability is {self.exploitability:z.6f}>"
        )

    def __call__(
        self, position: Position, prize: int, history: Sequence[Sequence[int]] = ()
    ) -> dict[int, float]:
        """Return the probability of each card in the reply's hand.

        `position` is seen from the reply's seat, and its `prizes` include `prize`, which is turned
        up. Only a reply to an OpenSpiel policy needs `history`: the earlier rounds, each as (prize,
        my card, rival's card).
        """
        if not isinstance(position, Position):
            raise InputError(f"give a Position(mine, theirs, prizes, lead), not {quoted(position)}")
        position = read_position(self.rules, **vars(position))
        prize = read_upcard(Game(self.rules, position), prize)
        self._reply.columns.check_belongs(position)
        rounds = [named("history", parse_cards, each) for each in history]
        played = len(self.start.mine) - len(position.mine)
        if not self._reply.needs_history:
            rounds = []
        elif [*map(len, rounds)] != [3] * played:
            raise InputError(
                "a reply to an OpenSpiel policy depends on the earlier rounds: give history as "
                f"{played} of (prize, my card, rival's card)"
            )
        return self._reply.mix_in(position, prize, rounds)

    def lookup(self, positions: Positions) -> np.ndarray:
        """Return the probabilities of the reply's bids in many positions, seen from its seat.

        The result has a row for each position and a column for each card of the game.
        """
        import numpy as np

        from gamesweep.solvers.bidding.batches.playouts import on_all_cards

        if self._reply.needs_history:
            raise InputError(
                "a reply to an OpenSpiel policy depends on the earlier rounds, which a batch "
                "does not hold: call reply(position, prize, history)"
            )
        positions = self._reply.columns.read(positions)
        mixes, cards_left = np.empty(positions.mine.shape), positions.mine.sum(axis=1)
        for cards in np.unique(cards_left):
            one_round = Positions(*(array[cards_left == cards] for array in positions))
            mixes[cards_left == cards] = on_all_cards(self._reply(one_round), one_round.mine)
        return mixes

    def worst_positions(
        self,
        count: int = 10,
        optimal: OptimalPolicy | None = None,
        *,
        force: bool = False,
        progress: bool = True,
    ) -> list[Weakness]:
        """List the `count` positions in which the given policy has the largest `weighted_loss`.

        The largest comes first. Each loss is weighted by how often its position arises, and over
        all positions they add up to the exploitability. Only positive losses are listed. A loss is
        negative where the reply gives up a little to gain more later.

        `optimal` is the solved game, such as `results.policy()`. Without it, the game is solved
        here. `force` and `progress` are as for `exploitability`.
        """
        from gamesweep.solvers.bidding.strategies.weaknesses import largest_losses

        count, game = named("count", parse_whole, count, 1), self._answered.game
        if optimal is None:
            optimal = optimal_policy(exact=False, force=force, **game.keywords())
        elif (
            not isinstance(optimal, OptimalPolicy)
            or optimal.rules != game.rules
            or optimal.start not in (game.start, self.start)
        ):
            raise InputError("optimal: give the optimal policy of the same game as to best_reply")
        with Progress(named("progress", parse_switch, progress)) as shown:
            found = largest_losses(self._answered, self._reply, optimal, count, shown)
        return [Weakness(**fields) for fields in found]


def strategy_of(reply: BestReply) -> Strategy:
    """Return the `Strategy` inside a `BestReply`, which a match can ask for bids."""
    return reply._reply
