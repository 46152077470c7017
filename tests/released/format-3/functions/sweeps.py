"""Sweep some functions over as many points as the argument says. Release 0.3.0 ran it with 100."""

import sys

import numpy as np
from gamesweep.truel import solve

import gamesweep
from gamesweep import truel

NOISE = np.random.default_rng(5)


def rough(n, rng):
    return {"value": float("nan") if n % 3 == 1 else n % 40, "draw": rng.random()}


def unseeded(n):
    wins = solve([n / 200, 0.5, 1]).wins[0], truel.solve([n / 200, 0.7, 1]).wins[0]
    return {"wins": wins, "noise": np.random.random() + NOISE.random()}


class Duel:
    players, start = 2, 0

    def __init__(self, n):
        self.accuracy = n / 200, 0.5

    def actions(self, state):
        if state in (0, 1):
            return [("fire", "wait") if player == state else () for player in (0, 1)]

    def outcomes(self, state, chosen):
        hit = self.accuracy[state] if chosen[state] == "fire" else 0
        return [(hit, ("won", state)), (1 - hit, 1 - state)]

    def payoffs(self, state):
        return [state == ("won", 0), state == ("won", 1)]


for function in rough, unseeded, Duel:
    axes = {"n": range(int(sys.argv[1]))}
    gamesweep.sweep(function, axes, function.__name__.lower(), workers=1, progress=False)
