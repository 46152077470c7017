"""Turn solved bidding games into table rows.

Each table lists matrix games one after another. A game's *labels* (the columns that identify it)
are repeated for each of its bids, or for each pair of bids.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.columns import numbers, words
from gamesweep.pipeline.sweeps.bidding import tables
from gamesweep.solvers.bidding.compiled import Values
from gamesweep.solvers.bidding.estimates.reach import next_positions
from gamesweep.solvers.bidding.game.inputs import spell_cards
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.matrix.certified import solve_many
from gamesweep.solvers.matrix.kernel import Certified
from gamesweep.solvers.matrix.ranges import probability_ranges

Columns = dict[str, np.ndarray | pa.Array]

_ROUND_OFF = 1e-13


class Decision(NamedTuple):
    """A position after the first round with a prize turned up, and the game in which it arises."""

    deck: Prizes
    head_start: int
    position: Position
    prize: int


class Page(NamedTuple):
    """The positions of one bidding game in which my hand is `mine`. Their rows are adjacent."""

    deck: Prizes
    head_start: int
    mine: Prizes


def rows_of(values: Values, ranges: bool, *later: Mapping[str, pa.Table]) -> dict[str, pa.Table]:
    """Return the rows of each result table for solved bidding games, by table name.

    `later` holds the rows for the rounds after the first, if other tasks have built them already.
    """
    if values.problem.depth and not later:
        later = (later_rows(values, pages_of(values.problem)),)
    names = later[0] if later else ()
    joined = {name: pa.concat_tables(each[name] for each in later) for name in names}
    return _opening_rows(values, ranges) | joined


def game_labels(problem: Problem) -> Columns:
    decks = _spelt(problem.decks)
    leads = np.tile(problem.leads, len(decks))
    return {**_repeat({"prizes": decks}, len(problem.leads)), "lead": leads}


def opening_labels(problem: Problem) -> Columns:
    if problem.rules.face_up:
        firsts = np.array([deck[:1] for deck in problem.decks])
    else:
        firsts = np.array([sorted(set(problem.decks[0]))])
    prizes = np.repeat(firsts, len(problem.leads), axis=0).ravel()
    return {**_repeat(game_labels(problem), firsts.shape[1]), "prize": prizes}


def first_prize_counts(problem: Problem) -> np.ndarray:
    """Count the copies of each distinct prize that can come first, in ascending order."""
    counts = Counter(problem.rules.upcards(problem.decks[0]))
    return np.array([counts[prize] for prize in sorted(counts)])


def _opening_rows(values: Values, ranges: bool) -> dict[str, pa.Table]:
    problem = values.problem
    payoffs = values.opening_payoffs().reshape(-1, problem.cards, problem.cards)
    solved = _solve(payoffs)
    counts = first_prize_counts(problem)
    games = {
        "value": solved.value.reshape(-1, len(counts)) @ counts / counts.sum(),
        "error_bound": values.error_bound + solved.gap.reshape(-1, len(counts)).max(axis=1),
    }
    least = most = pa.nulls(solved.strategy.size, pa.float64())
    if ranges:
        mixes = solved.strategy, solved.rival_strategy
        least, most = map(np.ravel, probability_ranges(payoffs, *mixes, values.error_bound))
    labels = opening_labels(problem)
    hands = np.broadcast_to(np.array(problem.mine, np.int32), solved.strategy.shape)
    openings = {
        **for_each_bid(labels, hands),
        **_mix(payoffs, solved),
        "rival_probability": solved.rival_strategy.ravel(),
        "probability_min": least,
        "probability_max": most,
    }
    return {
        tables.GAMES.name: _table(game_labels(problem) | games),
        tables.OPENINGS.name: _table(openings),
        tables.PAYOFFS.name: _table(
            for_each_pair(labels, hands, hands) | {"payoff": payoffs.ravel()}
        ),
    }


def pages_of(problem: Problem) -> list[Page]:
    sizes = range(problem.cards - 1, problem.cards - problem.depth - 1, -1)
    hands = [hand for size in sizes for hand in itertools.combinations(problem.mine, size)]
    return list(itertools.starmap(Page, itertools.product(problem.decks, problem.leads, hands)))


def _game_and_round(page: Page) -> tuple[Prizes, int, int]:
    return page.deck, page.head_start, len(page.mine)


def later_decisions(problem: Problem, pages: Sequence[Page]) -> Iterator[list[Decision]]:
    """Yield the reachable positions with the hands in `pages`, once for each prize turned up.

    Each list holds one round of one game, in the order of the table's rows.
    """
    for (deck, lead, left), some in itertools.groupby(pages, _game_and_round):
        positions, hands = (
            [Position(problem.mine, problem.theirs, deck, lead)],
            [p.mine for p in some],
        )
        for _ in range(problem.cards - left):
            positions = next_positions(positions, problem.rules, hands)
        yield [
            Decision(deck, lead, position, prize)
            for position in positions
            for prize in sorted(set(problem.rules.upcards(position.prizes)))
        ]


def decision_labels(decisions: Sequence[Decision]) -> tuple[Columns, np.ndarray, np.ndarray]:
    """Return the columns that identify some positions of one game and round, and both hands."""
    deck, head_start, first, _ = decisions[0]
    positions = [decision.position for decision in decisions]
    mine, theirs = [each.mine for each in positions], [each.theirs for each in positions]
    labels = {
        "prizes": _spelt([deck] * len(decisions)),
        "lead": np.full(len(decisions), head_start),
        "round": np.full(len(decisions), len(deck) - len(first.mine) + 1, np.int32),
        "mine": _spelt(mine),
        "theirs": _spelt(theirs),
        "prizes_left": _spelt([position.prizes for position in positions]),
        "current_lead": np.array([position.lead for position in positions]),
        "pot": np.array([position.pot for position in positions]),
        "prize": np.array([decision.prize for decision in decisions]),
    }
    return labels, np.array(mine, np.int32), np.array(theirs, np.int32)


def _payoffs(values: Values, decisions: Sequence[Decision]) -> np.ndarray:
    alike, cards = defaultdict(list), len(decisions[0].position.mine)
    for at, decision in enumerate(decisions):
        alike[decision.position.prizes, decision.prize].append(at)
    payoffs = np.empty((len(decisions), cards, cards))
    for (_, prize), places in alike.items():
        payoffs[places] = values.payoffs_of([decisions[at].position for at in places], prize)
    return payoffs


def later_rows(values: Values, pages: Sequence[Page]) -> dict[str, pa.Table]:
    bids, pairs = [], []
    for decisions in later_decisions(values.problem, pages):
        payoffs = _payoffs(values, decisions)
        solved = _solve(payoffs)
        labels, mine, theirs = decision_labels(decisions)
        valued = labels | {"value": solved.value}
        bids.append(_table(for_each_bid(valued, mine) | _mix(payoffs, solved)))
        pairs.append(_table(for_each_pair(labels, mine, theirs) | {"payoff": payoffs.ravel()}))
    return {
        tables.POSITIONS.name: pa.concat_tables(bids),
        tables.POSITION_PAYOFFS.name: pa.concat_tables(pairs),
    }


def _solve(payoffs: np.ndarray) -> Certified:
    """Solve the games and zero any round-off, so that `probability > 0` means a bid is played."""
    solved = solve_many(payoffs)
    for mix in (solved.strategy, solved.rival_strategy):
        mix[mix < _ROUND_OFF] = 0
    return solved


def _mix(payoffs: np.ndarray, solved: Certified) -> Columns:
    return {
        "probability": solved.strategy.ravel(),
        "bid_value": np.einsum("grc,gc->gr", payoffs, solved.rival_strategy).ravel(),
    }


def for_each_bid(labels: Columns, mine: np.ndarray) -> Columns:
    return {**_repeat(labels, mine.shape[1]), "bid": mine.ravel()}


def for_each_pair(labels: Columns, mine: np.ndarray, theirs: np.ndarray) -> Columns:
    cards = mine.shape[1]
    return {
        **_repeat(labels, cards * cards),
        "bid": np.repeat(mine, cards),
        "rival_bid": np.tile(theirs, cards).ravel(),
    }


def _repeat(columns: Columns, times: int) -> Columns:
    return {
        name: np.repeat(column, times)
        if isinstance(column, np.ndarray)
        else column.take(numbers(np.repeat(np.arange(len(column), dtype=np.int32), times)))
        for name, column in columns.items()
    }


def _spelt(hands: Sequence[Prizes]) -> pa.Array:
    places = {hand: place for place, hand in enumerate(dict.fromkeys(hands))}
    chosen = np.array([places[hand] for hand in hands], np.int32)
    return words(list(map(spell_cards, places)), chosen).dictionary_decode()


def _table(columns: Columns) -> pa.Table:
    """Build an Arrow table. Adding zero turns the -0.0 of a mirrored position into 0.0."""
    arrays = [
        numbers(each + 0) if isinstance(each, np.ndarray) else each for each in columns.values()
    ]
    return pa.Table.from_arrays(arrays, names=list(columns))
