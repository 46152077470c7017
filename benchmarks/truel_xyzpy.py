"""The truel swept the usual way: xyzpy calls a scalar Python function, and saves the result.

Usage: python truel_xyzpy.py SIDE FILE
"""

import sys

import xyzpy


def duel(a: float, b: float) -> float:
    return a / (a + b - a * b)


def wins(x: tuple[float, ...], targets: dict[int, int], opener: int) -> list[float]:
    won, all_missed = [0.0] * 3, 1.0
    for seat in (opener, (opener + 1) % 3, (opener + 2) % 3):
        if seat in targets:
            rival = 3 - seat - targets[seat]
            first_blood, rival_wins = all_missed * x[seat], duel(x[rival], x[seat])
            won[rival] += first_blood * rival_wins
            won[seat] += first_blood * (1 - rival_wins)
            all_missed *= 1 - x[seat]
    return [chance / (1 - all_missed) for chance in won]


def truel(x1: float, x2: float, x3: float) -> tuple[float, ...]:
    x = (x1, x2, x3)
    weak, middle, strong = sorted(range(3), key=x.__getitem__)
    air = {middle: strong, strong: middle}
    fire = air | {weak: strong}
    gain = wins(x, air, weak)[weak] - wins(x, fire, weak)[weak]
    return *wins(x, air if gain >= 0 else fire, 0), gain


if __name__ == "__main__":
    side = int(sys.argv[1])
    axis = [step / side for step in range(1, side + 1)]
    runner = xyzpy.Runner(truel, var_names=["win1", "win2", "win3", "air_gain"])
    results = runner.run_combos({"x1": axis, "x2": axis, "x3": axis}, verbosity=0)
    xyzpy.save_ds(results, sys.argv[2])
