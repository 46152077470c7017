"""Simulate truels shot by shot. This shares no formula with the solvers, so it checks them."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from math import sqrt
from statistics import NormalDist

from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.truel.rules import AIR, SEATS, Accuracies, Firing, Targets, fight_ends

CONFIDENCE = 0.95
MOST_SHOTS = 200_000_000
"""The most shots that a simulation may be expected to take, which is a few minutes of work."""

_NOBODY = 0


@dataclass(frozen=True)
class Simulation:
    """How often each seat won in simulated truels."""

    fights: int
    seed: int
    frequencies: tuple[float, ...]
    """The share of the fights that each seat won."""
    intervals: tuple[tuple[float, float], ...]
    """Wilson's 95% confidence interval for each seat's chance."""

    def _repr_html_(self) -> str:
        rows = zip(SEATS, self.frequencies, self.intervals, strict=True)
        return html_table(
            f"{self.fights:,} fights, shot by shot, with seed {self.seed}",
            ["seat", "frequency", "95% confidence interval"],
            ([seat, f"{won:.6f}", f"{low:.6f} to {high:.6f}"] for seat, won, (low, high) in rows),
        )


def simulate(
    accuracies: Accuracies, targets: Targets, firing: Firing, fights: int, seed: int
) -> Simulation:
    if not fight_ends(accuracies, targets):
        winners = Counter({_NOBODY: fights})
    else:
        _refuse_if_endless(accuracies, targets, fights)
        draw = random.Random(seed).random
        accuracy = dict(zip(SEATS, map(float, accuracies), strict=True))
        aims = dict(zip(SEATS, targets, strict=True))
        winners = Counter(_fight(accuracy, aims, firing, draw) for _ in range(fights))
    frequencies = tuple(winners[seat] / fights for seat in SEATS)
    return Simulation(fights, seed, frequencies, tuple(_wilson(f, fights) for f in frequencies))


def _fight(
    accuracy: dict[int, float], aims: dict[int, int], firing: Firing, draw: Callable[[], float]
) -> int:
    """Play one fight and return the winner's seat. `aims` has the target of each living seat."""
    turns = cycle(SEATS)
    while len(aims) > 1:
        if firing is Firing.FIXED:
            shooters = [seat] if (seat := next(turns)) in aims else []
        elif firing is Firing.RANDOM:
            shooters = [list(aims)[int(draw() * len(aims))]]
        else:
            shooters = list(aims)
        hit = [aims[seat] for seat in shooters if aims[seat] != AIR and draw() < accuracy[seat]]
        if hit:
            standing = [seat for seat in aims if seat not in hit]
            aims = dict(zip(standing, reversed(standing), strict=True))
    return next(iter(aims), _NOBODY)


def _refuse_if_endless(accuracies: Accuracies, targets: Targets, fights: int) -> None:
    """Raise `InputError` if the fights are expected to take too many shots.

    Whoever hits first is in the duel, so on average the duel takes no longer than that hit did.
    """
    firing = [x for x, target in zip(accuracies, targets, strict=True) if x and target != AIR]
    shots_a_fight = (3 + 2 * len(firing)) / sum(firing)
    most = int(MOST_SHOTS / shots_a_fight)
    if fights > most:
        hint = f"ask for at most {most:,}" if most else "these players miss too often to simulate"
        raise InputError(f"the fights could take over {MOST_SHOTS:,} shots: {hint}")


def _wilson(frequency: float, fights: int) -> tuple[float, float]:
    pull = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / fights
    centre = (frequency + pull / 2) / (1 + pull)
    reach = sqrt(pull * frequency * (1 - frequency) + pull**2 / 4) / (1 + pull)
    return min(frequency, max(0.0, centre - reach)), max(frequency, min(1.0, centre + reach))
