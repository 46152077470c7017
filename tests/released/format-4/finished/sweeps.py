"""Release 0.4.0 wrote the folders beside this script by running it."""

import gamesweep


def size(shape):
    return len(shape or ())


class Duel:
    players, start = 2, 0

    def __init__(self, a):
        self.accuracy = a, 0.5

    def actions(self, state):
        if state in (0, 1):
            return [("fire", "wait") if player == state else () for player in (0, 1)]

    def outcomes(self, state, chosen):
        hit = self.accuracy[state] if chosen[state] == "fire" else 0
        return [(hit, ("won", state)), (1 - hit, 1 - state)]

    def payoffs(self, state):
        return [state == ("won", 0), state == ("won", 1)]


def visits(solution):
    return {"visits": solution.visits[0]}


fights = {"x1": 0.3, "x2": 0.4, "x3": [0.5, 1], "bullets": 1, "worth": "share"}
gamesweep.run({"shootout": fights}, "verdicts", workers=1, progress=False)
gamesweep.sweep(size, {"shape": [None, (2, 3)]}, "size", workers=1, progress=False)
gamesweep.sweep(Duel, {"a": [0.5, 0.9]}, "duel", measure=visits, workers=1, progress=False)
