"""Solve a truel in exact fractions, by trying every choice of targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from gamesweep.solvers.display import html_table
from gamesweep.solvers.numbers import readable
from gamesweep.solvers.truel.rules import (
    AIR,
    RANKS,
    SEATS,
    Accuracies,
    Air,
    Firing,
    Lineup,
    Rules,
    Targets,
    Verdict,
    fight_ends,
    preference,
    spell_target,
)

Chances = tuple[Fraction, ...]
"""Each seat's chance of being the lone survivor."""

Outcomes = Iterator[tuple[Fraction, frozenset[int], int]]
"""Each way in which a round can have a hit: its chance, who is hit, and who fired last."""


@dataclass(frozen=True)
class Play:
    """The win chances that result from one choice of targets."""

    targets: Targets
    wins: Chances
    options: tuple[Mapping[int, Fraction], ...]
    """Each seat's chance of winning with each legal target, while the others keep their targets.

    In fixed order it is counted from the seat's own turn, and otherwise from the start.
    """
    is_equilibrium: bool

    def _repr_html_(self) -> str:
        aims = sorted({aim for chances in self.options for aim in chances})
        return html_table(
            f"This play is {'an' if self.is_equilibrium else 'no'} equilibrium. On the right, each "
            "seat's chance if it alone changes target (in fixed order, from its own turn).",
            ["seat", "target", "wins", *(f"at {spell_target(aim)}" for aim in aims)],
            (
                [seat, spell_target(target), _shown(win), *map(_shown, map(chances.get, aims))]
                for seat, target, win, chances in zip(
                    SEATS, self.targets, self.wins, self.options, strict=True
                )
            ),
        )


@dataclass(frozen=True)
class Solution:
    """A truel's pure equilibria, and the results of the one that is reported.

    Its targets, wins and air gain are None if no pure equilibrium exists.
    """

    lineup: Lineup
    equilibria: tuple[Targets, ...]
    targets: Targets | None
    wins: Chances | None
    air_gain: Fraction | None
    """What the weakest player gains by firing into the air rather than at the strongest.

    This, `air_verdict` and `peace_price` are None if the air is forbidden.
    """
    air_verdict: Verdict | None
    peace_price: Fraction | None

    def _repr_html_(self) -> str:
        if self.targets is None or self.wins is None:
            return "<p>This truel has no pure equilibrium.</p>"
        caption = "The only pure equilibrium."
        if len(self.equilibria) > 1:
            caption = f"The reported one of {len(self.equilibria)} pure equilibria."
        if self.air_gain is not None:
            caption += f" The air gains the weakest {_shown(self.air_gain)}, against firing at "
            caption += "the strongest (in fixed order, from the weakest's turn)."
        ranks, targets = map(RANKS.get, self.lineup), map(spell_target, self.targets)
        rows = zip(SEATS, ranks, targets, map(_shown, self.wins), strict=True)
        return html_table(caption, ["seat", "rank", "target", "wins"], rows)


def _shown(chance: Fraction | None) -> str:
    return "" if chance is None else readable(chance)


class Truel:
    """One truel, with methods that compute its win chances in fractions."""

    def __init__(self, accuracies: Accuracies, rules: Rules) -> None:
        self.accuracy = dict(zip(SEATS, accuracies, strict=True))
        self.rules = rules
        self._chance = cache(self._chance_of)

    def solve(self) -> Solution:
        accuracies = tuple(self.accuracy.values())
        lineup = Lineup.of(accuracies)
        equilibria = tuple(filter(self.is_equilibrium, self.rules.strategies()))
        air_allowed = self.rules.air is Air.ALLOWED
        peace_price = self.peace_price() if air_allowed else None
        if not equilibria:
            return Solution(lineup, (), None, None, None, None, peace_price)
        targets = min(
            equilibria,
            key=lambda targets: (not fight_ends(accuracies, targets), preference(lineup, targets)),
        )
        gain = self.air_gain(lineup, targets) if air_allowed else None
        verdict = None if gain is None else Verdict.of(gain)
        return Solution(lineup, equilibria, targets, self.wins(targets), gain, verdict, peace_price)

    def play(self, targets: Targets) -> Play:
        options = tuple(self.options(seat, targets) for seat in SEATS)
        return Play(targets, self.wins(targets), options, self.is_equilibrium(targets))

    def wins(self, targets: Targets) -> Chances:
        return tuple(self._chance(seat, tuple(zip(SEATS, targets, strict=True))) for seat in SEATS)

    def options(self, seat: int, targets: Targets) -> dict[int, Fraction]:
        """Return the seat's win chance with each target, counted from its own turn."""
        aims = dict(zip(SEATS, targets, strict=True))
        return {
            option: self._chance(seat, _from_turn_of(seat, aims | {seat: option}))
            for option in self.rules.options(seat)
        }

    def is_equilibrium(self, targets: Targets) -> bool:
        chances = (self.options(seat, targets) for seat in SEATS)
        return all(
            chance[target] == max(chance.values())
            for chance, target in zip(chances, targets, strict=True)
        )

    def air_gain(self, lineup: Lineup, targets: Targets) -> Fraction:
        weak, _, strong = lineup.seats
        chance = self.options(weak, targets)
        return chance[AIR] - chance[strong]

    def peace_price(self) -> Fraction:
        """Return the best win chance that any seat gets by firing while the others hold."""
        return max(max(self.options(seat, (AIR, AIR, AIR)).values()) for seat in SEATS)

    def _chance_of(self, seat: int, aims: tuple[tuple[int, int], ...]) -> Fraction:
        """Return the seat's win chance, given the (seat, target) pairs in turn order.

        A round without a hit changes nothing, so only the others count. If no hit is possible,
        the fight never ends and the chance is 0.
        """
        won = any_hit = Fraction(0)
        for chance, hit, shooter in self._round(aims):
            any_hit += chance
            left = {standing for standing, _ in aims} - hit
            if left == {seat}:
                won += chance
            elif seat in left:
                won += chance * self._chance(seat, _duel(left, shooter))
        return won / any_hit if any_hit else Fraction(0)

    def _round(self, aims: tuple[tuple[int, int], ...]) -> Outcomes:
        shots = [(seat, target, self.accuracy[seat]) for seat, target in aims if target != AIR]
        if self.rules.firing is Firing.SIMULTANEOUS:
            return _volley(shots)
        if self.rules.firing is Firing.RANDOM:
            return ((x / len(aims), frozenset([target]), seat) for seat, target, x in shots)
        return _in_turn(shots)


def _in_turn(shots: list[tuple[int, int, Fraction]]) -> Outcomes:
    all_missed = Fraction(1)
    for seat, target, x in shots:
        yield all_missed * x, frozenset([target]), seat
        all_missed *= 1 - x


def _volley(shots: list[tuple[int, int, Fraction]]) -> Outcomes:
    for fates in product(*([(target, x), (AIR, 1 - x)] for _, target, x in shots)):
        if hit := frozenset(target for target, _ in fates) - {AIR}:
            yield prod((chance for _, chance in fates), start=Fraction(1)), hit, SEATS[-1]


def _duel(pair: set[int], last_shooter: int) -> tuple[tuple[int, int], ...]:
    """Return the (seat, target) pairs of a duel, starting after the seat that fired last."""
    first, second = sorted(pair)
    return _from_turn_of(last_shooter + 1, {first: second, second: first})


def _from_turn_of(opener: int, aims: Mapping[int, int]) -> tuple[tuple[int, int], ...]:
    return tuple(sorted(aims.items(), key=lambda aim: (aim[0] - opener) % len(SEATS)))
