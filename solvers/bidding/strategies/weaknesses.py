"""Finding the positions in which a strategy loses the most against its best reply."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy, payoff_matrices_of
from gamesweep.solvers.bidding.strategies.base import Strategy
from gamesweep.solvers.bidding.strategies.playing import Turn, play_every_game
from gamesweep.solvers.matrix.certified import solve_many
from gamesweep.solvers.matrix.precision import MAX_GAP
from gamesweep.solvers.progress import Progress


def largest_losses(
    strategy: Strategy, reply: Strategy, optimal: OptimalPolicy, count: int, progress: Progress
) -> list[dict[str, Any]]:
    """Return the `count` positions where a strategy loses most to `reply`, as `Weakness` fields.

    Positions are ranked by the payoff lost in them times their probability.
    """
    largest: list[dict[str, Any]] = []

    def visit(turn: Turn) -> None:
        if turn.games.cards_left > 1:
            largest.extend(_losses(turn, optimal, count))
            largest.sort(key=lambda fields: -round(fields["loss"] * fields["probability"], 12))
            del largest[count:]

    play_every_game(strategy.columns, strategy, reply, math.inf, progress, visit)
    return largest


def _losses(turn: Turn, optimal: OptimalPolicy, count: int) -> Iterator[dict[str, Any]]:
    games = turn.games
    for rows, payoffs in payoff_matrices_of(optimal, games.positions):
        solved = solve_many(payoffs)
        earned = np.einsum("gr,grc,gc->g", turn.mixes[rows], payoffs, turn.rival_mixes[rows])
        losses = solved.value - earned
        worst = np.argsort(-losses * turn.probability[rows], kind="stable")
        for at in worst[losses[worst] > 2 * optimal.error_bound + MAX_GAP][:count]:
            row = rows[at]
            position = games.columns.position(games.positions, row)
            history = () if games.history is None else games.history[row].tolist()
            yield {
                "position": position,
                "prize": int(games.positions.prize[row]),
                "probability": float(turn.probability[row]),
                "loss": float(losses[at]),
                "mix": dict(zip(position.mine, turn.mixes[row].tolist(), strict=True)),
                "reply": position.theirs[turn.rival_mixes[row].argmax()],
                "optimal_mix": dict(zip(position.mine, solved.strategy[at].tolist(), strict=True)),
                "history": tuple(map(tuple, history)),
            }
