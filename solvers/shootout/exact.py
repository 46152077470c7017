"""The shootout solved in fractions, from the rules alone, working back from the end."""

import math
import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction

from gamesweep.solvers.shootout.game import Position, after, may_hold, starts
from gamesweep.solvers.shootout.positions import all_positions, openings, positions_of_set, sets
from gamesweep.solvers.shootout.rules import (
    AIR,
    MOST_REGRET,
    Behaviour,
    Rules,
    Seats,
    Status,
    in_turn_after,
    ranks,
    without,
)
from gamesweep.solvers.shootout.solution import (
    Aim,
    Number,
    Opening,
    Policy,
    Solution,
    as_only_equilibrium,
    spread,
)
from gamesweep.solvers.shootout.stage import FIRE, HOLD, Play, Stage

Payoffs = dict[int, Fraction]
Steps = Iterable[tuple[Fraction, Position]]
"""The positions that may come next, each with its chance."""


class _NoEquilibrium(Exception):
    pass


def solve(accuracies: tuple[Fraction, ...], rules: Rules, in_floats: bool = False) -> Solution:
    """Solve a shootout in exact fractions.

    The results are rounded to floats if `in_floats`, or if a player mixes with irrational chances.
    """
    fight = (_Unlimited if rules.bullets is None else _Limited)(accuracies, rules)
    try:
        fight.work_back()
    except _NoEquilibrium:
        return Solution(Status.UNSOLVED)
    if fight.regret >= MOST_REGRET:
        return Solution(Status.UNSOLVED)
    solution = fight.solution(rounded if in_floats or fight.regret else Fraction)
    return as_only_equilibrium(solution, rules) if fight.has_no_fork else solution


def rounded(number: Number) -> float:
    """Round to a float, but never a nonzero number to 0, which would mean a tie."""
    if number > sys.float_info.max:
        return math.inf
    return float(number) or math.ulp(0.0) * ((number > 0) - (number < 0))


class _Fight(ABC):
    def __init__(self, accuracies: tuple[Fraction, ...], rules: Rules) -> None:
        self.rules = rules
        self.accuracy = dict(zip(rules.seats, accuracies, strict=True))
        self.rank = dict(zip(rules.seats, ranks(accuracies), strict=True))
        self.positions = all_positions(rules)
        (self.start,) = starts(rules)
        self.payoffs: dict[Position, Payoffs] = {}
        self.moves: dict[tuple[Position, int], tuple[Fraction, Seats]] = {}
        """By position and seat: the chance of firing, and the rivals that it may fire at."""
        self.regret = Fraction(0)
        self.has_no_fork = self.is_dominant = rules.bullets is None
        """Whether each set has one equilibrium and no tied victims, and if dominance shows that."""

    @abstractmethod
    def work_back(self) -> None:
        """Compute the payoffs and moves of every position, from the end of the fight backwards."""

    @abstractmethod
    def options(self, position: Position, seat: int) -> dict[int, Fraction]:
        """Return the seat's payoff with each target that the rules allow."""

    @abstractmethod
    def onward(self, position: Position) -> tuple[Fraction | None, Steps]:
        """Return the expected turns until play leaves a position, and where it may go next.

        The turns are None if play never leaves it. Each next position comes with its chance.
        """

    def after(self, position: Position, seat: int, *hit: int) -> Position:
        """Return the position after the seat's turn, in which it hit one victim or nobody."""
        return after(self.rules, position, (seat,), hit)

    def stakes(self, position: Position, seat: int) -> dict[int, Fraction]:
        """Return the seat's payoff after hitting each rival."""
        return {
            rival: self.payoffs[self.after(position, seat, rival)][seat]
            for rival in without(position.alive, seat)
        }

    def victims(self, position: Position, seat: int) -> Seats:
        among = without(position.alive, seat)
        habit = self.rules.behaviour[seat - 1]
        if habit in (Behaviour.BEST, Behaviour.AIR):
            habit = Behaviour(self.rules.tiebreak)
            if self.accuracy[seat]:
                stakes = self.stakes(position, seat)
                best = max(stakes.values())
                among = tuple(rival for rival in among if stakes[rival] == best)
                self.has_no_fork &= (
                    len(among) == 1 or self.rules.behaviour[seat - 1] is Behaviour.AIR
                )
        if habit is Behaviour.RANDOM:
            return among
        if habit is Behaviour.NEXT:
            return in_turn_after(seat, among)[:1]
        return ((max if habit is Behaviour.STRONGEST else min)(among, key=self.rank.__getitem__),)

    def forced_play(self, alive: Seats, seat: int) -> Fraction | None:
        """Return the chance of firing that the rules force on the seat, or None if it is free."""
        if not may_hold(self.rules, alive, seat):
            return FIRE
        return {Behaviour.BEST: None, Behaviour.AIR: HOLD}.get(self.rules.behaviour[seat - 1], FIRE)

    def hits(self, position: Position, seat: int, chance: Fraction, victims: Seats) -> Steps:
        return [(chance / len(victims), self.after(position, seat, v)) for v in victims]

    def expected(self, alive: Seats, steps: Steps) -> Payoffs:
        """Return each living player's payoff, averaged over (chance, next position) pairs.

        Without any pair, the fight has stopped or never ends, and each gets the payoff for
        surviving.
        """
        ahead = [(chance, self.payoffs[position]) for chance, position in steps if chance]
        if not ahead:
            return dict.fromkeys(alive, self.rules.worth[len(alive) - 1])
        return {
            seat: sum((chance * then[seat] for chance, then in ahead if seat in then), Fraction(0))
            for seat in alive
        }

    def solution(self, shown: Callable[[Fraction], Number]) -> Solution:
        def aim_at(position: Position, seat: int) -> Aim:
            fire, victims = self.moves[position, seat]
            return spread(shown(fire), victims)

        def opening(position: Position, seat: int) -> Opening:
            options = self.options(position, seat)
            best = max(payoff for target, payoff in options.items() if target != AIR)
            mixes = self.moves[position, seat][0] not in (HOLD, FIRE)
            gain = shown(Fraction(0) if mixes else options[AIR] - best) if AIR in options else None
            return Opening(aim_at(position, seat), {t: shown(p) for t, p in options.items()}, gain)

        seats, first = self.rules.seats, openings(self.rules)
        endings, turns = self._play_out()
        mixed = any(fire not in (HOLD, FIRE) for fire, _ in self.moves.values())
        return Solution(
            status=Status.MIXED if mixed else Status.PURE,
            payoffs=tuple(shown(self.payoffs[self.start][seat]) for seat in seats),
            wins=tuple(shown(endings.get((seat,), Fraction(0))) for seat in seats),
            survivals=tuple(
                shown(sum((endings[alive] for alive in endings if seat in alive), Fraction(0)))
                for seat in seats
            ),
            turns=None if turns is None else shown(turns),
            regret=shown(self.regret),
            several=False if self.has_no_fork and self.is_dominant else None,
            openings=tuple(opening(first[s], s) if s in first else None for s in seats),
            policy=Policy(self.rules, aim_at),
            settled=True,
        )

    def _play_out(self) -> tuple[Mapping[Seats, Fraction], Fraction | None]:
        """Return the chance of each final set of survivors, and the expected number of turns."""
        reached = defaultdict(Fraction, {self.start: Fraction(1)})
        endings: dict[Seats, Fraction] = defaultdict(Fraction)
        total: Fraction | None = Fraction(0)
        for position in self.positions:
            if not (chance := reached.get(position)):
                continue
            turns, steps = self.onward(position) if position.movers else (Fraction(0), [])
            total = None if turns is None or total is None else total + chance * turns
            if not turns:
                endings[position.alive] += chance
            for step, then in steps:
                reached[then] += chance * step
        return endings, total


class _Limited(_Fight):
    """A fight with limited bullets. Every turn spends one, so no position occurs twice."""

    def work_back(self) -> None:
        for position in reversed(self.positions):
            for seat in position.movers:
                self._choose(position, seat)
            self.payoffs[position] = self.expected(position.alive, self._steps(position))

    def options(self, position: Position, seat: int) -> dict[int, Fraction]:
        hit = self.accuracy[seat]
        missed = self.payoffs[self.after(position, seat)][seat]
        stakes = self.stakes(position, seat)
        firing = {rival: missed + hit * (stake - missed) for rival, stake in stakes.items()}
        return {AIR: missed} | firing if may_hold(self.rules, position.alive, seat) else firing

    def onward(self, position: Position) -> tuple[Fraction | None, Steps]:
        return Fraction(1), list(self._steps(position))

    def _choose(self, position: Position, seat: int) -> None:
        """Choose the seat's move in a position. A seat that gains nothing by firing holds."""
        victims = self.victims(position, seat)
        fire = self.forced_play(position.alive, seat)
        if self.rules.behaviour[seat - 1] is Behaviour.BEST:
            options = self.options(position, seat)
            if fire is None:
                fire = FIRE if options[victims[0]] > options[AIR] else HOLD
            self.regret = max(
                self.regret, max(options.values()) - options[victims[0] if fire else AIR]
            )
        self.moves[position, seat] = fire or HOLD, victims

    def _steps(self, position: Position) -> Iterator[tuple[Fraction, Position]]:
        for seat in position.movers:
            fire, victims = self.moves[position, seat]
            drawn, hit = Fraction(1, len(position.movers)), fire * self.accuracy[seat]
            yield drawn * (1 - hit), self.after(position, seat)
            yield from self.hits(position, seat, drawn * hit, victims)


class _Unlimited(_Fight):
    """A fight with unlimited bullets, solved for each set of survivors from the smallest up."""

    def __init__(self, accuracies: tuple[Fraction, ...], rules: Rules) -> None:
        super().__init__(accuracies, rules)
        self.stages: dict[Seats, tuple[Stage, Play]] = {}

    def work_back(self) -> None:
        for alive in reversed(sets(self.rules)):
            turns = positions_of_set(self.rules, alive)
            if len(alive) > 1:
                self._solve(alive, {seat: turn for turn in turns for seat in turn.movers})
            else:
                self.payoffs[turns[0]] = self.expected(alive, [])

    def options(self, position: Position, seat: int) -> dict[int, Fraction]:
        stage, play = self.stages[position.alive]
        firing = {
            rival: stage.at_own_turn({**play, seat: FIRE}, seat, stake)
            for rival, stake in self.stakes(position, seat).items()
        }
        if not may_hold(self.rules, position.alive, seat):
            return firing
        return {AIR: stage.at_own_turn({**play, seat: HOLD}, seat, Fraction(0))} | firing

    def onward(self, position: Position) -> tuple[Fraction | None, Steps]:
        stage, play = self.stages[position.alive]
        opener = position.movers[0]
        steps: list[tuple[Fraction, Position]] = []
        for seat, chance in stage.first_hit(play, opener).items():
            steps += self.hits(position, seat, chance, self.victims(position, seat))
        return stage.turns_to_first_hit(play, opener), steps

    def _solve(self, alive: Seats, own_turn: Mapping[int, Position]) -> None:
        victims = {seat: self.victims(own_turn[seat], seat) for seat in alive}
        after_hit = {
            seat: self.expected(alive, self.hits(own_turn[seat], seat, FIRE, victims[seat]))
            for seat in alive
        }
        bound = {s: fire for s in alive if (fire := self.forced_play(alive, s)) is not None}
        standoff = self.rules.worth[len(alive) - 1]
        stage = Stage(
            alive, self.rules.firing, self.accuracy, self.rank, after_hit, standoff, bound
        )
        play = self._choose(stage)
        self.stages[alive] = stage, play
        for position in set(own_turn.values()):
            self.payoffs[position] = stage.payoffs(play, position.movers[0])
        for seat, position in own_turn.items():
            self.moves[position, seat] = play[seat], victims[seat]
            self._measure_regret(position, seat)
        for seat, position in own_turn.items():
            if play[seat] not in (HOLD, FIRE):
                # A seat that mixes is indifferent. Setting that exactly preserves its ties even
                # where the chances were rounded.
                for turn in position, self.after(position, seat):
                    self.payoffs[turn][seat] = after_hit[seat][seat]

    def _choose(self, stage: Stage) -> Play:
        if play := stage.dominant_play():
            return play
        self.is_dominant = False
        if found := stage.equilibria():
            shots = {tuple(play[s] * self.accuracy[s] for s in stage.alive) for play in found}
            self.has_no_fork &= len(shots) == 1
            return found[0]
        from gamesweep.solvers.shootout.irrational import search

        if play := search(stage, self.rules.worth[0]):
            return play
        raise _NoEquilibrium

    def _measure_regret(self, position: Position, seat: int) -> None:
        """Raise `self.regret` to what a player could gain by holding fire or shooting instead.

        Only a shot at the player's best victim is tried.
        """
        if self.rules.behaviour[seat - 1] is not Behaviour.BEST:
            return
        stage, play = self.stages[position.alive]
        own, best = stage.after_hit[seat][seat], max(self.stakes(position, seat).values())
        choices = (HOLD, FIRE) if may_hold(self.rules, position.alive, seat) else (FIRE,)
        changes = [choice for choice in choices if (choice, best) != (play[seat], own)]
        for choice in changes:
            changed = stage.at_own_turn({**play, seat: choice}, seat, best)
            self.regret = max(self.regret, changed - stage.at_own_turn(play, seat, own))
