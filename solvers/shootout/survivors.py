"""A later position of a shootout, solved as a fight of its own among the seats that still stand.

The solvers number those seats 1, 2, ... in their order. `Survivors` converts the results back to
the original numbers, with an item for every original seat.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole, quoted
from gamesweep.solvers.shootout.inputs import read_rules, spell_rules
from gamesweep.solvers.shootout.parsing import listed
from gamesweep.solvers.shootout.rules import AIR, RULES, Rules, Seats
from gamesweep.solvers.shootout.simulation import Simulation
from gamesweep.solvers.shootout.solution import Move, Solution

T = TypeVar("T")


@dataclass(frozen=True)
class Survivors:
    alive: Seats
    """The original numbers of the seats that stand."""
    full_rules: Rules
    rules: Rules
    """The rules of the fight among the survivors."""

    @classmethod
    def read(cls, alive: object, players: int, given_rules: Mapping[str, object]) -> Self:
        """Validate a list of living seats, and the rules. None stands for all of the seats."""
        if alive is None:
            rules = read_rules(players, **given_rules)
            return cls(rules.seats, rules, rules)
        given = named("alive", listed, alive)
        seats = sorted(named("alive", parse_whole, seat, 1, players) for seat in given)
        if len(set(seats)) < max(len(seats), 2):
            raise InputError(f"alive: list two or more seats, each once, not {quoted(alive)}")
        rules = read_rules(players, **_without_lives_of_fallen(given_rules, players, seats))
        if len({rules.teams[seat - 1] for seat in seats}) == 1:
            raise InputError("alive: these seats are one team, so the fight is over: add a rival")
        spelt = spell_rules(rules)
        for name, rule in RULES.items():
            if rule.by_seat and (values := getattr(rules, name)):
                spelt[name] = rule.spell(tuple(values[seat - 1] for seat in seats))
        return cls(tuple(seats), rules, read_rules(len(seats), **spelt))

    @property
    def are_all(self) -> bool:
        return self.alive == self.full_rules.seats

    def select(self, by_seat: Sequence[T]) -> tuple[T, ...]:
        """Keep the survivors' items of a sequence with an item for each original seat."""
        return tuple(by_seat[seat - 1] for seat in self.alive)

    def seat(self, target: int) -> int:
        """Return the original number of a survivor. The air stays 0."""
        return AIR if target == AIR else self.alive[target - 1]

    def by_target(self, numbers: Mapping[int, T]) -> dict[int, T]:
        return {self.seat(target): number for target, number in numbers.items()}

    def by_seat(self, items: Sequence[Any] | None, fallen: Any) -> Any:
        """Spread the survivors' items over the original seats, with `fallen` for the others."""
        if items is None:
            return None
        standing = dict(zip(self.alive, items, strict=True))
        return tuple(standing.get(seat, fallen) for seat in self.full_rules.seats)

    def by_team(self, numbers: Sequence[Any]) -> tuple[Any, ...]:
        """Expand the survivors' payoffs or wins to all original seats.

        A fallen seat gets the same result as its living teammates, or 0 if it has none.
        """
        teams = self.full_rules.teams
        of_team = dict(zip(self.select(teams), numbers, strict=True))
        standing = dict(zip(self.alive, numbers, strict=True))
        return tuple(
            standing.get(seat, of_team.get(team, 0 * numbers[0]))
            for seat, team in enumerate(teams, 1)
        )

    def solution(self, solution: Solution) -> Solution:
        """Convert a solution among the survivors to the original seat numbers.

        Its policy is left as it is. The method `move` converts the policy's moves.
        """
        if not (solution.payoffs and solution.wins and solution.openings):
            return solution
        openings = [
            own and replace(own, aim=self.by_target(own.aim), options=self.by_target(own.options))
            for own in solution.openings
        ]
        return replace(
            solution,
            payoffs=self.by_team(solution.payoffs),
            wins=self.by_team(solution.wins),
            survivals=self.by_seat(solution.survivals, 0 * solution.wins[0]),
            openings=self.by_seat(openings, None),
        )

    def move(self, move: Move) -> Move:
        alive, bullets = tuple(map(self.seat, move.alive)), self.by_seat(move.bullets, 0)
        renumbered = Move(alive, self.seat(move.seat), bullets, self.by_target(move.aim))
        if move.lives is not None:
            renumbered.lives = self.by_seat(move.lives, 0)
        if move.waiting is not None:
            renumbered.waiting = tuple(map(self.seat, move.waiting))
        return renumbered

    def simulation(self, played: Simulation) -> Simulation:
        return replace(
            played,
            payoffs=self.by_team(played.payoffs),
            errors=self.by_team(played.errors),
            wins=self.by_team(played.wins),
            survivals=self.by_seat(played.survivals, 0.0),
        )


def _without_lives_of_fallen(
    given: Mapping[str, object], players: int, alive: Sequence[int]
) -> Mapping[str, object]:
    """Replace a fallen seat's 0 lives, which the rule itself refuses, by the default of 1."""
    lives = named("lives", listed, given.get("lives", ()))
    if len(lives) != players:
        return given
    spent = {seat for seat, left in enumerate(lives, 1) if str(left) == "0"} - set(alive)
    return {**given, "lives": [1 if seat in spent else left for seat, left in enumerate(lives, 1)]}
