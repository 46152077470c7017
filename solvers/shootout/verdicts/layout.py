"""Split a fight into stages: volleys, and loops of the turns that repeat until somebody is hit."""

from collections import defaultdict
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import HOLD, Action, Position, Turn
from gamesweep.solvers.shootout.positions import (
    all_positions,
    loop_through,
    opening_turns,
    successors,
)
from gamesweep.solvers.shootout.rules import AIR, Behaviour, Firing, Rules, Seats, without

MOST_PLAYS = 2**16
"""A fight with more pure plays in one stage is not judged."""


class Agent(NamedTuple):
    """A seat at one turn of a stage."""

    turn: Turn
    seat: int
    chooses: bool
    actions: tuple[Action, ...]
    """The targets of each action. A chooser takes the best one, and a script has one action."""
    is_opening: bool
    """Whether this is the opening of a seat that chooses between holding and firing."""


class Stage(NamedTuple):
    positions: tuple[Position, ...]
    """Every way round the loop passes through the first."""
    numbers: list[int]
    exits: tuple[Position, ...]
    agents: list[Agent]


class Layout(NamedTuple):
    rules: Rules
    numbers: dict[Position, int]
    starts: list[int]
    worths: np.ndarray
    """By position and seat: the payoff if the fight stops there, or stays in its loop for ever."""
    stages: list[Stage]
    numbers_per_trial: int

    def after(self, turn: Turn, hits: Seats) -> int:
        return self.numbers[game.after(self.rules, *turn, hits)]


@lru_cache(2)
def lay_out(rules: Rules) -> Layout | None:
    """List a fight's stages from the last, or return None if one has too many pure plays."""
    openings = {(turn, seat) for seat, turns in opening_turns(rules).items() for turn in turns}

    def agents_of(turns: list[Turn]) -> list[Agent]:
        return [_agent(rules, t, seat, (t, seat) in openings) for t in turns for seat in t.shooters]

    def plays(agents: list[Agent]) -> int:
        return prod(len(agent.actions) for agent in agents)

    first = game.turns(rules, game.starts(rules)[0])[0]
    if plays(agents_of(loop_through(rules, first) or [first])) > MOST_PLAYS:
        return None
    numbers = {position: number for number, position in enumerate(all_positions(rules))}
    stages, seen = [], set()
    for position in reversed(numbers):
        if position.movers and position not in seen:
            turn = game.turns(rules, position)[0]
            turns = loop_through(rules, turn) or [turn]
            inside = sorted({turn.position for turn in turns}, key=lambda p: (-len(p.movers), p))
            exits = sorted({then for p in inside for then in successors(rules, p)} - set(inside))
            own = [numbers[p] for p in inside]
            stages.append(Stage(tuple(inside), own, tuple(exits), agents_of(turns)))
            seen.update(inside)
    if (most := max((plays(stage.agents) for stage in stages), default=1)) > MOST_PLAYS:
        return None
    paid = cache(lambda alive: list(map(float, game.payoffs(rules, alive))))
    worths = np.array([paid(position.alive) for position in numbers])
    starts = [numbers[start] for start in game.starts(rules)]
    return Layout(rules, numbers, starts, worths, stages, rules.players * (most + len(numbers)))


def _agent(rules: Rules, turn: Turn, seat: int, is_first_turn: bool) -> Agent:
    legal = game.targets(rules, turn.position.alive, seat)
    if rules.behaviour[seat - 1] is not Behaviour.BEST:
        return Agent(turn, seat, False, (legal,), False)
    # In a turn, victims that are equally exposed differ only in what their fall is worth.
    groups: dict[object, Action] = defaultdict(tuple)
    for victim in without(legal, AIR):
        is_volley = rules.firing is Firing.SIMULTANEOUS
        groups[victim if is_volley else game.exposure(rules, seat, victim)] += (victim,)
    actions = (HOLD,) * (AIR in legal) + tuple(groups.values())
    return Agent(turn, seat, True, actions, is_first_turn and AIR in legal and len(legal) > 1)
