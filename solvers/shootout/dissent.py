"""Show two equilibria that disagree about a seat's opening, and the choice that separates them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import Turn
from gamesweep.solvers.shootout.loops import options
from gamesweep.solvers.shootout.positions import loop_through, opening_turns
from gamesweep.solvers.shootout.rules import AIR, MOST_REGRET, Rules
from gamesweep.solvers.shootout.solution import Move, mean_by_target
from gamesweep.solvers.shootout.survivors import Survivors
from gamesweep.solvers.shootout.values import PolicyValues

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Witness:
    """One of two equilibria that disagree about whether a seat should hold at its opening."""

    holding: float
    """The seat's payoff if it holds."""
    firing: float
    """Its payoff if it fires at its best victim."""
    moves: tuple[Move, ...]
    """This equilibrium's version of the moves that separate the two."""


@dataclass(frozen=True)
class Dissent:
    witnesses: tuple[Witness, Witness]
    """First an equilibrium in which holding is strictly best, and then one in which it is not."""
    is_tie: bool
    """True if the moves are one seat's tie. Otherwise each is a best reply to the others."""


class _Decision(NamedTuple):
    turn: Turn
    seat: int


def dissent(accuracies: tuple[Fraction, ...], seat: int, survivors: Survivors) -> Dissent:
    """Describe why a seat's verdict is `depends`. The arguments count only the survivors."""
    from gamesweep.solvers.shootout.verdicts import judge

    rules, openings = survivors.rules, opening_turns(survivors.rules)[seat]
    policies = judge.witnesses(accuracies, rules, seat)[::-1]
    both = [PolicyValues(accuracies, rules, policy, is_exact=False) for policy in policies]

    def change(turn: Turn) -> float:
        one, other = (_holding_and_firing(values, [turn], seat) for values in both)
        return one[0] - one[1] - other[0] + other[1]

    decisions, is_tie = _cause(both, rules, _Decision(max(openings, key=change), seat))
    gains, loses = (
        Witness(
            *_holding_and_firing(values, openings, seat),
            tuple(survivors.move(policy._move(turn.position, mover)) for turn, mover in decisions),
        )
        for policy, values in zip(policies, both, strict=True)
    )
    return Dissent((gains, loses), is_tie)


def _cause(
    both: list[PolicyValues], rules: Rules, start: _Decision
) -> tuple[list[_Decision], bool]:
    """Follow the largest change of payoff from a decision to the moves where the change begins.

    A seat that plays otherwise is either indifferent, or has had its own payoffs changed later on.
    Return those moves, and whether they are one seat's tie.
    """
    turn, concerned = start.turn, {start.seat}
    while True:
        loop = loop_through(rules, turn) or [turn]
        decisions = [_Decision(each, seat) for each in loop for seat in each.shooters]
        changed = [each for each in decisions if _aims_differ(both, each)]
        for each in changed:
            if each != start and all(_is_indifferent(values, both, each) for values in both):
                return [each], True
        concerned = {each.seat for each in changed} or concerned
        changes: dict[Turn, float] = {}
        for chance, then in _exits(both, loop, [start, *changed]):
            for seat in concerned:
                one, other = (values.payoffs(then)[seat - 1] for values in both)
                if chance and abs(one - other) > _ROUNDING * (one + other):
                    changes[then] = max(changes.get(then, 0), chance * abs(one - other))
        if not changes:
            return changed or [start], False
        turn = max(changes, key=changes.__getitem__)


def _exits(both: list[PolicyValues], loop: list[Turn], free: list[_Decision]) -> game.Outcomes:
    """List the ways out of a loop in either equilibrium, with any target where it is `free`."""
    fight = both[0].fight
    plays = [(turn, values.aims(turn)) for values in both for turn in loop]
    plays += [
        (turn, {**aims, seat: {target: 1}})
        for turn, aims in plays
        for seat in turn.shooters
        if (turn, seat) in free
        for target in game.targets(fight.rules, turn.position.alive, seat)
    ]
    return [step for play in plays for step in fight.outcomes_of_aims(*play) if step[1] not in loop]


def _aims_differ(both: list[PolicyValues], decision: _Decision) -> bool:
    one, other = (values.aims(decision.turn)[decision.seat] for values in both)
    return any(abs(one.get(t, 0) - other.get(t, 0)) > MOST_REGRET for t in {*one, *other})


def _is_indifferent(values: PolicyValues, both: list[PolicyValues], decision: _Decision) -> bool:
    """Return whether, in one equilibrium, a seat gets the same from its targets in either one."""
    own = options(values.fight, *decision, values.aims, values.payoffs)
    paid = [own[target] for each in both for target in each.aims(decision.turn)[decision.seat]]
    return max(paid) - min(paid) <= MOST_REGRET * max(paid)


def _holding_and_firing(values: PolicyValues, turns: list[Turn], seat: int) -> tuple[float, float]:
    paid = [options(values.fight, turn, seat, values.aims, values.payoffs) for turn in turns]
    best = [max(payoff for target, payoff in each.items() if target != AIR) for each in paid]
    return float(mean_by_target(paid)[AIR]), float(sum(best) / len(best))
