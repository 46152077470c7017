"""The result of solving a shootout: everyone's aim in every position, and the outcome."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.shootout.game import Position, Turn
from gamesweep.solvers.shootout.positions import (
    all_positions,
    all_turns,
    is_possible,
    opening_turns,
)
from gamesweep.solvers.shootout.rules import (
    AIR,
    AirBest,
    Behaviour,
    Firing,
    Rules,
    Seats,
    Status,
    without,
)

Number = Fraction | float

Aim = Mapping[int, Number]
"""Each target's chance. 0 is the air, and a target that is never taken is left out."""
AimAt = Callable[[Position, int], Aim]
"""A function from a position, and a seat that may have the turn in it, to that seat's aim."""

_FIRINGS_WITH_WAITING = Firing.RESHUFFLED, Firing.LOT


class _MoveFields(NamedTuple):
    alive: Seats
    seat: int
    bullets: tuple[int, ...] | None
    """Each seat's bullets before the move, with 0 for the fallen. None if unlimited."""
    aim: Aim


class Move(_MoveFields):
    """One seat's aim in one position. It unpacks as `alive, seat, bullets, aim`."""

    lives: tuple[int, ...] | None = None
    """Each seat's remaining lives, with 0 for the fallen. None if all start with one."""
    waiting: Seats | None = None
    """The other seats yet to fire in this round, if the order is reshuffled every round.

    If the order was drawn by lot, they are the other armed seats in the order of their turns.
    """


class Policy:
    """How each seat aims in every position that some play can lead to. Iterate for the moves."""

    def __init__(self, rules: Rules, aim_at: AimAt) -> None:
        self._rules, self._aim_at = rules, aim_at

    def __iter__(self) -> Iterator[Move]:
        for position, shooters in all_turns(self._rules):
            for seat in shooters:
                yield self._move(position, seat)

    def aim(
        self,
        alive: Iterable[int],
        seat: int,
        bullets: Iterable[int] | None = None,
        *,
        lives: Iterable[int] | None = None,
        waiting: Iterable[int] | None = None,
    ) -> Aim:
        """Return the chance of each target that a seat takes at its turn. 0 is the air.

        `alive` lists the seats that stand. `bullets` and `lives` say what each seat has left, and
        `bullets` is required where they are limited. `waiting` is required in `reshuffled` order,
        as the other seats yet to fire in this round, and in an order drawn by `lot`, as the other
        armed seats in the order of their coming turns.
        """
        standing = tuple(sorted(alive))
        left = None if bullets is None else tuple(bullets)
        if left is not None:
            left = tuple(count * (other in standing) for other, count in enumerate(left, 1))
        armed = tuple(s for s in standing if left is None or any(left[s - 1 : s]))
        movers = self._movers(seat, armed, waiting)
        position = Position(standing, movers, left, self._wounds(standing, lives))
        if seat not in armed or not self._is_possible(position):
            raise InputError(
                f"no play gives seat {seat} a turn with seats {standing} alive and bullets {left}"
                + f" and the turns of seats {movers} to come" * (waiting is not None)
            )
        return self._aim_at(position, seat)

    def _aims_in_floats(self, turn: Turn) -> dict[int, dict[int, float]]:
        """Return the aim of each seat that fires in a turn."""
        aims = {seat: self._aim_at(turn.position, seat) for seat in turn.shooters}
        return {seat: {t: float(chance) for t, chance in aims[seat].items()} for seat in aims}

    def _movers(self, seat: int, armed: Seats, waiting: Iterable[int] | None) -> Seats:
        firing = self._rules.firing
        if (waiting is None) == (firing in _FIRINGS_WITH_WAITING):
            raise InputError("give `waiting` if firing is reshuffled or lot, and only then")
        if waiting is None:
            return (seat,) if firing is Firing.FIXED else armed
        return (seat, *waiting) if firing is Firing.LOT else tuple(sorted((seat, *waiting)))

    def _wounds(self, alive: Seats, lives: Iterable[int] | None) -> Seats:
        full = self._rules.lives
        left = full if lives is None else tuple(lives)
        standing = [seat for seat in self._rules.seats if seat in alive]
        if len(left) != len(full) or any(not 0 < left[s - 1] <= full[s - 1] for s in standing):
            raise InputError(
                f"lives: give what each of {len(full)} seats has left of {full}, "
                "with at least 1 for a seat that is alive"
            )
        return tuple(seat for seat in standing for _ in range(full[seat - 1] - left[seat - 1]))

    def _is_possible(self, position: Position) -> bool:
        if self._rules.has_kernel:  # These fights may have too many positions to list.
            return is_possible(self._rules, position)
        return position in self._positions

    @cached_property
    def _positions(self) -> set[Position]:
        return set(all_positions(self._rules))

    def _move(self, position: Position, seat: int) -> Move:
        rules = self._rules
        move = Move(position.alive, seat, position.bullets, self._aim_at(position, seat))
        if max(rules.lives) > 1:
            move.lives = tuple(
                (full - position.wounds.count(other)) * (other in position.alive)
                for other, full in enumerate(rules.lives, 1)
            )
        if rules.firing in _FIRINGS_WITH_WAITING:
            move.waiting = without(position.movers, seat)
        return move

    def _repr_html_(self) -> str:
        rows = [
            [str(seat), describe(mean_by_target([self._aim_at(t.position, seat) for t in turns]))]
            for seat, turns in opening_turns(self._rules).items()
        ]
        return html_table("The policy's openings. Iterate for every move.", ["seat", "aim"], rows)


@dataclass(frozen=True)
class Opening:
    """A seat's first turn, if nobody has fallen."""

    aim: Aim
    options: Mapping[int, Number]
    """The seat's payoff from this turn with each target, while the others keep to the policy.

    It keeps the target for as long as all stand, or for this one turn where bullets are limited.
    """
    air_gain: Number | None
    """What holding gains over firing at the best victim. None where the seat may not hold."""
    air_best: AirBest | None = None
    """Whether that gain is positive in every equilibrium: "always", "never", "depends" or "open".

    It is None, as the two ranges are, if the seat may not hold or follows a script.
    """
    air_gain_bounds: tuple[Number, Number] | None = None
    """The least and the most that holding can gain in any equilibrium. None if not proved."""
    air_gains_found: tuple[Number, Number] | None = None
    """The least and the most that holding gains in the equilibria that were found."""

    @property
    def fire(self) -> Number:
        return sum(chance * (target != AIR) for target, chance in self.aim.items())

    @property
    def target(self) -> int | None:
        """The seat's victim when it fires: 0 if it never fires, None if it draws among several."""
        victims = [target for target in self.aim if target != AIR] or [AIR]
        return victims[0] if len(victims) == 1 else None


@dataclass(frozen=True)
class Solution:
    """A shootout's equilibrium, with results by seat. They are None if `status` is `unsolved`."""

    status: Status
    payoffs: tuple[Number, ...] | None = None
    wins: tuple[Number, ...] | None = None
    """Each seat's chance of being the lone survivor, or of being in the last team standing."""
    survivals: tuple[Number, ...] | None = None
    turns: Number | None = None
    """The expected number of turns. It is also None if the fight may never end."""
    regret: Number | None = None
    """The most that a player who is not scripted could gain by deviating in any one position."""
    several: bool | None = None
    """True if two equilibria pay differently, False if all pay the same, else None."""
    openings: tuple[Opening | None, ...] | None = field(default=None, repr=False)
    """Each seat's first turn, with its aim and its options. None for a seat without a bullet."""
    policy: Policy | None = field(default=None, repr=False, compare=False)
    settled: bool | None = None
    """False if rounding decided a near tie, because the fight is too large to solve exactly.

    The play is then an equilibrium to within `regret`, but perhaps not the one that the tie rules
    choose. An `unsolved` point has False if its size is the reason, and None otherwise.
    """

    @property
    def _is_exact(self) -> bool:
        return isinstance(self.regret, Fraction)

    def _repr_html_(self) -> str:
        if not (self.openings and self.payoffs and self.wins and self.survivals):
            return html_table("No equilibrium was found", ["status"], [[self.status]])
        seats = zip(self.openings, self.payoffs, self.wins, self.survivals, strict=True)
        rows = [
            [
                str(seat),
                describe(opening.aim if opening else None),
                *(f"{float(n):.6f}" for n in numbers),
                (opening and opening.air_best) or "",
            ]
            for seat, (opening, *numbers) in enumerate(seats, 1)
        ]
        headings = ["seat", "opening", "payoff", "win", "survival", "air is best"]
        caption = f"A {self.status} equilibrium of the shootout"
        if self.policy and Behaviour.BEST not in self.policy._rules.behaviour:
            caption = "The shootout with every seat scripted, which need not be an equilibrium"
        if self.settled is False:
            caption += ". Rounding decided some near ties, so other tie-breaks are possible"
        return html_table(caption, headings, rows)


def as_only_equilibrium(solution: Solution, rules: Rules) -> Solution:
    """Add the verdicts to the solution of a fight in which the solver met no other equilibrium."""

    def judged(opening: Opening | None, behaviour: Behaviour) -> Opening | None:
        if not opening or opening.air_gain is None or behaviour is not Behaviour.BEST:
            return opening
        gains = opening.air_gain, opening.air_gain
        verdict = AirBest.ALWAYS if opening.air_gain > 0 else AirBest.NEVER
        return replace(opening, air_best=verdict, air_gain_bounds=gains, air_gains_found=gains)

    return replace(solution, openings=tuple(map(judged, solution.openings or (), rules.behaviour)))


def describe(aim: Aim | None) -> str:
    """Describe a player's aim in words, such as `seat 3` or `the air (0.25), seat 3 (0.75)`."""
    if aim is None:
        return "no turn"
    names = {target: "the air" if target == AIR else f"seat {target}" for target in aim}
    if len(aim) == 1:
        return "".join(names.values())
    return ", ".join(f"{names[target]} ({float(chance):.4g})" for target, chance in aim.items())


def spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))


def mean_by_target(mappings: Sequence[Mapping[int, Number]]) -> dict[int, Number]:
    """Average several dicts from target to number. A target that one of them lacks counts as 0."""
    targets = sorted({target for mapping in mappings for target in mapping})
    return {t: sum(mapping.get(t, 0) for mapping in mappings) / len(mappings) for t in targets}


def spread(fire: Number, victims: Seats) -> Aim:
    """Return the aim of a seat that fires with chance `fire` at a victim drawn evenly."""
    aim = {AIR: 1 - fire} | {victim: fire / len(victims) for victim in victims}
    return {target: chance for target, chance in aim.items() if chance}
