"""The checks that `verify` runs on bidding tables: laws of any solution, and exact solving."""

import itertools
import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Check, Table
from gamesweep.pipeline.sweeps.bidding import rows as written
from gamesweep.pipeline.sweeps.bidding import tables
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game import MOST_EXACT_CARDS
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.matrix.precision import MAX_GAP, allowed_gap

_MOST_SOLVED_AGAIN = {False: 8, True: 120}
"""The most five-card games that `verify` solves again exactly, by whether prizes lie face up.

Each card fewer allows four times as many.
"""

Rows = Mapping[str, pa.Table]


class Stack(NamedTuple):
    """Matrix games of one size, read from a table of strategies and a table of payoffs."""

    mixes: pa.Table
    pairs: pa.Table
    cards: int

    @property
    def payoffs(self) -> np.ndarray:
        return self.pairs["payoff"].to_numpy().reshape(-1, self.cards, self.cards)

    @property
    def tolerance(self) -> float:
        return allowed_gap(float(np.abs(self.payoffs).max()))

    @property
    def guarantee(self) -> np.ndarray:
        return np.einsum("gr,grc->gc", self.by_bid("probability"), self.payoffs).min(axis=1)

    def by_bid(self, column: str) -> np.ndarray:
        return self.mixes[column].to_numpy().reshape(-1, self.cards)


def check(problem: Problem, ranges: bool, rows: Rows) -> Iterator[Check]:
    expected = _expected_labels(problem)
    listings = [check_labels(table, labels, rows[table.name]) for table, labels in expected]
    yield from listings
    if any(listing.failure for listing in listings):
        return
    openings = Stack(rows[tables.OPENINGS.name], rows[tables.PAYOFFS.name], problem.cards)
    yield from _game_laws(problem, rows[tables.GAMES.name], openings)
    yield from _opening_laws(openings, ranges)
    later = _later_stacks(problem, rows)
    if later:
        yield from _later_laws(later)
    if problem.cards <= MOST_EXACT_CARDS:
        yield from _solve_again(problem, rows, openings.tolerance)


def _expected_labels(problem: Problem) -> list[tuple[Table, pa.Table]]:
    hands = np.array([problem.mine], np.int32)
    labels = written.opening_labels(problem)
    hands = np.repeat(hands, len(labels["prize"]), axis=0)
    expected = [
        (tables.GAMES, pa.table(written.game_labels(problem))),
        (tables.OPENINGS, pa.table(written.for_each_bid(labels, hands))),
        (tables.PAYOFFS, pa.table(written.for_each_pair(labels, hands, hands))),
    ]
    if later := [
        written.decision_labels(decisions)
        for decisions in written.later_decisions(problem, written.pages_of(problem))
    ]:
        bids = [pa.table(written.for_each_bid(labels, mine)) for labels, mine, _ in later]
        pairs = [pa.table(written.for_each_pair(*each)) for each in later]
        expected.append((tables.POSITIONS, pa.concat_tables(bids)))
        expected.append((tables.POSITION_PAYOFFS, pa.concat_tables(pairs)))
    return expected


def check_labels(table: Table, labels: pa.Table, rows: pa.Table) -> Check:
    """Check that a table has exactly the expected rows, in the expected order."""
    name = "has a row for each game and bid of its config"
    if len(rows) != len(labels):
        return Check(table.name, name, f"it has {len(rows):,} rows, not {len(labels):,}")
    wrong = [column for column in labels.column_names if not rows[column].equals(labels[column])]
    return Check(table.name, name, f"it has unexpected values of {wrong[0]}" if wrong else None)


def _game_laws(problem: Problem, games: pa.Table, openings: Stack) -> Iterator[Check]:
    value, bound = games["value"].to_numpy(), games["error_bound"].to_numpy()
    counts = written.first_prize_counts(problem)
    mean = openings.guarantee.reshape(-1, len(counts)) @ counts / counts.sum()
    tolerance, even = openings.tolerance, games["lead"].to_numpy() == 0
    yield check_errors(
        tables.GAMES, "values are the mean of their openings", value - mean, tolerance
    )
    yield check_errors(tables.GAMES, "even games are worth 0", value[even], bound[even])
    largest = max(allowed_gap(sum(map(abs, problem.decks[0]))), tolerance)
    excess = bound - np.clip(bound, 0, problem.tolerance or (problem.cards + 1) * largest)
    yield check_errors(
        tables.GAMES,
        "error bounds are as small as was asked"
        if problem.tolerance
        else "error bounds are as small as the certificates",
        excess,
        0,
    )


def _opening_laws(stack: Stack, ranges: bool) -> Iterator[Check]:
    mine, rivals = stack.by_bid("probability"), stack.by_bid("rival_probability")
    earnings = np.einsum("grc,gc->gr", stack.payoffs, rivals)
    gap, misstated = earnings.max(axis=1) - stack.guarantee, earnings - stack.by_bid("bid_value")
    table, tolerance = tables.OPENINGS, stack.tolerance
    yield check_errors(
        table, "probabilities sum to 1", _mix_fault(np.vstack([mine, rivals])), MAX_GAP
    )
    yield check_errors(table, "strategies guarantee their values", gap, tolerance)
    yield check_errors(tables.PAYOFFS, "payoffs give the bids' values", misstated, tolerance)
    if ranges:
        least, most = stack.by_bid("probability_min"), stack.by_bid("probability_max")
        outside = np.minimum(np.minimum(mine - least, most - mine), np.minimum(least, 1 - most))
        yield check_errors(
            table, "ranges hold their probabilities", np.minimum(outside, 0), MAX_GAP
        )


def _later_stacks(problem: Problem, rows: Rows) -> list[Stack]:
    def of_round(table: Table, played: int) -> pa.Table:
        return rows[table.name].filter(rows[table.name]["round"].to_numpy() == played + 1)

    return [
        Stack(
            of_round(tables.POSITIONS, played),
            of_round(tables.POSITION_PAYOFFS, played),
            problem.cards - played,
        )
        for played in range(1, problem.depth + 1)
    ]


def _later_laws(stacks: list[Stack]) -> Iterator[Check]:
    tolerance = max(stack.tolerance for stack in stacks)
    sums = [_mix_fault(stack.by_bid("probability")) for stack in stacks]
    short = [(stack.by_bid("value") - stack.guarantee[:, None]).ravel() for stack in stacks]
    best = [stack.by_bid("bid_value").max(axis=1) - stack.guarantee for stack in stacks]
    table = tables.POSITIONS
    yield check_errors(table, "probabilities sum to 1", np.concatenate(sums), MAX_GAP)
    yield check_errors(table, "strategies guarantee their values", np.concatenate(short), tolerance)
    name = "payoffs give the best bid's value"
    yield check_errors(tables.POSITION_PAYOFFS, name, np.concatenate(best), tolerance)


def _solve_again(problem: Problem, rows: Rows, tolerance: float) -> Iterator[Check]:
    """Check stored payoffs and values against the exact solver, sampling if games are many."""
    exact = ExactValues(problem.rules)
    games = rows[tables.GAMES.name]
    bound = min(float(games["error_bound"].to_numpy().max()), problem.tolerance or tolerance)
    starts = list(itertools.product(problem.decks, problem.leads))
    most = _MOST_SOLVED_AGAIN[problem.rules.face_up] * 4 ** (MOST_EXACT_CARDS - problem.cards)
    name, sample = "agrees with the exact solver", set(starts)
    if len(starts) > most:
        name += f" in a sample of {most:,} of its {len(starts):,} games"
        sample = set(random.Random(0).sample(starts, most))
    openings = [
        written.Decision(deck, lead, Position(problem.mine, problem.theirs, deck, lead), prize)
        for deck, lead in starts
        for prize in sorted(set(problem.rules.upcards(deck)))
    ]
    later = [*itertools.chain(*written.later_decisions(problem, written.pages_of(problem)))]
    values = [
        exact.value(Position(problem.mine, problem.theirs, *s)) for s in starts if s in sample
    ]
    found = games["value"].to_numpy()[[start in sample for start in starts]]
    yield check_errors(tables.GAMES, name, found - np.array(values, float), bound)
    for table, decisions in ((tables.PAYOFFS, openings), (tables.POSITION_PAYOFFS, later)):
        if decisions:
            chosen = [(each.deck, each.head_start) in sample for each in decisions]
            matrices = (exact.payoffs(*each[2:]) for each in itertools.compress(decisions, chosen))
            payoffs = [payoff for matrix in matrices for row in matrix for payoff in row]
            sizes = [len(each.position.mine) ** 2 for each in decisions]
            found = rows[table.name]["payoff"].to_numpy()[np.repeat(chosen, sizes)]
            yield check_errors(table, name, found - np.array(payoffs, float), bound)


def _mix_fault(mixes: np.ndarray) -> np.ndarray:
    return np.abs(mixes.sum(axis=1) - 1) - np.minimum(mixes.min(axis=1), 0)


def check_errors(
    table: Table, name: str, faults: np.ndarray, tolerance: float | np.ndarray
) -> Check:
    """Return a `Check` that fails if any deviation in `faults` is NaN or exceeds the tolerance."""
    broken = np.abs(faults)[~(np.abs(faults) <= tolerance)]
    failure = f"it fails in {len(broken):,} places, by up to {broken.max(initial=0):.2g}"
    return Check(table.name, name, failure if len(broken) else None)
