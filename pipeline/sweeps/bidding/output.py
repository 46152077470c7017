"""What a part's rows will take, once its games are solved."""

from typing import NamedTuple

from solvers.bidding.layers import Problem
from solvers.bidding.reach import count_positions
from solvers.bidding.rules import Objective

_FILE_BYTES = 3_500
_DISK_PER_ROW = {Objective.POINTS: 5.0, Objective.WIN: 2.5}
_MEMORY_PER_ROW = 100
_SECONDS_PER_FILE = 2e-3
_SECONDS_PER_ROW = 3e-7
_SECONDS_PER_RANGE = 2e-4
_SECONDS_PER_LATER_GAME = 7e-5


class Output(NamedTuple):
    rows: int
    disk: int
    seconds: float
    memory: int


def output_of(problem: Problem, decks: int, ranges: bool) -> Output:
    """For so many decks like the problem's first."""
    games = decks * len(problem.leads)
    matrices = [games * _matrices(problem, played) for played in range(problem.depth + 1)]
    hands = range(problem.cards, 0, -1)
    rows = games + sum(n * hand * (hand + 1) for n, hand in zip(matrices, hands, strict=False))
    files = 5 if problem.depth else 3
    seconds = (
        files * _SECONDS_PER_FILE
        + rows * _SECONDS_PER_ROW
        + ranges * matrices[0] * _SECONDS_PER_RANGE
        + sum(matrices[1:]) * _SECONDS_PER_LATER_GAME
    )
    disk = files * _FILE_BYTES + rows * _DISK_PER_ROW[problem.rules.objective]
    return Output(rows, int(disk), seconds, rows * _MEMORY_PER_ROW)


def _matrices(problem: Problem, played: int) -> int:
    """How many matrix games can arise in one game after so many rounds."""
    deck = problem.decks[0]
    upcards = min(len(set(problem.rules.upcards(deck))), problem.cards - played)
    return count_positions(problem.rules, deck, played) * upcards
