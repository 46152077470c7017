"""The shootout, described once for every combination of its rules.

The functions say which positions a fight passes through, whatever the accuracies. `Shootout` adds
the chances and the payoffs, in the form that `stochastic.solve` takes. The compiled kernels cover
some of these rules faster, and are tested against this description.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import permutations, product
from typing import Any, NamedTuple

from gamesweep.solvers.shooting import AIR, Air, Firing
from gamesweep.solvers.shootout.rules import (
    Behaviour,
    Indifferent,
    Reach,
    Rules,
    Seats,
    in_turn_after,
    without,
)

Chance = Any
"""A fraction, a float, or an array with a float for each point of a batch."""
Aims = Mapping[int, Mapping[int, Chance]]
"""For each seat that fires in a turn, the chance of each of its targets."""

Action = tuple[int, ...]
"""The targets among which a seat draws evenly. Most actions have one."""
HOLD: Action = (AIR,)

_CACHED_STEPS = 10_000


class Position(NamedTuple):
    alive: Seats
    movers: Seats
    """The seats that may have the next turn. It is empty once the fight has stopped.

    In `reshuffled` order they are those yet to fire in this round. In an order drawn by `lot` they
    are all the armed seats, in the order of their coming turns.
    """
    bullets: tuple[int, ...] | None
    """Each seat's remaining bullets, with 0 for the fallen. None where they are unlimited."""
    wounds: Seats = ()
    """The living seats that have lost lives, each listed once for every life lost."""


class Turn(NamedTuple):
    """A state of the game: a position, and who fires in it. Nobody does once the fight is over."""

    position: Position
    shooters: Seats


Outcomes = list[tuple[Chance, Turn]]


def starts(rules: Rules) -> list[Position]:
    """Return a shootout's possible starting positions, which are equally likely.

    There is only one, unless the firing order is drawn by lot.
    """
    armed = _armed(rules.seats, rules.bullets)
    if rules.firing is Firing.LOT:
        return [Position(rules.seats, order, rules.bullets) for order in permutations(armed)]
    movers = armed[:1] if rules.firing is Firing.FIXED else armed
    return [Position(rules.seats, movers, rules.bullets)]


def turns(rules: Rules, position: Position) -> list[Turn]:
    """Return the turns that can be taken in a position, all as likely."""
    if rules.firing is Firing.SIMULTANEOUS or not position.movers:
        return [Turn(position, position.movers)]
    drawn = position.movers[:1] if rules.firing is Firing.LOT else position.movers
    return [Turn(position, (seat,)) for seat in drawn]


def after(rules: Rules, position: Position, shooters: Seats, hits: Seats = ()) -> Position:
    """Return the position after a turn. `hits` lists a seat once for each life that it lost."""
    alive, movers, bullets, wounds = position
    if hits:
        wounds += hits
        alive = tuple(seat for seat in alive if wounds.count(seat) < rules.lives[seat - 1])
        wounds = tuple(sorted(seat for seat in wounds if seat in alive))
    if bullets:
        bullets = tuple(
            left - (seat in shooters) if seat in alive else 0
            for seat, left in enumerate(bullets, 1)
        )
    armed = _armed(alive, bullets) if len(teams_standing(rules, alive)) > 1 else ()
    match rules.firing:
        case Firing.FIXED:
            movers = in_turn_after(shooters[0], armed)[:1]
        case Firing.RANDOM | Firing.SIMULTANEOUS:
            movers = armed
        case Firing.RESHUFFLED:
            movers = tuple(seat for seat in armed if seat in without(movers, *shooters)) or armed
        case Firing.LOT:
            movers = tuple(seat for seat in movers[1:] + shooters if seat in armed)
    return Position(alive, movers, bullets, wounds)


def with_hit(rules: Rules, hits: Seats, victim: int) -> Seats:
    """Return the seats hit in a turn with one more hit on `victim`, capped at its lives."""
    return hits if hits.count(victim) >= rules.lives[victim - 1] else tuple(sorted((*hits, victim)))


def victims(rules: Rules, alive: Seats, seat: int) -> Seats:
    """Return the living rivals that a player may fire at, in seat order starting after it."""
    others = in_turn_after(seat, without(alive, seat))
    if rules.reach is Reach.NEIGHBOURS and len(others) > 2:
        others = others[0], others[-1]
    return tuple(other for other in others if rules.teams[other - 1] != rules.teams[seat - 1])


def may_hold(rules: Rules, alive: Seats, seat: int) -> bool:
    """Return whether the seat may fire into the air. The last two standing may not."""
    return rules.air[seat - 1] is Air.ALLOWED and len(alive) > 2


def targets(rules: Rules, alive: Seats, seat: int) -> tuple[int, ...]:
    """Return the seat's legal targets. One with no victim in reach has only the air."""
    air = HOLD if may_hold(rules, alive, seat) else ()
    return air + tuple(sorted(victims(rules, alive, seat))) or HOLD


def exposure(rules: Rules, seat: int, victim: int) -> Fraction:
    """Return the chance that a seat's hit on this victim costs it a life."""
    return 1 - rules.cover[victim - 1]


def teams_standing(rules: Rules, alive: Seats) -> set[int]:
    return {rules.teams[seat - 1] for seat in alive}


def wins(rules: Rules, alive: Seats) -> list[bool]:
    """Return, for each seat, whether its team is the only one standing."""
    standing = teams_standing(rules, alive)
    return [standing == {team} for team in rules.teams]


def payoffs(rules: Rules, alive: Seats) -> list[Fraction]:
    """Return what each seat is paid, before any discount, if the fight ends with these standing."""
    standing = teams_standing(rules, alive)
    return [rules.worth[len(standing) - 1] * (team in standing) for team in rules.teams]


def priority(behaviour: Behaviour, ranks: Sequence[Chance], seat: int, victim: int) -> Chance:
    """Return a sort key for a victim, lowest for the one that a seat with this script picks."""
    match behaviour:
        case Behaviour.STRONGEST:
            return -ranks[victim - 1]
        case Behaviour.WEAKEST:
            return ranks[victim - 1]
        case Behaviour.NEXT:
            return (victim - seat) % len(ranks)
    return 0


def _armed(alive: Seats, bullets: tuple[int, ...] | None) -> Seats:
    return alive if bullets is None else tuple(seat for seat in alive if bullets[seat - 1])


class Shootout:
    """One shootout, in the form of a game that `stochastic.solve` accepts.

    The game starts with a chance move that draws the first turn. The engine counts that move as a
    step and discounts it, though it is no turn of the fight.
    """

    start = Turn(Position((), (), None), (AIR,))

    def __init__(self, accuracies: Sequence[Chance], ranks: Sequence[Chance], rules: Rules) -> None:
        self.accuracies, self.ranks, self.rules = accuracies, ranks, rules
        self.number = Fraction if isinstance(accuracies[0], Fraction) else float
        self.players, self.discount = rules.players, self.number(rules.discount)
        self._exposure = cache(lambda *shot: self.number(exposure(rules, *shot)))
        self._next_turns = lru_cache(_CACHED_STEPS)(self._turns_after)

    def actions(self, turn: Turn) -> list[list[Action]] | None:
        if not turn.shooters:
            return None
        return [
            self._choices(turn.position.alive, seat) if seat in turn.shooters else []
            for seat in self.rules.seats
        ]

    def preference(self, turn: Turn) -> list[list[Chance]]:
        """Return a tie-breaking number for each action of each player.

        Of equally good actions, a player draws among those with the lowest number.
        """
        before_all = -self.players - 1
        key = partial(priority, Behaviour(self.rules.tiebreak), self.ranks)
        holding = before_all if self.rules.indifferent is Indifferent.HOLD else -before_all
        return [
            [holding if own == HOLD else key(seat, own[0]) for own in actions]
            for seat, actions in enumerate(self.actions(turn) or (), 1)
        ]

    def outcomes(self, turn: Turn, chosen: Sequence[Action | None]) -> Outcomes:
        if turn == self.start:
            first = [turn for start in starts(self.rules) for turn in turns(self.rules, start)]
            return [(self.number(1) / len(first), turn) for turn in first]
        aims = {seat: self.aim(action) for seat, action in enumerate(chosen, 1) if action}
        return self.outcomes_of_aims(turn, aims)

    def payoffs(self, turn: Turn) -> list[Chance]:
        return list(map(self.number, payoffs(self.rules, turn.position.alive)))

    def aim(self, action: Action) -> dict[int, Chance]:
        """Return the chance of firing at each of an action's targets, which are equally likely."""
        return dict.fromkeys(action, self.number(1) / len(action))

    def harm(self, seat: int, target: int) -> Chance:
        """Return the chance that a shot of the seat costs its target a life."""
        return 0 if target == AIR else self.accuracies[seat - 1] * self._exposure(seat, target)

    def outcomes_of_aims(self, turn: Turn, aims: Aims) -> Outcomes:
        """Return the states that can follow a turn's shots, each with its chance.

        The shots are independent and land together.
        """
        landed: dict[Seats, Chance] = {(): 1}
        for seat, aim in aims.items():
            miss = sum(chance * (1 - self.harm(seat, target)) for target, chance in aim.items())
            hit = {t: chance * self.harm(seat, t) for t, chance in aim.items() if t != AIR}
            before, landed = landed, {hits: so_far * miss for hits, so_far in landed.items()}
            for (hits, so_far), (victim, chance) in product(before.items(), hit.items()):
                more = with_hit(self.rules, hits, victim)
                landed[more] = landed.get(more, 0) + so_far * chance
        return [
            (chance / len(following) if len(following) > 1 else chance, then)
            for hits, chance in landed.items()
            for following in [self._next_turns(turn, hits)]
            for then in following
        ]

    def _turns_after(self, turn: Turn, hits: Seats) -> list[Turn]:
        return turns(self.rules, after(self.rules, *turn, hits))

    def _choices(self, alive: Seats, seat: int) -> list[Action]:
        """Return a player's actions: every legal target, or just the one that its script picks."""
        behaviour, legal = self.rules.behaviour[seat - 1], targets(self.rules, alive, seat)
        if behaviour is Behaviour.BEST:
            return [(target,) for target in legal]
        if legal == HOLD or (behaviour is Behaviour.AIR and AIR in legal):
            return [HOLD]
        if behaviour in (Behaviour.RANDOM, Behaviour.AIR):
            return [without(legal, AIR)]
        return [(min(without(legal, AIR), key=partial(priority, behaviour, self.ranks, seat)),)]
