"""The data behind the page's openings and payoffs, for the reader to choose among."""

from dataclasses import asdict
from typing import Any

import numpy as np

from pipeline.report import palette
from pipeline.report.bidding import games, grids
from pipeline.report.bidding.charts import payoffs_sql
from pipeline.report.bidding.games import NOT_UNIQUE, Family
from pipeline.report.source import Rows, Source, literal, spread

FAMILIES = 400
ORDERS = 120
PAYOFFS = 250_000
"""About the most that the page holds. Each takes some 5 bytes of it."""

PRIZES = "<prizes>"
PRIZE = "<prize>"
"""They stand in the SQL for the reader's choice."""

_KEYS = "objective, ties, ordering, cards, lead, prizes"


def openings(source: Source) -> dict[str, Any]:
    source.require("bidding_payoffs")
    held = games.families(source)
    kept = _few_leads(held)
    shown = {family: _orders(source, family, PAYOFFS // len(kept)) for family in kept}
    rows = _rows(source, shown)
    solved, on_page = sum(family.games for family in held), sum(map(len, shown.values()))
    thinned = f"The page holds {on_page:,} of the run's {solved:,} games, evenly spaced."
    return {
        "families": [_family(family, rows.where(family=at)) for at, family in enumerate(shown)],
        "words": {"objective": games.OBJECTIVES, "ordering": games.ORDERINGS, "ties": games.TIES},
        "units": games.UNITS,
        "notes": thinned if on_page < solved else "",
        "shares": grids.PROBABILITY.stops(),
        "balances": palette.about_zero("", np.ones(1), palette.BALANCED).stops(65),
        "oneOfMany": grids.ONE_OF_MANY,
    }


def _few_leads(held: list[Family]) -> list[Family]:
    """Every rule and card count stays. Only head starts can be too many."""
    leads = sorted({family.lead for family in held})
    kept = {held[0].lead, *spread(leads, max(1, FAMILIES * len(leads) // len(held)))}
    return [family for family in held if family.lead in kept]


def _orders(source: Source, family: Family, payoffs: int) -> list[str]:
    return games.orders(source, family, max(1, min(ORDERS, payoffs // family.cards**2)))


def _rows(source: Source, shown: dict[Family, list[str]]) -> Rows:
    """A row for each game, first prize and bid, with that bid's payoffs as a list."""
    keys = [
        (at, family.objective, family.ties, family.ordering, family.cards, family.lead, prizes)
        for at, (family, orders) in enumerate(shown.items())
        for prizes in orders
    ]
    chosen = ", ".join(f"({', '.join(map(literal, game))})" for game in keys)  # type: ignore[arg-type]
    return source.rows(f"""
        WITH chosen(family, {_KEYS}) AS (VALUES {chosen}), matrices AS (
          SELECT family, prizes, prize, bid, list(round(payoff, 5) ORDER BY rival_bid) AS payoffs
          FROM bidding_payoffs JOIN chosen USING ({_KEYS}) GROUP BY ALL
        )
        SELECT family, prizes, prize, bid, probability, probability_min, probability_max, payoffs,
          {NOT_UNIQUE} AS not_unique,
          round(max(bid_value) OVER (PARTITION BY family, prizes, prize) - bid_value, 8) AS cost
        FROM bidding_openings JOIN chosen USING ({_KEYS})
          LEFT JOIN matrices USING (family, prizes, prize, bid)
        ORDER BY family, string_split(prizes, ',')::BIGINT[], prize, bid""")


def _family(family: Family, rows: Rows) -> dict[str, Any]:
    return asdict(family) | {
        "rows": {name: column for name, column in rows.columns.items() if name != "family"},
        "openingSql": (
            "SELECT prizes, prize, bid, probability, probability_min, probability_max\n"
            f"FROM bidding_openings\nWHERE {family.condition()}\nORDER BY ALL"
        ),
        "payoffsSql": payoffs_sql(family, PRIZES, PRIZE),
    }
