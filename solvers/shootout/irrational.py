"""Search in floats for a shootout's mixed equilibrium, where the exact solver finds none."""

from fractions import Fraction

import numpy as np

from gamesweep.solvers.shootout.kernel import newton
from gamesweep.solvers.shootout.kernel.margins import MarginTable
from gamesweep.solvers.shootout.kernel.work import FIGHT, numbers_dtype
from gamesweep.solvers.shootout.records import new_record
from gamesweep.solvers.shootout.rules import Firing
from gamesweep.solvers.shootout.stage import Play, Stage


def search(stage: Stage, lone_worth: Fraction) -> Play | None:
    """Search numerically for each survivor's chance of firing in an equilibrium.

    Return the floats found as fractions, or None if the search fails. The caller must verify them.
    """
    seats, size = stage.alive, len(stage.alive)
    fight, floats = new_record(FIGHT), new_record(numbers_dtype(np.float64))
    bound = {**stage.bound, **stage.play_of_seats_that_cannot_hit()}
    fight["in_order"] = stage.firing is Firing.FIXED
    fight["size"], fight["members"][:size] = size, range(size)
    fight["free"] = sum(1 << place for place, seat in enumerate(seats) if seat not in bound)
    fight["firing"] = sum(1 << place for place, seat in enumerate(seats) if bound.get(seat))
    floats["one"], floats["worth"][[1, size]] = 1, (lone_worth, stage.standoff)
    floats["hit"][:size] = [stage.accuracy[seat] for seat in seats]
    floats["miss"][:size] = [1 - stage.accuracy[seat] for seat in seats]
    floats["after_hit"][:size, :size] = [[stage.after_hit[j][i] for i in seats] for j in seats]
    if not newton.search(fight, floats, MarginTable.of(size)):
        return None
    return dict(zip(seats, map(Fraction, fight["chances"][:size]), strict=True))
