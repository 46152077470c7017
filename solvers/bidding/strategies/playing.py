"""Play two bidding strategies against each other: every possible game, or a seeded sample.

The exact computation carries a probability for each position from round to round, and merges the
lines of play that reach the same position. Its *work* is counted in pairs of bids played, so the
choice between the two methods does not depend on the machine.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.batches.columns import Columns
from gamesweep.solvers.bidding.batches.playouts import (
    Playouts,
    draw_bids,
    group_equal_rows,
    on_hands,
)
from gamesweep.solvers.bidding.batches.positions import Answers, Positions
from gamesweep.solvers.bidding.game.rules import Ties
from gamesweep.solvers.bidding.strategies.base import Strategy
from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.progress import Progress

_GAMES_AT_ONCE = 1 << 17
_PAIRS_OF_BIDS_AT_ONCE = 1 << 20
_MOST_UNMERGED = 1 << 22


class Distribution(NamedTuple):
    """Bidding games that have reached the same round, and the probability of each."""

    games: Playouts
    probability: np.ndarray


class Turn(NamedTuple):
    """Games with a prize turned up, the chance of each, and both players' bid probabilities."""

    games: Playouts
    probability: np.ndarray
    mixes: np.ndarray
    rival_mixes: np.ndarray


def exact_margins(
    first: Strategy, second: Strategy, most_work: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Return the final point margins of two strategies' games, and the probability of each.

    Raises `TooLargeError` if playing every possible game would take more than `most_work`.
    """
    game = first.game
    if first.ignores_order and second.ignores_order and game.rules.ties is Ties.DISCARD:
        # Every order of the prizes gives the same distribution, so one order is enough.
        game = replace(game, rules=replace(game.rules, face_up=True))
    end = play_every_game(Columns(game), first, second, most_work, progress)
    return end.games.positions.lead, end.probability


def play_every_game(
    columns: Columns,
    first: Strategy,
    second: Strategy,
    most_work: float,
    progress: Progress,
    visit: Callable[[Turn], None] | None = None,
) -> Distribution:
    """Play every possible game between two strategies, and return the end positions' chances.

    Raises `TooLargeError` if the work, counted in pairs of bids, exceeds `most_work`. If `visit` is
    given, it is called with the games of every round before the bids are played, and games whose
    winner is already certain are dropped.
    """
    first.progress = second.progress = progress
    cards = columns.game.cards
    start = Playouts.start(columns, 1, first.needs_history or second.needs_history)
    now, work, pairs_per_turn = Distribution(start, np.ones(1)), 0.0, 1.0
    for left in range(cards, 0, -1):
        if visit:
            undecided = np.flatnonzero(now.games.can_still_change())
            now = Distribution(now.games.take(undecided), now.probability[undecided])
            if not len(undecided):
                break
        turns = len(now.games) * (1 if columns.game.rules.face_up else left)
        asking = turns * (first.work + second.work) * (left > 1)
        # About half of the rounds left are at least as large as this one.
        _check_work(work + (asking + turns * pairs_per_turn) * max(left // 2, 1), most_work)
        progress.begin(f"Playing every game, round {cards - left + 1} of {cards}", 2 * turns)
        parts, pairs = [], 0
        for turn in _turns(now, first, second):
            if visit:
                visit(turn)
            outcomes = _play_all_bids(turn)
            pairs += len(outcomes.games)
            _check_work(work + asking + pairs, most_work)
            parts.append(_merge([outcomes]))
            if sum(len(part.games) for part in parts[1:]) > max(
                _MOST_UNMERGED, len(parts[0].games)
            ):
                parts = [_merge(parts)]
        now, work, pairs_per_turn = _merge(parts), work + asking + pairs, pairs / turns
    return now


def _check_work(work: float, most_work: float) -> None:
    if work > most_work:
        raise TooLargeError(
            "these strategies reach too many positions for an exact answer: use fewer cards, "
            "or leave out exact=True for a sampled one"
        )


def _turns(now: Distribution, first: Strategy, second: Strategy) -> Iterator[Turn]:
    step = _PAIRS_OF_BIDS_AT_ONCE // now.games.cards_left**2
    for rows, turned_up, chance in now.games.every_upcard():
        probability = now.probability[rows] * chance
        for chunk in np.array_split(np.arange(len(rows)), math.ceil(len(rows) / step)):
            games = turned_up.take(chunk)
            mirrored = games.mirrored()
            mixes = first.probabilities(games.positions, games.history)
            rival_mixes = second.probabilities(mirrored.positions, mirrored.history)
            yield Turn(games, probability[chunk], mixes, rival_mixes)


def _play_all_bids(turn: Turn) -> Distribution:
    rows, bids = turn.mixes.nonzero()
    pairs, rival_bids = turn.rival_mixes[rows].nonzero()
    rows, bids = rows[pairs], bids[pairs]
    chance = turn.mixes[rows, bids] * turn.rival_mixes[rows, rival_bids]
    return Distribution(
        turn.games.take(rows).after(bids, rival_bids), turn.probability[rows] * chance
    )


def _merge(parts: list[Distribution]) -> Distribution:
    """Merge games that have reached the same position, adding up their probabilities.

    Games that record their history are left apart, unless at most one card is left.
    """
    games = Playouts.concatenate([part.games for part in parts])
    probability = np.concatenate([part.probability for part in parts])
    mine, theirs, prizes, _, lead, pot = games.positions
    if games.history is not None and games.cards_left > 1:
        return Distribution(games, probability)
    firsts, groups = group_equal_rows([mine, theirs, prizes, lead, pot])
    return Distribution(games.take(firsts), np.bincount(groups, probability))


def sampled_margins(
    first: Strategy, second: Strategy, count: int, seed: int, progress: Progress
) -> Iterator[np.ndarray]:
    """Yield the final margins of `count` seeded games, in batches."""
    first.progress = second.progress = progress
    progress.begin(f"Playing {count:,} games", 2 * count * first.game.cards)
    rng = np.random.default_rng(seed)
    for games in _new_games(first.columns, count, first.needs_history or second.needs_history):
        for _ in range(first.game.cards):
            games = games.draw_upcard(rng)
            mirrored = games.mirrored()
            bids = draw_bids(first(games.positions, games.history), rng)
            games = games.after(bids, draw_bids(second(mirrored.positions, mirrored.history), rng))
        yield games.positions.lead


def sampled_costs(
    strategy: Strategy,
    lookup: Callable[[Positions], Answers],
    count: int,
    seed: int,
    progress: Progress,
) -> Iterator[np.ndarray]:
    """Yield how much expected payoff the strategy's mixes lose in each game against the optimum."""
    strategy.progress = progress
    progress.begin(f"Playing {count:,} games", count * (strategy.game.cards - 1))
    rng = np.random.default_rng(seed)
    for games in _new_games(strategy.columns, count, strategy.needs_history):
        total = np.zeros(len(games))
        for _ in range(strategy.game.cards - 1):
            games = games.draw_upcard(rng)
            now = games.positions
            answers, mixes = lookup(now), strategy(now, games.history)
            total += answers.value - (mixes * on_hands(answers.bid_values, now.mine)).sum(axis=1)
            rival_mixes = on_hands(answers.rival_strategy, now.theirs)
            games = games.after(draw_bids(mixes, rng), draw_bids(rival_mixes, rng))
        yield total


def _new_games(columns: Columns, count: int, with_history: bool) -> Iterator[Playouts]:
    for start in range(0, count, _GAMES_AT_ONCE):
        yield Playouts.start(columns, min(_GAMES_AT_ONCE, count - start), with_history)
