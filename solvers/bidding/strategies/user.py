"""Calling a user's policy, and validating its answers in whichever form it gives them."""

import contextlib
import inspect
import itertools
import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import spell_cards
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.strategies.base import History, Rounds, Strategy
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.jit import interpretable, kernel
from gamesweep.solvers.numbers import quoted

_SUM_TOLERANCE = 1e-5
_SUM_TOLERANCE_BY_TYPE = {"float16": 2.0**-8, "bfloat16": 2.0**-5}
"""By how much the probabilities may miss a sum of 1."""
_REPEATS_PER_ROUND, _REPEATS_PER_CALL = 400, 100
_FORMS = "return a bid, {bid: probability}, or a probability for each card"
_ONLY_HELD_CARDS = "bid only cards of the hand"


class DrawnBidsError(InputError):
    """The policy draws its bids at random, so its probabilities are not known."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "the policy bid other cards when it was asked again: return its probabilities, "
            "not a bid that is drawn from them"
        )


def takes_history(policy: Callable[..., Any]) -> bool:
    with contextlib.suppress(TypeError, ValueError, NameError):
        parameter = inspect.signature(policy).parameters.get("history")
        # A list as the default is where a bot keeps its own notes.
        return parameter is not None and (parameter.default in (parameter.empty, None, ()))
    return False


class UserStrategy(Strategy):
    """A bidding strategy that calls a user's function, on one position or on a `batch` of them."""

    def __init__(self, game: Game, policy: Callable[..., Any], batch: bool) -> None:
        super().__init__(game)
        self.needs_history = self.needs_history or takes_history(policy)
        self.after_asking: Callable[[], None] = lambda: None
        self.policy, self._batch = policy, batch
        self.work, self.rows_at_once = (3, 1 << 16) if batch else (25, 1 << 10)
        self._repeats_by_round: Counter[int] = Counter()

    def probabilities(self, positions: Positions, history: History = None) -> np.ndarray:
        """Return bid probabilities. Some are asked twice, to catch a policy that draws its bids."""
        mixes = self(positions, history)
        cards = mixes.shape[1]
        if cards > 1 and self._repeats_by_round[cards] < _REPEATS_PER_ROUND:
            sure = np.flatnonzero(mixes.max(axis=1) == 1)
            if len(sure):
                rows = sure[np.linspace(0, len(sure) - 1, _REPEATS_PER_CALL).round().astype(int)]
                self._repeats_by_round[cards] += len(rows)
                repeated = Positions(*(array[rows] for array in positions))
                again = self.answer(repeated, None if history is None else history[rows])
                if not (again * mixes[rows]).any(axis=1).all():
                    raise DrawnBidsError
        return mixes

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        if self._batch:
            return self._as_mixes(*self._ask_batch(positions, history), positions)
        read = self._read_each(self._ask_each(positions, history), positions)
        self.after_asking()
        return self._as_mixes(*read, positions)

    def ask_once(self, position: Position, prize: int, history: Rounds) -> dict[int, float]:
        """Call the policy exactly once, even with one card left, and return its possible bids."""
        answer = self.policy(
            position, prize, **({"history": history} if self.needs_history else {})
        )
        if len(position.mine) == 1 or (type(answer) is int and answer in position.mine):
            return {position.mine[0] if len(position.mine) == 1 else answer: 1.0}
        one = self.columns.batch_of(position, prize)
        (mix,) = self._as_mixes(*self._read_each([answer], one), one).tolist()
        return {bid: chance for bid, chance in zip(position.mine, mix, strict=True) if chance}

    def _as_mixes(self, weights: np.ndarray, tolerance: float, positions: Positions) -> np.ndarray:
        mixes = np.empty((len(weights), positions.mine[0].sum()))
        if (row := _normalise(weights, positions.mine, tolerance, mixes)) >= 0:
            fault = _describe_fault(weights[row], positions.mine[row], tolerance)
            given = weights[row].round(6).tolist()
            if sorted(given) == [0] * (len(given) - 1) + [1]:  # Most likely given as a bid.
                given, fault = self.columns.cards[given.index(1)].item(), _ONLY_HELD_CARDS
            raise self._error(given, positions, row, fault)
        return mixes

    def _ask_each(self, positions: Positions, history: History) -> Iterable[Any]:
        if history is None or not self.needs_history:
            return itertools.starmap(self.policy, self._one_by_one(positions))
        pairs = zip(self._one_by_one(positions), history.tolist(), strict=True)
        return (self.policy(*each, history=tuple(map(tuple, rounds))) for each, rounds in pairs)

    def _ask_batch(self, positions: Positions, history: History) -> tuple[np.ndarray, float]:
        more = {"history": np.array(history)} if self.needs_history else {}
        answer = self.policy(Positions(*(array.copy() for array in positions)), **more)
        weights, shape = _as_floats(answer), positions.mine.shape
        if weights is not None and weights.shape == shape[:1]:
            bids = weights[:, None] == self.columns.cards
            if not (held := (bids & positions.mine).any(axis=1)).all():
                row = int(held.argmin())
                raise self._error(f"{weights[row]:g}", positions, row, _ONLY_HELD_CARDS)
            weights = bids.astype(float)
        if weights is None or weights.shape != shape:
            given = quoted(answer) if weights is None else f"the shape {weights.shape}"
            raise InputError(
                f"{self.label} gave {given} for a batch of {shape[0]}: return a bid for each "
                f"position, or a row of {shape[1]} probabilities"
            )
        return weights, _sum_tolerance(answer)

    def _read_each(self, answers: Iterable[Any], positions: Positions) -> tuple[np.ndarray, float]:
        cards = self.columns.cards
        column = {card: at for at, card in enumerate(cards.tolist())}
        weights, tolerance = np.zeros(positions.mine.shape), _SUM_TOLERANCE
        for row, answer in enumerate(answers):
            if isinstance(answer, numbers.Integral):
                answer_by_bid: Any = {answer: 1}
            elif isinstance(answer, Mapping):
                answer_by_bid = answer
            else:
                answer_by_bid = _by_bid(answer, cards[positions.mine[row]].tolist(), column)
                tolerance = max(tolerance, _sum_tolerance(answer))
            if not answer_by_bid:
                raise self._error(answer, positions, row, _FORMS)
            for bid, weight in answer_by_bid.items():
                if type(weight) is not float:
                    if not isinstance(weight, numbers.Real):
                        raise self._error(answer, positions, row, _FORMS)
                    tolerance = max(tolerance, _sum_tolerance(weight))
                if isinstance(bid, str):
                    raise self._error(answer, positions, row, "give each bid as a number")
                if bid in column:
                    weights[row, column[bid]] = weight
                elif weight:
                    raise self._error(answer, positions, row, _ONLY_HELD_CARDS)
        return weights, tolerance

    def _one_by_one(self, positions: Positions) -> Iterable[tuple[Position, int]]:
        columns, rows = self.columns, len(positions.mine)
        mine, theirs = (
            map(tuple, columns.cards[hand.nonzero()[1]].reshape(rows, -1).tolist())
            for hand in positions[:2]
        )
        prizes = map(columns.prize_set, columns.bits(positions.prizes).tolist())
        each = map(Position, mine, theirs, prizes, positions.lead.tolist(), positions.pot.tolist())
        return zip(each, positions.prize.tolist(), strict=True)

    def _error(self, answer: object, positions: Positions, row: int, fault: str) -> InputError:
        hand = spell_cards(self.columns.position(positions, row).mine)
        return InputError(
            f"{self.label} gave {quoted(answer)} for the hand {hand} "
            f"and the prize {positions.prize[row]}: {fault}"
        )


def _by_bid(answer: Any, hand: list[int], cards: Mapping[int, int]) -> dict[int, Any] | None:
    """Read a list with a probability for each card of the hand, or for each card of the game."""
    if hasattr(answer, "tolist"):
        answer = (answer.filled(0) if np.ma.isMaskedArray(answer) else answer).tolist()
    if isinstance(answer, int):
        return {answer: 1}
    weights = list(answer) if isinstance(answer, Iterable) else []
    bids = hand if len(weights) == len(hand) else cards
    return dict(zip(bids, weights, strict=True)) if len(weights) == len(bids) else None


def _as_floats(answer: Any) -> np.ndarray | None:
    """Convert a policy's answer to a float array, or return None if it is not numeric.

    A tensor goes through a list, which works on any device and type.
    """
    if hasattr(answer, "detach"):
        answer = answer.tolist()
    try:
        return np.ascontiguousarray(np.ma.filled(answer, 0), float)
    except (TypeError, ValueError):
        return None


def _sum_tolerance(answer: Any) -> float:
    kind = getattr(answer, "dtype", None)
    return (
        _SUM_TOLERANCE
        if kind is None
        else _SUM_TOLERANCE_BY_TYPE.get(str(kind).rpartition(".")[2], _SUM_TOLERANCE)
    )


def _describe_fault(weights: np.ndarray, held: np.ndarray, tolerance: float) -> str:
    if np.abs(weights[~held]).sum() > tolerance or np.isnan(weights[~held]).any():
        return "bid only cards of the hand, and mask the others with 0"
    return "no probability may be negative" if weights.min() < 0 else "the mix must sum to 1"


@interpretable
@kernel
def _normalise(weights: np.ndarray, held: np.ndarray, tolerance: float, mixes: np.ndarray) -> int:
    """Copy the weights of the cards in each hand into `mixes`, scaled to sum to exactly 1.

    Returns the first row that is not a valid probability distribution over its hand, or -1.
    """
    for row in range(len(weights)):
        total = stray = least = 0.0
        count = 0
        for card in range(weights.shape[1]):
            weight = weights[row, card]
            least = min(least, weight)
            if held[row, card]:
                mixes[row, count] = weight
                total, count = total + weight, count + 1
            else:
                stray += weight
        if not (abs(total - 1) <= tolerance and stray <= tolerance and least >= 0):
            return row
        for card in range(count):
            mixes[row, card] /= total
    return -1
