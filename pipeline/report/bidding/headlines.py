"""Summarise a run's bidding games in sentences, for the top of the report."""

from collections.abc import Iterator

import numpy as np

from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.bidding.games import NOT_UNIQUE, OBJECTIVES, Family
from gamesweep.pipeline.report.source import Source, equal
from gamesweep.pipeline.report.words import listing, percent
from gamesweep.pipeline.units import count
from gamesweep.solvers.matrix.precision import UNIQUE_WIDTH

TALLY = f"""\
SELECT count(*) AS games, count(not_unique) AS with_ranges,
  count(*) FILTER (not_unique) AS with_several_optima
FROM (
  SELECT objective, ties, negative, ordering, cards, prizes, lead,
    bool_or({NOT_UNIQUE}) AS not_unique
  FROM bidding_openings GROUP BY ALL
)"""


def headlines(source: Source) -> list[str]:
    plainest = games.families(source)[0].related(source, "objective")
    return [*(_advice(source, family) for family in plainest), *_uniqueness(source)]


def _advice(source: Source, family: Family) -> str:
    (prizes,) = games.orders(source, family, 1)
    rows = source.rows(
        f"SELECT prize, bid, probability FROM bidding_openings WHERE {family.condition()} "
        f"AND {equal(prizes=prizes)} QUALIFY prize = max(prize) OVER () ORDER BY bid"
    )
    played = rows.keep(np.argsort(-rows["probability"], kind="stable"))
    played = played.keep(played["probability"] >= 1e-9)
    pairs = zip(played["bid"], played["probability"], strict=True)
    bids = [f"{bid} ({percent(probability)} of the time)" for bid, probability in pairs]
    if len(bids) > 3:
        bids[2:] = [f"{len(bids) - 2} other cards"]
    advice = (
        f"mixes the bids {listing(bids)}" if len(bids) > 1 else f"always bids {played['bid'][0]}"
    )
    when = f"the first prize is {rows['prize'][0]}"
    if family.ordering != "shuffled":
        when = f"the prizes come as {prizes.replace(',', ', ')}"
    rules = family.words("objective", "cards").lower().replace(";", ",")
    error = games.error_bound(source, family.condition())
    loose = f" The game is solved to within {error:.2g}." * (error >= UNIQUE_WIDTH)
    return (
        f"{OBJECTIVES[family.objective]} with {count(family.cards, 'card')} ({rules}), "
        f"when {when}, {'a nearly' if loose else 'an'} optimal opening {advice}.{loose}"
    )


def _uniqueness(source: Source) -> Iterator[str]:
    (tally,) = source.records(TALLY)
    solved, ranged = count(tally["games"], "game"), tally["with_ranges"]
    if not ranged:
        yield (
            f"The run solved {solved} without probability ranges, so each opening is one optimum "
            "of possibly many."
        )
        return
    several = tally["with_several_optima"]
    among = "" if ranged == tally["games"] else f" of the {ranged:,} with probability ranges"
    verb = "has" if several < 2 else "have"
    rest = " For the rest, the tables hold one optimum of possibly many." * bool(among)
    yield (
        f"The run solved {solved}; {f'{several:,}' if several else 'none'}{among} {verb} more than "
        f"one optimal opening.{rest}"
    )
