"""Littman's soccer: two players on a grid, who choose their moves at the same time.

The moves are carried out in a random order. A player who runs into the other stays put, and the
other has the ball. Run `python soccer.py 16 10` for a pitch with about 51,000 states.
"""

import sys

from gamesweep import stochastic

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0), "stand": (0, 0)}


class Soccer:
    """A state is both players' cells and who has the ball, or the player who has scored."""

    players = 2

    def __init__(self, width=5, height=4, discount=0.9):
        self.width, self.height, self.discount = width, height, discount
        rows = height // 2 - 1, height // 2
        self.goals = {(-1, row) for row in rows}, {(width, row) for row in rows}
        self.start = (width - 2, rows[1]), (1, rows[0]), 0

    def actions(self, state):
        return None if state in (0, 1) else [list(STEPS), list(STEPS)]

    def outcomes(self, state, chosen):
        for first, second in (0, 1), (1, 0):
            between = self.move(state, first, chosen[first])
            yield 0.5, between if between in (0, 1) else self.move(between, second, chosen[second])

    def move(self, state, player, step):
        (x, y), other, ball = state[player], state[1 - player], state[2]
        cell = x + STEPS[step][0], y + STEPS[step][1]
        if player == ball and cell in self.goals[player]:
            return player
        if cell == other:
            return state[0], state[1], 1 - player
        if cell[0] not in range(self.width) or cell[1] not in range(self.height):
            return state
        return (cell, other, ball) if player == 0 else (other, cell, ball)

    def payoffs(self, scorer):
        return (1, -1) if scorer == 0 else (-1, 1)


if __name__ == "__main__":
    print(stochastic.solve(Soccer(*map(int, sys.argv[1:]))))
