"""Estimate the time, memory and disk needed to write solved bidding games as table rows."""

from typing import NamedTuple

from gamesweep.solvers.bidding.estimates import rates
from gamesweep.solvers.bidding.estimates.reach import count_positions
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Objective, Ties


class Output(NamedTuple):
    rows: int
    disk: int
    seconds: float
    memory: int
    later_games: int
    """The number of matrix games after the first round for which table rows are built."""

    @property
    def later_seconds(self) -> float:
        """The part of `seconds` that goes to building table rows for rounds after the first."""
        return self.later_games * rates.SECONDS_PER_LATER_GAME


def output_of(problem: Problem, decks: int, ranges: bool) -> Output:
    """Estimate the rows, disk, time and memory of the result tables for `decks` prize orders."""
    games = decks * len(problem.leads)
    matrices = [games * count for count in _count_matrices(problem)]
    rows, files = games, 5 if problem.depth else 3
    disk: float = files * (rates.FILE_BYTES + rates.HEAD_START_BYTES * len(problem.leads))
    for hand, count in zip(range(problem.cards, 0, -1), matrices, strict=False):
        rows += count * hand * (hand + 1)
        disk += count * hand * (hand + 1) * _bytes_per_row(problem, hand)
    later = sum(matrices[1:])
    seconds = (
        files * rates.SECONDS_PER_FILE
        + rows * rates.SECONDS_PER_ROW
        + ranges * matrices[0] * rates.SECONDS_PER_RANGE
        + later * rates.SECONDS_PER_LATER_GAME
    )
    return Output(rows, int(disk), seconds, rows * rates.MEMORY_PER_ROW, later)


def _count_matrices(problem: Problem) -> list[int]:
    """Return how many matrix games are written for each round, for one start of the game."""
    upcards = len(set(problem.rules.upcards(problem.decks[0])))
    positions = count_positions(problem)[: problem.depth + 1]
    return [count * min(upcards, problem.cards - played) for played, count in enumerate(positions)]


def _bytes_per_row(problem: Problem, hand: int) -> float:
    """Estimate a row's size on disk. Payoffs compress well with few cards or many head starts."""
    rules, leads = problem.rules, problem.leads
    digits = rates.PAYOFF_BYTES[rules.objective]
    if not rules.face_up:  # Later positions then have many prize sets, and their payoffs differ.
        hand = min(hand + 2, problem.cards)
    if rules.objective is Objective.WIN:
        hand += rules.ties is Ties.CARRY
        reach = rates.OPEN_LEADS[rules.ties] * sum(map(abs, problem.decks[0]))
        novel = sum(abs(lead) <= reach for lead in leads) / len(leads)
    else:
        novel = min(1.0, (rates.NOVEL_LEADS / len(leads)) ** (1 / 3))
    return rates.LABEL_BYTES + novel * digits[min(hand, len(digits)) - 1]
