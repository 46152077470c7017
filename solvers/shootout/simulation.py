"""Simulate shootouts shot by shot from given aims, without any of the solvers' formulas."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import accumulate
from math import inf, sqrt

from gamesweep.solvers.display import html_table
from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import Aims, Position, Shootout, Turn
from gamesweep.solvers.shootout.loops import Loop
from gamesweep.solvers.shootout.positions import loop_through
from gamesweep.solvers.shootout.rules import AIR, Firing, Seats

MOST_TURNS = 200_000_000
"""The most turns that a simulation may be expected to take, which is a few minutes of work."""

_CACHED_TURNS = 200_000

_Shot = tuple[int, list[int], list[float]]
"""A seat, its targets, and their cumulative chances."""


@dataclass(frozen=True)
class Simulation:
    """The results of a simulation: means over the fights, for each seat."""

    fights: int
    seed: int
    payoffs: tuple[float, ...]
    errors: tuple[float, ...]
    """The standard error of each payoff."""
    wins: tuple[float, ...]
    survivals: tuple[float, ...]
    turns: float | None
    """The mean number of turns, or None if some fight reached an endless standoff."""

    def _repr_html_(self) -> str:
        seats = zip(self.payoffs, self.errors, self.wins, self.survivals, strict=True)
        return html_table(
            f"{self.fights:,} fights, shot by shot, with seed {self.seed}",
            ["seat", "payoff", "standard error", "win", "survival"],
            ([seat, *(f"{mean:.6f}" for mean in means)] for seat, means in enumerate(seats, 1)),
        )


def simulate(
    fight: Shootout, aims_at: Callable[[Turn], Aims], fights: int, seed: int
) -> Simulation:
    """Play a fight, whose numbers must be floats, many times and average the results."""
    rules, table = fight.rules, _Table(fight, aims_at, random.Random(seed))
    endings: Counter[tuple[Seats, float]] = Counter()
    turns: int | None = 0
    for _ in range(fights):
        alive, taken = table.play()
        endings[alive, fight.discount ** (inf if taken is None else taken)] += 1
        turns = None if turns is None or taken is None else turns + taken

    def means(outcome: Callable[[Seats, float], Sequence[float]]) -> tuple[float, ...]:
        """Average a per-seat result over the fights, given it for each ending and discount."""
        weighted = ([times * x for x in outcome(*ending)] for ending, times in endings.items())
        return tuple(sum(column) / fights for column in zip(*weighted, strict=True))

    def paid(alive: Seats, discount: float) -> list[float]:
        return [discount * float(payoff) for payoff in game.payoffs(rules, alive)]

    payoffs, squares = means(paid), means(lambda *ending: [x**2 for x in paid(*ending)])
    return Simulation(
        fights,
        seed,
        payoffs,
        tuple(sqrt(max(0, s - p * p) / fights) for p, s in zip(payoffs, squares, strict=True)),
        wins=means(lambda alive, _: game.wins(rules, alive)),
        survivals=means(lambda alive, _: [seat in alive for seat in rules.seats]),
        turns=None if turns is None else turns / fights,
    )


def turns_before_standoff(fight: Shootout, aims_at: Callable[[Turn], Aims]) -> float:
    """Return the expected number of turns until the fight is over, or nobody will ever be hit.

    A simulation stops there, so this is its length. Bullets must be unlimited.
    """

    def outcomes(turn: Turn) -> game.Outcomes:
        return [outcome for outcome in fight.outcomes_of_aims(turn, aims_at(turn)) if outcome[0]]

    @cache
    def turns_from(turn: Turn) -> float:
        if not turn.shooters or _is_standoff(fight, aims_at, turn):
            return 0
        loop = Loop(loop_through(fight.rules, turn), outcomes, turns_from, reward=1)
        return loop.value(outcomes(turn), endless=0)

    return sum(chance * turns_from(turn) for chance, turn in fight.outcomes(fight.start, ()))


def _is_standoff(fight: Shootout, aims_at: Callable[[Turn], Aims], turn: Turn) -> bool:
    """Return whether the fight goes on for ever from this turn without another hit."""
    loop = loop_through(fight.rules, turn)
    shots = ((seat, aim) for each in loop for seat, aim in aims_at(each).items())
    return bool(loop) and not any(fight.harm(seat, t) for seat, aim in shots for t in aim)


class _Table:
    """Plays one fight after another, and caches the rules and aims of the turns that it meets."""

    def __init__(
        self, fight: Shootout, aims_at: Callable[[Turn], Aims], dice: random.Random
    ) -> None:
        self._fight, self._aims_at, self._dice = fight, aims_at, dice
        self._starts = game.starts(fight.rules)
        cached = lru_cache(_CACHED_TURNS)
        self._after, self._turns = cached(partial(game.after, fight.rules)), cached(self._turns_in)

    def play(self) -> tuple[Seats, int | None]:
        """Play one shootout, and return its survivors and its turns, or None if it never ends."""
        dice, firing, taken = self._dice, self._fight.rules.firing, 0
        position = dice.choice(self._starts) if firing is Firing.LOT else self._starts[0]
        while position.movers:
            if not (turns := self._turns(position)):
                return position.alive, None
            shooters, shots = turns[0] if firing is Firing.FIXED else dice.choice(turns)
            hits: Seats = ()
            for seat, targets, weights in shots:
                (target,) = dice.choices(targets, cum_weights=weights)
                if target != AIR and dice.random() < self._fight.harm(seat, target):
                    hits += (target,)
            position, taken = self._after(position, shooters, hits), taken + 1
        return position.alive, taken

    def _turns_in(self, position: Position) -> list[tuple[Seats, list[_Shot]]]:
        """Return who fires, and their aims, for each turn that a position may have.

        The list is empty if nobody will ever be hit again.
        """
        turns = game.turns(self._fight.rules, position)
        if _is_standoff(self._fight, self._aims_at, turns[0]):
            return []
        return [(turn.shooters, list(map(_shot, self._aims_at(turn).items()))) for turn in turns]


def _shot(seat_and_aim: tuple[int, Mapping[int, float]]) -> _Shot:
    seat, aim = seat_and_aim
    return seat, list(aim), list(accumulate(aim.values()))
