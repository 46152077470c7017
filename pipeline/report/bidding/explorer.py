"""The data for the report's interactive view of a bidding game's first bids and their payoffs."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.bidding.charts import payoffs_sql
from gamesweep.pipeline.report.bidding.costs import known_ranges, optima
from gamesweep.pipeline.report.bidding.games import Family
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.source import Rows, Source, literal, one_of, spread
from gamesweep.pipeline.report.words import with_minus

FAMILIES = 400
ORDERS = 120
PAYOFFS = 200_000
"""Roughly the most bidding payoffs that the HTML report embeds. Each takes about 6 bytes."""

PRIZES = "<prizes>"
PRIZE = "<prize>"
"""Placeholders in the displayed SQL, which the report replaces with the prizes a reader picks."""

_KEYS = "objective, ties, negative, ordering, cards, lead, prizes"


def openings(source: Source) -> dict[str, Any]:
    source.require("bidding_payoffs")
    held = games.families(source)
    kept = _few_leads(held)
    shown = {family: _orders(source, family, PAYOFFS // len(kept)) for family in kept}
    rows = _rows(source, shown)
    solved, on_page = sum(family.games for family in held), sum(map(len, shown.values()))
    thinned = (
        f"The page holds {on_page:,} of the run's {solved:,} games, evenly spaced. To draw "
        "another, give its prizes and lead to gamesweep.report.opening or payoffs."
    )
    return {
        "families": [
            asdict(family) | _sql(family, orders) | _matrices(family, rows.where(family=at))
            for at, (family, orders) in enumerate(shown.items())
        ],
        "words": games.WORDS,
        "notes": thinned if on_page < solved else "",
        "shares": palette.stops(palette.SHARE),
        "balances": palette.stops(palette.BALANCED, 65),
    }


def _few_leads(held: list[Family]) -> list[Family]:
    """Thin the bidding games for the report by keeping only some values of the starting lead."""
    leads = sorted({family.lead for family in held})
    kept = {held[0].lead, *spread(leads, max(1, FAMILIES * len(leads) // len(held)))}
    return [family for family in held if family.lead in kept]


def _orders(source: Source, family: Family, payoffs: int) -> list[str]:
    return games.orders(source, family, max(1, min(ORDERS, payoffs // family.cards**2)))


def _rows(source: Source, shown: dict[Family, list[str]]) -> Rows:
    """Query a row for each bidding game, first prize and bid, with that bid's payoffs as a list."""
    keys = [
        (at, each.objective, each.ties, each.negative, each.ordering, each.cards, each.lead, prizes)
        for at, (each, orders) in enumerate(shown.items())
        for prizes in orders
    ]
    chosen = ", ".join(f"({', '.join(map(literal, game))})" for game in keys)  # type: ignore[arg-type]
    return source.rows(f"""
        WITH chosen(family, {_KEYS}) AS (VALUES {chosen}), matrices AS (
          SELECT family, prizes, prize, bid, list(payoff ORDER BY rival_bid) AS payoffs
          FROM bidding_payoffs JOIN chosen USING ({_KEYS}) GROUP BY ALL
        )
        SELECT family, prizes, prize, bid, probability, rival_probability, payoffs, error_bound
        FROM bidding_openings JOIN chosen USING ({_KEYS}) JOIN bidding_games USING ({_KEYS})
          JOIN matrices USING (family, prizes, prize, bid)
        ORDER BY family, string_split(prizes, ',')::BIGINT[], prize, bid""")


def _sql(family: Family, orders: list[str]) -> dict[str, str]:
    thinned = f"\n  AND {one_of('prizes', orders)}" if len(orders) < family.games else ""
    return {
        "openingSql": "SELECT prizes, prize, bid, probability, probability_min, probability_max\n"
        f"FROM bidding_openings\nWHERE {family.condition()}{thinned}\nORDER BY ALL",
        "payoffsSql": payoffs_sql(family, PRIZES, PRIZE),
    }


def _matrices(family: Family, rows: Rows) -> dict[str, Any]:
    """Return the first-round payoff matrices and optimal strategies of a family of bidding games.

    There is one matrix for each order of prizes or first prize. The ranges over all optimal
    strategies are computed from the payoffs, because no table has the rival's ranges, and many runs
    have none at all.
    """
    cards, error = family.cards, float(rows["error_bound"].max())
    payoffs = np.stack(rows["payoffs"].tolist()).reshape(-1, cards, cards)
    mine, theirs = (rows[name].reshape(-1, cards) for name in ("probability", "rival_probability"))
    values = np.einsum("grc,gc->gr", payoffs, theirs)
    columns = {
        "payoffs": payoffs,
        "mine": mine,
        "theirs": theirs,
        "costs": values.max(axis=1, keepdims=True) - values,
    }
    if ranges := known_ranges(payoffs, mine, theirs, error):
        (columns["least"], columns["most"]), (columns["leastCosts"], columns["mostCosts"]) = ranges
    bids, deck = rows["bid"][:cards], ", ".join(map(with_minus, games.deck(family.prizes)))
    return {
        "bids": bids,
        "notes": f"The prizes are {deck}. " * (family.ordering == "shuffled")
        + f"Each payoff is mine: {games.UNITS[family.objective]}.",
        "matrices": [
            {"prizes": rows["prizes"][at * cards], "prize": rows["prize"][at * cards]}
            | {"optima": optima(bids, ranges, at, error)}
            | {name: column[at].round(8) + 0.0 for name, column in columns.items()}
            for at in range(len(payoffs))
        ],
    }
