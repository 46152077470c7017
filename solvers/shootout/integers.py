"""A fight with limited bullets, solved exactly in integers, where floats cannot decide a near tie.

With many bullets two payoffs can differ by as little as 0.7 ** 1500, and the difference still
decides who is shot. Fractions decide it slowly, since every sum needs a greatest common divisor.
But all payoffs of one fight have a common denominator that is known beforehand, so only their
numerators are kept here. Every division is by a small number, and leaves no remainder.

Seats count from 0, as in the kernels.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod

import numpy as np

from gamesweep.solvers.shootout import counts
from gamesweep.solvers.shootout.exact import rounded
from gamesweep.solvers.shootout.game import Position, may_hold
from gamesweep.solvers.shootout.graph import moves, number_of
from gamesweep.solvers.shootout.kernel.limited import Graph
from gamesweep.solvers.shootout.positions import openings
from gamesweep.solvers.shootout.rules import AIR, Behaviour, Rules, Status, in_turn_after, ranks
from gamesweep.solvers.shootout.solution import Aim, Opening, Policy, Solution, spread


def solve(accuracies: tuple[Fraction, ...], rules: Rules, graph: Graph) -> Solution:
    """Solve a shootout with limited bullets exactly, and round the results to floats at the end."""
    fight = _Fight(accuracies, rules, graph)
    fight.work_back()
    return fight.solution()


class _Fight:
    """Solves one shootout with limited bullets by backward induction, in exact integers.

    A *move* is a position together with a seat that may have the turn in it.
    """

    def __init__(self, accuracies: tuple[Fraction, ...], rules: Rules, graph: Graph) -> None:
        self.accuracies, self.rules, self.graph = accuracies, rules, graph
        self.ranks = ranks(accuracies)
        factors = counts.denominator_factors(accuracies, rules)
        self.denominator = prod(base**exponent for base, exponent in factors)
        self.worth = [int(worth * self.denominator) for worth in rules.worth]
        self.seats_in = _seats_in_masks(rules.players)

        positions, _, self.after = moves(graph)
        """The next position, by move and by who is hit. The shooter's column stands for a miss."""
        self.first_move = np.searchsorted(positions, np.arange(len(graph.code)))
        self.last_reader = np.arange(len(graph.code))
        """By position: the last position whose payoffs are computed from this one's."""
        np.maximum.at(self.last_reader, self.after, positions[:, None])

        self.payoffs: dict[int, list[int]] = {}
        """The payoffs' numerators, by position and seat. A position is dropped once unneeded."""
        self.victims = np.zeros((len(graph.code), rules.players), np.uint16)
        """By position and seat: the bit mask of its possible victims, or 0 if it holds fire."""
        self.options: dict[int, dict[int, Fraction]] = {}
        """Each seat's payoff with each target, at its first turn."""

    def work_back(self) -> None:
        expiring: dict[int, list[int]] = defaultdict(list)
        for position in range(int(self.graph.position[-1]) + 1):
            for expired in expiring.pop(position - 1, ()):
                del self.payoffs[expired]
            self.payoffs[position] = self._solve(position)
            expiring[self.last_reader.item(position)].append(position)

    def solution(self) -> Solution:
        def shown(numerator: int) -> float:
            return rounded(Fraction(numerator, self.denominator))

        endings, turns = self._play_out()
        seats, first = range(self.rules.players), openings(self.rules)
        return Solution(
            status=Status.PURE,
            payoffs=tuple(map(shown, self.payoffs[int(self.graph.position[-1])])),
            wins=tuple(shown(endings[1 << seat]) for seat in seats),
            survivals=tuple(
                shown(sum(chance for alive, chance in endings.items() if alive >> seat & 1))
                for seat in seats
            ),
            turns=shown(turns),
            regret=0.0,
            openings=tuple(
                self._opening(first[seat], seat) if seat in first else None
                for seat in self.rules.seats
            ),
            policy=Policy(self.rules, self._aim_at),
            settled=True,
        )

    def _solve(self, position: int) -> list[int]:
        """Choose the shots in a position, and return the numerator of each player's payoff."""
        alive = self.seats_in(self.graph.alive.item(position))
        payoffs = [0] * self.rules.players
        turns = list(self._moves(position))
        if not turns:
            for seat in alive:
                payoffs[seat] = self.worth[len(alive) - 1]
        for mover, after in turns:
            victims = self._choose(alive, mover, after)
            self.victims[position, mover] = sum(1 << victim for victim in victims)
            if position == self.graph.openings[mover]:
                self._record_options(mover, after)
            weights, total = self._chances(mover, victims, after, len(turns))
            ahead = [(weight, self.payoffs[then]) for weight, then in weights]
            for seat in alive:
                payoffs[seat] += sum([weight * then[seat] for weight, then in ahead]) // total
        return payoffs

    def _moves(self, position: int) -> Iterator[tuple[int, list[int]]]:
        """Yield each seat that may fire in a position, with the next position for each victim."""
        movers = self.seats_in(self.graph.movers.item(position))
        for move, mover in enumerate(movers, self.first_move.item(position)):
            yield mover, self.after[move].tolist()

    def _choose(self, alive: tuple[int, ...], mover: int, after: list[int]) -> tuple[int, ...]:
        """Return the rivals from whom a shooter draws its victim, or none if it holds fire."""
        habit, can_hold = self.rules.behaviour[mover], may_hold(self.rules, alive, mover + 1)
        among = tuple(seat for seat in alive if seat != mover)
        if habit in (Behaviour.BEST, Behaviour.AIR):
            gains_by_firing = False
            if self.accuracies[mover]:
                stakes = [self.payoffs[after[rival]][mover] for rival in among]
                best = max(stakes)
                among = tuple(r for r, stake in zip(among, stakes, strict=True) if stake == best)
                gains_by_firing = best > self.payoffs[after[mover]][mover]
            if can_hold and (habit is Behaviour.AIR or not gains_by_firing):
                return ()
            habit = Behaviour(self.rules.tiebreak) if len(among) > 1 else Behaviour.RANDOM
        if habit is Behaviour.RANDOM:
            return among
        if habit is Behaviour.NEXT:
            return in_turn_after(mover, among)[:1]
        return ((max if habit is Behaviour.STRONGEST else min)(among, key=self.ranks.__getitem__),)

    def _chances(
        self, mover: int, victims: tuple[int, ...], after: list[int], movers: int
    ) -> tuple[list[tuple[int, int]], int]:
        """Return (weight, position) pairs for what can follow a shot, and the weights' divisor."""
        if not victims:
            return [(1, after[mover])], movers
        hits, shots = self.accuracies[mover].as_integer_ratio()
        weights = [(hits, after[victim]) for victim in victims]
        weights.append(((shots - hits) * len(victims), after[mover]))
        return weights, shots * len(victims) * movers

    def _play_out(self) -> tuple[dict[int, int], int]:
        """Return the chance of each final set of survivors, and the expected number of turns.

        Both are numerators over `self.denominator`.
        """
        start = int(self.graph.position[-1])
        reached = defaultdict(int, {start: self.denominator})
        endings: dict[int, int] = defaultdict(int)
        turns = 0
        for position in range(start, -1, -1):
            if not (chance := reached.pop(position, 0)):
                continue
            if shots := list(self._moves(position)):
                turns += chance
            else:
                endings[self.graph.alive.item(position)] += chance
            for mover, after in shots:
                victims = self.seats_in(self.victims.item(position, mover))
                weights, total = self._chances(mover, victims, after, len(shots))
                for weight, then in weights:
                    reached[then] += chance * weight // total
        return endings, turns

    def _record_options(self, mover: int, after: list[int]) -> None:
        stakes = [Fraction(self.payoffs[then][mover], self.denominator) for then in after]
        missed, hit = stakes[mover], self.accuracies[mover]
        options = {AIR: missed} if may_hold(self.rules, self.rules.seats, mover + 1) else {}
        for rival, stake in enumerate(stakes):
            if rival != mover:
                options[rival + 1] = missed + hit * (stake - missed)
        self.options[mover + 1] = options

    def _opening(self, position: Position, seat: int) -> Opening:
        options = self.options[seat]
        best = max(payoff for target, payoff in options.items() if target != AIR)
        gain = rounded(options[AIR] - best) if AIR in options else None
        shown = {target: rounded(payoff) for target, payoff in options.items()}
        return Opening(self._aim_at(position, seat), shown, gain)

    def _aim_at(self, position: Position, seat: int) -> Aim:
        mask = self.victims.item(number_of(self.graph, self.rules, position), seat - 1)
        return spread(float(mask > 0), tuple(victim + 1 for victim in self.seats_in(mask)))


def _seats_in_masks(seats: int) -> Callable[[int], tuple[int, ...]]:
    """Return a quick function from a bit mask to the seats in it."""
    table: list[tuple[int, ...]] = [()]
    for seat in range(seats):
        table += [(*others, seat) for others in table]
    return table.__getitem__
