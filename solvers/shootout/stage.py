"""Find who fires while one set of seats stands and bullets are unlimited, in fractions.

The payoffs after any hit are already known, and so is each seat's victim. Only each seat's chance
of firing remains to be chosen.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

from gamesweep.solvers.shootout.rules import Firing, Seats, in_turn_after, without

Play = Mapping[int, Fraction]
"""Each living seat's chance of firing."""

HOLD, FIRE = Fraction(0), Fraction(1)


@dataclass(frozen=True)
class Stage:
    alive: Seats
    firing: Firing
    accuracy: Mapping[int, Fraction]
    rank: Mapping[int, int]
    after_hit: Mapping[int, Mapping[int, Fraction]]
    """`after_hit[j][i]` is seat i's payoff once j has hit its victim."""
    standoff: Fraction
    """Each seat's payoff if nobody is ever hit."""
    bound: Play
    """The chance of firing, 0 or 1, of each seat to which the rules leave no choice."""

    @property
    def free(self) -> Seats:
        return tuple(seat for seat in self.alive if seat not in self.bound)

    def dominant_play(self) -> Play | None:
        """Return the only play that iterated dominance leaves, if it leaves just one.

        `kernel.margins.dominant_play` explains the test.
        """
        play, before = {**self.bound, **self.play_of_seats_that_cannot_hit()}, -1
        while len(play) > before:
            before = len(play)
            for seat in set(self.alive) - set(play):
                own = self.after_hit[seat][seat]
                least, most, best_case = Fraction(0), Fraction(0), self.standoff - own
                for other in reversed(in_turn_after(seat, without(self.alive, seat))):
                    if play.get(other) != HOLD:
                        gain, hit = self.after_hit[other][seat] - own, self.accuracy[other]
                        miss = 1 - hit if self.firing is Firing.FIXED else 1
                        low, high = hit * gain + miss * least, hit * gain + miss * most
                        least, most = (
                            (low, high) if other in play else (min(low, least), max(high, most))
                        )
                        best_case = max(best_case, gain)
                if min(most, best_case) < 0 or least > 0:
                    play[seat] = HOLD if least > 0 else FIRE
        return play if len(play) == len(self.alive) else None

    def equilibria(self) -> list[Play]:
        """List the pure equilibria, or else those with two mixing seats, the preferred first."""
        for plays in self._pure_plays(self.free), self._plays_with_two_mixers():
            if found := list(filter(self._is_equilibrium, plays)):
                return sorted(found, key=self._preference)
        return []

    def play_of_seats_that_cannot_hit(self) -> dict[int, Fraction]:
        """Let a free seat of accuracy 0 fire only if it is one of the two strongest."""
        two_strongest = sorted(self.alive, key=self.rank.__getitem__)[-2:]
        return {s: Fraction(s in two_strongest) for s in self.free if not self.accuracy[s]}

    def first_hit(self, play: Play, opener: int) -> dict[int, Fraction]:
        """Return each seat's chance of making the next hit, counting from the turn of `opener`.

        The result is empty if nobody ever hits.
        """
        hits = self.round(play, opener)
        any_hit = sum(hits.values())
        return {seat: chance / any_hit for seat, chance in hits.items()}

    def round(self, play: Play, opener: int) -> dict[int, Fraction]:
        """Return each seat's chance of the first hit in one round, or one turn drawn at random.

        A round without a hit changes nothing, so these chances decide the outcome.
        """
        hits, all_missed = {}, Fraction(1)
        for seat in in_turn_after(opener - 1, self.alive):
            if not (hit := play[seat] and play[seat] * self.accuracy[seat]):
                continue
            if self.firing is Firing.RANDOM:
                hits[seat] = hit / len(self.alive)
            elif all_missed:
                hits[seat] = all_missed * hit
                all_missed *= 1 - hit
        return hits

    def turns_to_first_hit(self, play: Play, opener: int) -> Fraction | None:
        """Return the expected turns up to the next hit, including whole rounds of misses."""
        hits = self.round(play, opener)
        if not (any_hit := sum(hits.values(), Fraction(0))):
            return None
        if self.firing is Firing.RANDOM:
            return 1 / any_hit
        order = in_turn_after(opener - 1, self.alive)
        last_round = sum(chance * (order.index(seat) + 1) for seat, chance in hits.items())
        return ((1 - any_hit) * len(order) + last_round) / any_hit

    def payoffs(self, play: Play, opener: int) -> dict[int, Fraction]:
        if not (hits := self.first_hit(play, opener)):
            return dict.fromkeys(self.alive, self.standoff)
        return {
            seat: sum((hits[other] * self.after_hit[other][seat] for other in hits), Fraction(0))
            for seat in self.alive
        }

    def at_own_turn(self, play: Play, seat: int, after_own_hit: Fraction) -> Fraction:
        """Return the seat's payoff from its own turn, given its payoff after its own hit."""
        later = self.first_hit(play, opener=seat + 1)
        if not later:
            return self.standoff
        stakes = {other: self.after_hit[other][seat] for other in later} | {seat: after_own_hit}
        hit = play[seat] * self.accuracy[seat]
        return hit * after_own_hit + (1 - hit) * sum(later[s] * stakes[s] for s in later)

    def _margin(self, play: Play, seat: int) -> Fraction:
        """Return a number with the sign of what a player gains by holding fire, not firing."""
        own = self.after_hit[seat][seat]
        hits = self.round({**play, seat: HOLD}, seat)
        if not hits:
            return self.standoff - own
        terms = (chance * (self.after_hit[other][seat] - own) for other, chance in hits.items())
        return sum(terms, Fraction(0))

    def _is_equilibrium(self, play: Play) -> bool:
        for seat in self.free:
            margin = self.accuracy[seat] and self._margin(play, seat)
            if (margin > 0 and play[seat] != HOLD) or (margin < 0 and play[seat] != FIRE):
                return False
        return True

    def _pure_plays(self, choosers: Seats) -> Iterator[Play]:
        for choices in product((HOLD, FIRE), repeat=len(choosers)):
            yield {**self.bound, **dict(zip(choosers, choices, strict=True))}

    def _plays_with_two_mixers(self) -> Iterator[Play]:
        for one, other in combinations(filter(self.accuracy.get, self.free), 2):
            for rest in self._pure_plays(tuple(s for s in self.free if s not in (one, other))):
                if (its := self._balance(rest, other, one)) and (
                    others := self._balance(rest, one, other)
                ):
                    yield {**rest, one: its, other: others}

    def _balance(self, rest: Play, seat: int, mixer: int) -> Fraction | None:
        """Return the chance of firing for `mixer` that leaves `seat` indifferent about firing.

        Return None if no chance strictly between 0 and 1 does.
        """
        if not any(chance * self.accuracy[other] for other, chance in rest.items()):
            return None
        held, fired = (self._margin({**rest, mixer: choice}, seat) for choice in (HOLD, FIRE))
        return held / (held - fired) if min(held, fired) < 0 < max(held, fired) else None

    def _preference(self, play: Play) -> tuple[object, ...]:
        """Return a sort key for an equilibrium's chances of firing. The smallest is reported.

        A player who mixes counts as firing.
        """
        falling = sorted(self.alive, key=self.rank.__getitem__, reverse=True)
        holds = [play[seat] == HOLD for seat in falling]
        is_standoff = not self.round(play, opener=1)
        return (
            is_standoff != (self.standoff > 0),
            holds[:2],
            holds.count(False),
            holds,
            [play[seat] in (HOLD, FIRE) for seat in falling],
        )
