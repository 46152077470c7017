"""Training data: positions from seeded, nearly optimal bidding games, with the optimal play."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from gamesweep.solvers.bidding.batches.columns import Columns
from gamesweep.solvers.bidding.batches.playouts import (
    Playouts,
    draw_bids,
    group_equal_rows,
    on_hands,
)
from gamesweep.solvers.bidding.batches.positions import Answers, Positions
from gamesweep.solvers.bidding.game.rules import Objective
from gamesweep.solvers.errors import InputError

Arrays = TypeVar("Arrays", Positions, Answers)

_GAMES_AT_ONCE = 50_000
_FEWEST_GAMES_TO_FILTER = 5_000
_LEAST_YIELD = 0.001
"""Sampling stops early once the filters keep less than this share of a batch's positions."""


class Sample(NamedTuple):
    """Sampled positions, in the order of play."""

    numbers: np.ndarray
    """Each position's number among all that were played, including those filtered out."""
    positions: Positions
    answers: Answers

    def take(self, rows: np.ndarray | slice) -> "Sample":
        return Sample(self.numbers[rows], _take(self.positions, rows), _take(self.answers, rows))


@dataclass(frozen=True)
class Sampler:
    lookup: Callable[[Positions], Answers]
    columns: Columns
    error_bound: float
    explore: float
    distinct: bool
    undecided: bool

    @property
    def rounds(self) -> int:
        """The positions sampled from one game: one for each round but the last, which is forced."""
        return max(self.columns.game.cards - 1, 1)

    def sample(self, count: int, seed: int) -> tuple[Positions, Answers]:
        """Return `count` sampled positions with their values and optimal bids, all in memory."""
        if not self.distinct and not self.undecided:
            return self._play(math.ceil(count / self.rounds), seed, 0).take(slice(count))[1:]
        _, positions, answers = zip(*self.batches(count, seed), strict=True)
        return _concatenate(positions), _concatenate(answers)

    def batches(self, count: int, seed: int) -> Iterator[Sample]:
        """Yield `count` positions in batches, or fewer with a warning if new ones run out."""
        fewest_games = _FEWEST_GAMES_TO_FILTER if self.distinct or self.undecided else 1
        played = found = 0
        seen: list[Positions] = []
        while found < count:
            games = max(math.ceil((count - found) / self.rounds), fewest_games)
            batch = self._play(min(games, _GAMES_AT_ONCE), seed + (played << 64), played)
            played += (size := len(batch.numbers))
            batch = batch.take(np.flatnonzero(self._passes(batch, seen))[: count - found])
            found += (kept := len(batch.numbers))
            if not found:
                raise InputError("every position of this game is decided: leave out undecided")
            seen += [batch.positions] * self.distinct
            yield batch
            if found < count and kept < _LEAST_YIELD * size:
                warnings.warn(
                    f"The sample has {found:,} positions, not {count:,}: after "
                    f"{played // self.rounds:,} games, hardly any more passed the filters. "
                    "A larger explore reaches more positions, and so does a larger game.",
                    stacklevel=4,
                )
                return

    def _passes(self, batch: Sample, seen: list[Positions]) -> np.ndarray:
        """Return a mask of the sampled positions that pass the `distinct` and `undecided` filters.

        `seen` holds the positions that earlier batches have already given.
        """
        passes = np.ones(len(batch.numbers), bool)
        if self.distinct:
            both = _concatenate([*seen, batch.positions])
            firsts = group_equal_rows(both)[0] - (len(both.mine) - len(passes))
            passes = np.bincount(firsts[firsts >= 0], minlength=len(passes)) > 0
        if self.undecided and self.columns.game.rules.objective is Objective.WIN:
            passes &= abs(batch.answers.value) < 1 - self.error_bound
        return passes

    def _play(self, count: int, seed: int, first_number: int) -> Sample:
        rng, games = np.random.default_rng(seed), Playouts.start(self.columns, count)
        positions, answers = [], []
        for _ in range(self.rounds):
            games = games.draw_upcard(rng)
            positions.append(now := games.positions)
            answers.append(answer := self.lookup(now))
            mixes = on_hands(answer.strategy, now.mine), on_hands(answer.rival_strategy, now.theirs)
            explored = ((1 - self.explore) * mix + self.explore / mix.shape[1] for mix in mixes)
            games = games.after(*(draw_bids(mix, rng) for mix in explored))
        numbers = first_number + np.arange(count * self.rounds)
        return Sample(numbers, _in_order_of_play(positions), _in_order_of_play(answers))


def _in_order_of_play(rounds: list[Arrays]) -> Arrays:
    fields = (np.stack(each, axis=1) for each in zip(*rounds, strict=True))
    return type(rounds[0])(*(each.reshape(-1, *each.shape[2:]) for each in fields))


def _take(arrays: Arrays, rows: np.ndarray | slice) -> Arrays:
    return type(arrays)(*(array[rows] for array in arrays))


def _concatenate(parts: Sequence[Arrays]) -> Arrays:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))
