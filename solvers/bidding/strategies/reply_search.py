"""Compute the best reply to a bidding strategy that depends only on the position.

A forward pass finds the positions that the strategy can reach, whatever the rival does. A backward
pass computes their values. The positions of one prize set form a *block*, an array indexed by

    [my hand, the rival's hand, score]

It has only the hands that the strategy can leave me. A *score* is a lead and a pot, stored as
`pot + lead * 1j`. For `win`, the scores that decide the game share two last columns: lost and won.
"""

import functools
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import Objective, Ties, without
from gamesweep.solvers.bidding.strategies.base import Strategy
from gamesweep.solvers.bidding.strategies.reply_table import ReplyBlock, TableReply
from gamesweep.solvers.bidding.strategies.user import DrawnBidsError
from gamesweep.solvers.jit import helper, kernel
from gamesweep.solvers.progress import Progress

_POSITIONS_TO_TIME, _SECONDS_TO_TIME = 100_000, 5.0
"""The positions or seconds that a round must exceed before it is used to time a policy.

In a smaller round, the policy's start-up time dominates.
"""


class _Block(NamedTuple):
    hands: list[Prizes]
    scores: np.ndarray
    reached: np.ndarray


class _Bids(NamedTuple):
    """The card of each bid and the hand that it leaves, indexed by hand and by rank in the hand."""

    cards: np.ndarray
    next_hands: np.ndarray


class _Step(NamedTuple):
    """How the bids for one prize lead from one round's reachable positions to the next round's."""

    cells: np.ndarray
    """For each reachable position, the indices of both hands and of its (lead, pot) pair."""
    mixes: np.ndarray
    mine: _Bids
    theirs: _Bids
    next_scores: np.ndarray
    """The index of the next lead and pot, by my bid (lower, equal, higher) and the current ones."""


Layer = dict[Prizes, _Block]


def search_positions(
    strategy: Strategy, keep_reply: bool, force: bool, progress: Progress
) -> tuple[float, Strategy]:
    """Return the strategy's expected payoff against its best reply, and that reply.

    Unless `keep_reply` is true, the reply is left empty. Before each round the rest of the work is
    estimated again, and `TooLargeError` is raised if it is over the limits.
    """
    strategy.progress, game, start = progress, strategy.game, strategy.game.start
    search, reached = _Search(strategy, keep_reply), np.array([[[True, False, False]]])
    layers = [
        {start.prizes: _Block([start.mine], np.array([start.pot + start.lead * 1j]), reached)}
    ]
    for played in range(game.cards):
        blocks = layers[-1].values()
        hands = sum(len(block.hands) for block in blocks) / len(blocks)
        reach = limits.Reach(played, hands, search.seconds_per_position)
        limits.require_reply(game, reach, keep_reply, force)
        stage = f"Best reply, step {played + 1} of {2 * game.cards}"
        progress.begin(stage, search.count_turns(layers[-1]))
        layers.append(search.forward(layers[-1]))
    values: dict[Prizes, np.ndarray] = {(): search.end_values(layers[-1][()])}
    for step in range(game.cards + 1, 2 * game.cards + 1):
        below, layer = layers.pop(), layers[-1]
        progress.begin(f"Best reply, step {step} of {2 * game.cards}", search.count_turns(layer))
        values = {prizes: search.backward(prizes, layer[prizes], below, values) for prizes in layer}
    return float(values[start.prizes][0, 0, 0]), TableReply(game.mirrored(), search.replies)


class _Search:
    def __init__(self, strategy: Strategy, keep_reply: bool) -> None:
        self.strategy, self.game, self.keep_reply = strategy, strategy.game, keep_reply
        self.replies: dict[Prizes, ReplyBlock] = {}
        self.cached_mixes: dict[tuple[Prizes, int], np.ndarray] = {}
        self.cached_bytes = 0
        self.seconds_per_position = 0.0  # Until a round has been long enough to time.

    def count_turns(self, layer: Layer) -> int:
        """Count a round's reachable positions, once for each prize that can be turned up."""
        return sum(
            int(np.count_nonzero(block.reached[..., :-2])) * len({*self.game.rules.upcards(prizes)})
            for prizes, block in layer.items()
        )

    def forward(self, layer: Layer) -> Layer:
        """Return the positions that can be reached one round later."""
        sources, below, seconds, asked = defaultdict(list), {}, 0.0, 0
        for prizes in layer:
            for prize in set(self.game.rules.upcards(prizes)):
                sources[without(prizes, prize)].append((prizes, prize))
        for rest, upcards in sources.items():
            began = time.perf_counter()
            mixes = {each: self._mixes(layer[each[0]], *each) for each in upcards}
            seconds += time.perf_counter() - began
            asked += sum(map(len, mixes.values()))
            block = below[rest] = self._next_block(rest, layer, mixes)
            for (prizes, prize), each in mixes.items():
                _mark_reached(self._step(layer[prizes], prize, each, block), block.reached)
                if self.cached_bytes + each.nbytes <= limits.MOST_MIX_BYTES:
                    self.cached_mixes[prizes, prize] = each
                    self.cached_bytes += each.nbytes
        if asked > _POSITIONS_TO_TIME or (seconds > _SECONDS_TO_TIME and asked > self.game.cards):
            self.seconds_per_position = seconds / asked
        return below

    def end_values(self, block: _Block) -> np.ndarray:
        payoffs = [self.game.rules.payoff(int(lead)) for lead in block.scores.imag]
        return np.full(block.reached.shape, [*payoffs, -1, 1], float)

    def backward(
        self, prizes: Prizes, block: _Block, below: Layer, values: dict[Prizes, np.ndarray]
    ) -> np.ndarray:
        """Return the strategy's payoff against its best reply, in positions with `prizes` left.

        `below` holds the reachable positions of the next round, and `values` their payoffs.
        """
        upcards, places = self.game.rules.upcards(prizes), {}
        totals = np.where(block.reached, 0, np.nan)
        for prize in set(upcards):
            rest, mixes = without(prizes, prize), self.cached_mixes.pop((prizes, prize), None)
            if mixes is None:
                mixes = self._mixes(block, prizes, prize)
            else:
                self.strategy.progress.advance(len(mixes))
            step = self._step(block, prize, mixes, below[rest])
            places[prize] = np.full(totals.shape, -1, np.int8)
            if not _add_best_replies(
                step, values[rest], upcards.count(prize), totals, places[prize]
            ):
                raise DrawnBidsError
        if self.keep_reply and block.hands:
            columns, theirs = self.strategy.columns, _all_hands(self.game.start.theirs, len(prizes))
            mine, rivals = (columns.bits(columns.hands(each)) for each in (block.hands, theirs))
            self.replies[prizes] = ReplyBlock(mine, rivals, block.scores, places)
        totals /= len(upcards)
        totals[..., -2:] = -1, 1
        return totals

    def _mixes(self, block: _Block, prizes: Prizes, prize: int) -> np.ndarray:
        columns, (mine, theirs, score) = self.strategy.columns, _cells(block)
        if not len(score):
            return np.empty((0, len(prizes)))
        positions = Positions(
            columns.hands(block.hands).take(mine, axis=0),
            columns.hands(_all_hands(self.game.start.theirs, len(prizes))).take(theirs, axis=0),
            np.broadcast_to(columns.prizes(prizes), (len(score), len(columns.deck))),
            np.broadcast_to(prize, len(score)),
            block.scores.imag.astype(int)[score],
            block.scores.real.astype(int)[score],
        )
        return self.strategy.probabilities(positions)

    def _next_block(
        self, rest: Prizes, layer: Layer, mixes: dict[tuple[Prizes, int], np.ndarray]
    ) -> _Block:
        hands: set[Prizes] = set()
        found = []
        for (prizes, prize), each in mixes.items():
            block = layer[prizes]
            counts = block.reached[..., :-2].sum(axis=(1, 2))
            for hand, stop, count in zip(block.hands, counts.cumsum(), counts, strict=True):
                bids = itertools.compress(hand, np.ones(count) @ each[stop - count : stop])
                hands.update(without(hand, bid) for bid in bids)
            found.append(self._next_scores(block.scores, prize).ravel())
        scores = np.unique(np.concatenate(found))
        if self.game.rules.objective is Objective.WIN:
            scores = scores[np.abs(scores.imag) <= np.abs(scores.real) + sum(map(abs, rest))]
        shape = len(hands), math.comb(self.game.cards, len(rest)), len(scores) + 2
        return _Block(sorted(hands), scores, np.zeros(shape, bool))

    def _step(self, block: _Block, prize: int, mixes: np.ndarray, below: _Block) -> _Step:
        after = self._next_scores(block.scores, prize)
        decided = len(below.scores) + (after.imag > 0)
        scores = np.where(np.isin(after, below.scores), below.scores.searchsorted(after), decided)
        cards = mixes.shape[1]
        theirs = _all_bids(self.game.start.theirs, cards)
        return _Step(_cells(block), mixes, _bids(block.hands, below.hands, cards), theirs, scores)

    def _next_scores(self, scores: np.ndarray, prize: int) -> np.ndarray:
        stakes, leads = prize + scores.real, scores.imag * 1j
        carried = stakes * (self.game.rules.ties is Ties.CARRY)
        swings = self.game.rules.swing(stakes) * 1j
        return np.stack([leads - swings, leads + carried, leads + swings])


def _cells(block: _Block) -> np.ndarray:
    return np.ascontiguousarray(block.reached[..., :-2].nonzero())


@functools.lru_cache(4)
def _all_hands(cards: Prizes, left: int) -> list[Prizes]:
    return list(itertools.combinations(cards, left))


@functools.lru_cache(4)
def _all_bids(cards: Prizes, left: int) -> _Bids:
    return _bids(_all_hands(cards, left), _all_hands(cards, left - 1), left)


def _bids(hands: Sequence[Prizes], next_hands: Sequence[Prizes], cards: int) -> _Bids:
    """List each hand's bids, and the index in `next_hands` of the hand each leaves (or -1)."""
    places = {hand: place for place, hand in enumerate(next_hands)}
    after = [places.get(without(hand, bid), -1) for hand in hands for bid in hand]
    return _Bids(*(np.array(each, int).reshape(-1, cards) for each in (hands, after)))


@helper
def _next_cell(step: _Step, position: int, bid: int, reply: int) -> tuple[int, int, int]:
    mine, theirs, score = step.cells[0, position], step.cells[1, position], step.cells[2, position]
    card, rival_card = step.mine.cards[mine, bid], step.theirs.cards[theirs, reply]
    return (
        step.mine.next_hands[mine, bid],
        step.theirs.next_hands[theirs, reply],
        step.next_scores[(card > rival_card) + (card >= rival_card), score],
    )


@kernel
def _mark_reached(step: _Step, reached: np.ndarray) -> None:
    for position, bid in np.ndindex(step.mixes.shape):
        if step.mixes[position, bid]:
            for reply in range(step.mixes.shape[1]):
                reached[_next_cell(step, position, bid, reply)] = True


@kernel
def _add_best_replies(
    step: _Step, values: np.ndarray, copies: int, totals: np.ndarray, replies: np.ndarray
) -> bool:
    """Find the rival's best bid in each position with one prize turned up, into `replies`.

    My payoff against that bid, times the `copies` of the prize, is added to `totals`.

    Returns False if a bid leads to a position that the forward pass did not reach.
    """
    earned = np.empty(step.mixes.shape[1])
    for position in range(len(step.mixes)):
        earned[:] = 0
        for bid in range(len(earned)):
            weight = step.mixes[position, bid]
            if weight:
                if step.mine.next_hands[step.cells[0, position], bid] < 0:
                    return False
                for reply in range(len(earned)):
                    earned[reply] += weight * values[_next_cell(step, position, bid, reply)]
        best = earned.argmin()  # This is the first NaN, if there is one.
        if np.isnan(earned[best]):
            return False
        cell = step.cells[0, position], step.cells[1, position], step.cells[2, position]
        totals[cell] += copies * earned[best]
        replies[cell] = best
    return True
