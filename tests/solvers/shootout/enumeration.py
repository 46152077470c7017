"""Plain enumeration of a small fight's equilibria, in fractions, from its description alone."""

import random
from fractions import Fraction
from itertools import product

from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.general import Play
from gamesweep.solvers.shootout.loops import Loop
from gamesweep.solvers.shootout.positions import all_turns, loop_through
from gamesweep.solvers.shootout.rules import ranks


class TooMany(Exception):
    pass


def pure_equilibria(x, rules, most=3000):
    """Return each pure equilibrium's payoffs and its gains from holding, by trying every play."""
    fight = game.Shootout(x, ranks(x), rules)
    found, tried = [({}, {})], 0
    for turn in reversed(all_turns(rules)):
        if turn in found[0][1]:
            continue
        if not turn.shooters:
            found = [(play, values | {turn: fight.payoffs(turn)}) for play, values in found]
            continue
        loop = loop_through(rules, turn) or [turn]
        menus = [[own or [None] for own in fight.actions(each)] for each in loop]
        plays = list(product(*(product(*menu) for menu in menus)))
        if (tried := tried + len(plays) * len(found)) > most:
            raise TooMany
        extended = {}
        for index, (earlier, values) in enumerate(found):
            paid = {play: _values(fight, loop, play, values) for play in plays}
            for play in _stable(paid, rules.players):
                key = index, repr(paid[play])
                extended[key] = earlier | dict(zip(loop, play, strict=True)), values | paid[play]
        if not (found := list(extended.values())):
            return []
    return [
        _results(fight, {turn: [{a: 1} for a in chosen] for turn, chosen in play.items()}, values)
        for play, values in found
    ]


def drawn_equilibrium(x, rules, seed):
    """Solve a fight with turns and limited bullets, mixing each tie with random weights."""
    fight, dice, strategy, values = game.Shootout(x, ranks(x), rules), random.Random(seed), {}, {}
    for turn in reversed(all_turns(rules)):
        values[turn] = fight.payoffs(turn)
        for seat in turn.shooters:
            paid = {
                action: _values(fight, [turn], [[None] * (seat - 1) + [action]], values)[turn]
                for action in fight.actions(turn)[seat - 1]
            }
            best = max(own[seat - 1] for own in paid.values())
            weights = {
                a: dice.choice([1, 3, 40]) for a, own in paid.items() if own[seat - 1] == best
            }
            mix = {a: Fraction(weight, sum(weights.values())) for a, weight in weights.items()}
            strategy[turn] = [mix] * rules.players
            values[turn] = [sum(mix[a] * paid[a][at] for a in mix) for at in range(rules.players)]
    return _results(fight, strategy, values)


def _values(fight, loop, play, later):
    outcomes = {turn: fight.outcomes(turn, chosen) for turn, chosen in zip(loop, play, strict=True)}
    by_seat = [
        Loop(loop, outcomes.get, lambda then, at=at: later[then][at], fight.discount).values(
            loop[0], outcomes[loop[0]], endless
        )
        for at, endless in enumerate(fight.payoffs(loop[0]))
    ]
    return {turn: [own[turn] for own in by_seat] for turn in loop}


def _stable(paid, seats):
    """Keep the plays in which no seat gets more, at any turn, by changing all its own actions."""
    stable = list(paid)
    for at in range(seats):

        def rivals(play, at=at):
            return tuple(chosen[:at] + chosen[at + 1 :] for chosen in play)

        most = {}
        for play, values in paid.items():
            for turn, own in values.items():
                most[rivals(play), turn] = max(most.get((rivals(play), turn), 0), own[at])
        stable = [
            play
            for play in stable
            if all(own[at] == most[rivals(play), turn] for turn, own in paid[play].items())
        ]
    return stable


def _results(fight, strategy, values):
    starts = fight.outcomes(fight.start, ())
    payoffs = tuple(sum(c * values[t][at] for c, t in starts) for at in range(fight.players))
    openings = Play(fight, strategy.get, values.get).openings()
    return payoffs, {seat: gain for seat, (_, _, gain) in openings.items()}
