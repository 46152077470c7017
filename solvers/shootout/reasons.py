"""Explain a player's first shot: who is hit next after each choice, and what that is worth."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole
from gamesweep.solvers.shootout import api, game
from gamesweep.solvers.shootout.dissent import Dissent, dissent
from gamesweep.solvers.shootout.game import Chance, Turn
from gamesweep.solvers.shootout.inputs import read_accuracies
from gamesweep.solvers.shootout.positions import opening_turns
from gamesweep.solvers.shootout.rules import AIR, AirBest, Rules, Seats
from gamesweep.solvers.shootout.solution import Aim, Number, Opening, Solution, describe
from gamesweep.solvers.shootout.survivors import Survivors
from gamesweep.solvers.shootout.values import Expectation, PolicyValues, State


class Hit(NamedTuple):
    shooter: int
    victim: int


Hits = tuple[Hit, ...]
"""Who hits whom in one turn. There can be several hits only if all fire at once."""


@dataclass(frozen=True)
class Outcome:
    """One way in which the next hit can come about."""

    hits: Hits
    """Who hits whom. It is empty if nobody is ever hit."""
    chance: Number
    value: Number
    """The seat's payoff from just after the hit, averaged over the turns in which it can come."""

    def describe(self) -> str:
        hits = (f"seat {shooter} hits seat {victim}" for shooter, victim in self.hits)
        return ", ".join(hits) or "nobody is hit"


@dataclass(frozen=True)
class Choice:
    """What follows if the seat takes one target at this turn, whenever the turn comes up."""

    target: int
    """A seat, or 0 for the air."""
    payoff: Number
    """The outcomes' values weighted by their chances, and discounted for the turns before them."""
    outcomes: tuple[Outcome, ...]
    """The most likely comes first."""


@dataclass(frozen=True)
class Explanation:
    """A player's first shot in a shootout, and the choices that it was weighed against."""

    seat: int
    aim: Aim
    choices: tuple[Choice, ...]
    """The targets compared: the air and the player's victim, or its victim and the next best."""
    air_best: AirBest | None = None
    """The seat's verdict over all equilibria. The choices are those of the reported one."""
    dissent: Dissent | None = None
    """Two equilibria that disagree, if the verdict is "depends"."""

    def _repr_html_(self) -> str:
        rows = (
            [
                describe({choice.target: 1}),
                f"{float(choice.payoff):.6f}",
                outcome.describe(),
                f"{float(outcome.chance):.6f}",
                f"{float(outcome.value):.6f}",
            ]
            for choice in self.choices
            for outcome in choice.outcomes
        )
        caption = f"Why seat {self.seat} aims at {describe(self.aim)}"
        caption += f". The verdict on the air: {self.air_best}" * bool(self.air_best)
        return html_table(caption, ["target", "payoff", "next hit", "chance", "value"], rows)


def explain(
    accuracies: Iterable[object],
    seat: int | str,
    *,
    alive: Iterable[int] | str | None = None,
    exact: bool | None = None,
    force: bool = False,
    **rules: object,
) -> Explanation:
    """Explain a player's first shot: who is hit next if it holds or fires, and what that pays.

    `seat` counts from 1. `alive` lists the seats that still stand, to ask about a later position,
    and the rules `bullets` and `lives` then say what each has left. The rest is as for `solve`.

    Examples
    --------
    >>> from gamesweep import shootout
    >>> holding, firing = shootout.explain(["1/3", "2/3", 1], seat=1).choices
    >>> for outcome in holding.outcomes:
    ...     print(outcome.describe(), outcome.chance, outcome.value)
    seat 2 hits seat 3 2/3 3/7
    seat 3 hits seat 2 1/3 1/3
    >>> print(holding.payoff, firing.payoff)
    25/63 59/189
    """
    everyone = read_accuracies(accuracies)
    survivors = Survivors.read(alive, len(everyone), rules)
    own, x = read_seat("seat", seat, survivors), survivors.select(everyone)
    solution = api.solve_checked(x, survivors.rules, exact, force)
    if solution.policy is None:
        raise InputError("no equilibrium was found, so there is no opening to explain")
    values = PolicyValues(x, survivors.rules, solution.policy, solution._is_exact)
    return explanation(x, values, solution, own, survivors)


def read_seat(name: str, value: object, survivors: Survivors) -> int:
    """Validate a seat to explain, and return its number among the survivors."""
    seat = named(name, parse_whole, value, least=1, most=survivors.full_rules.players)
    if seat not in survivors.alive:
        raise InputError(f"{name}: seat {seat} has fallen: choose one that is alive")
    own = survivors.alive.index(seat) + 1
    if survivors.rules.bullets and not survivors.rules.bullets[own - 1]:
        raise InputError(f"{name}: seat {seat} has no bullet, and so no turn: choose another")
    return own


def explanation(
    accuracies: tuple[Fraction, ...],
    values: PolicyValues,
    solution: Solution,
    seat: int,
    survivors: Survivors,
) -> Explanation:
    """Explain a player's first shot in a fight among the survivors of a larger one.

    `seat` counts only the survivors, but the result has the original seat numbers.
    """
    opening = (solution.openings or ())[seat - 1]
    assert opening, "read_seat refuses a seat without a turn"
    choices = (_choice(values, seat, target, survivors) for target in _targets_to_show(opening))
    return Explanation(
        seat=survivors.seat(seat),
        aim=survivors.by_target(opening.aim),
        choices=tuple(choices),
        air_best=opening.air_best,
        dissent=dissent(accuracies, seat, survivors)
        if opening.air_best is AirBest.DEPENDS
        else None,
    )


def _targets_to_show(opening: Opening) -> list[int]:
    """Return the targets to compare when explaining a player's first shot.

    They are the air, if it is allowed, and every target that the player may pick in equilibrium. If
    that is just one target, the best of the others is added.
    """
    shown = [target for target in opening.options if target == AIR or target in opening.aim]
    others = [target for target in opening.options if target not in shown]
    if len(shown) == 1 and others:
        shown.append(max(others, key=opening.options.__getitem__))
    return shown


class _AfterHits(NamedTuple):
    hits: Hits
    turn: Turn


def _choice(values: PolicyValues, seat: int, target: int, survivors: Survivors) -> Choice:
    rules, fight = values.rules, values.fight
    starts = opening_turns(rules)[seat]
    changed = set(starts)

    @cache
    def outcomes(turn: Turn) -> list[tuple[Chance, State]]:
        own = {seat: fight.aim((target,))} if turn in changed else {}
        return list(_outcomes_by_shooter(fight, turn, {**values.aims(turn), **own}))

    def value(state: Any) -> Chance:
        if isinstance(state, _AfterHits):
            return values.payoffs(state.turn)[seat - 1]
        return 0 if state.shooters and fight.discount < 1 else fight.payoffs(state)[seat - 1]

    kinds = {hits: row for row, hits in enumerate(sorted(_possible_hits(rules, starts, outcomes)))}

    def tally(state: Any) -> Any:
        """Return an array with a row for each possible next hit, zero but for this state's.

        That row holds 1 and the player's payoff, so that its mean gives a chance and a weighted
        payoff.
        """
        import numpy as np  # Imported late, so that the command line starts quickly.

        table = np.full((len(kinds), 2), fight.number(0))
        table[kinds[state.hits if isinstance(state, _AfterHits) else ()]] = 1, value(state)
        return table

    def mean(expectation: Expectation) -> Any:
        return sum(map(expectation, starts)) / fight.number(len(starts))

    totals = zip(kinds, mean(Expectation(rules, outcomes, tally)), strict=True)
    found = [
        Outcome(
            tuple(Hit(*map(survivors.seat, hit)) for hit in hits),
            values.shown(chance),
            values.shown(weighted / chance),
        )
        for hits, (chance, weighted) in totals
        if chance
    ]
    payoff = values.shown(mean(Expectation(rules, outcomes, value, fight.discount)))
    found.sort(key=lambda outcome: -outcome.chance)
    return Choice(survivors.seat(target), payoff, tuple(found))


def _outcomes_by_shooter(
    fight: game.Shootout, turn: Turn, aims: game.Aims
) -> Iterator[tuple[Chance, State]]:
    """Yield what can follow a turn, keeping apart the hits of different shooters."""
    rules, shots = fight.rules, []
    for seat, aim in aims.items():
        miss = sum(chance * (1 - fight.harm(seat, target)) for target, chance in aim.items())
        ways = [(Hit(seat, t), chance * fight.harm(seat, t)) for t, chance in aim.items()]
        shots.append([(hit, chance) for hit, chance in [(None, miss), *ways] if chance])
    for volley in product(*shots):
        hits = tuple(hit for hit, _ in volley if hit)
        landed: Seats = ()
        for hit in hits:
            landed = game.with_hit(rules, landed, hit.victim)
        following = game.turns(rules, game.after(rules, *turn, landed))
        chance = prod(chance for _, chance in volley) / len(following)
        yield from ((chance, _AfterHits(hits, then) if hits else then) for then in following)


def _possible_hits(
    rules: Rules, starts: list[Turn], outcomes: Callable[[Turn], list[tuple[Chance, State]]]
) -> set[Hits]:
    """Return every combination of who hits whom that can come next after these turns.

    The empty one, for a fight in which nobody is hit again, is always included.
    """
    found: set[Hits] = {()}

    def record(state: Any) -> int:
        found.add(state.hits if isinstance(state, _AfterHits) else ())
        return 0

    visit = Expectation(rules, outcomes, record)
    for start in starts:
        visit(start)
    return found
