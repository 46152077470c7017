"""The bidding game's chapter of the report."""

from gamesweep.pipeline.report.bidding import charts, explorer, headlines, trends
from gamesweep.pipeline.report.chapter import Chapter

CHAPTER = Chapter(
    place=3,
    title="The bidding game",
    rules="In Goofspiel two players hold equal hands of cards. A prize is turned up, both bid a "
    "card in secret, the higher bid takes the prize, and both bids are spent. The best play is "
    "usually to mix several bids at random.",
    table="bidding_openings",
    headlines=headlines.headlines,
    tallies=lambda source: {"bidding_openings": headlines.TALLY},
    figures={
        "opening": charts.opening,
        "payoffs": charts.payoffs,
        "openings-by-cards": trends.openings_by_cards,
        "mean-bids": trends.mean_bids,
        "first-bid-by-order": trends.first_bid_by_order,
        "head-starts": trends.head_starts,
    },
    views={"opening": explorer.openings},
    precision="In the bidding game every value is certified. The bound covers values and payoffs, "
    "not probabilities.",
    bounds="""\
SELECT objective, min(cards) AS fewest_cards, max(cards) AS most_cards,
  count(*) AS games, max(error_bound) AS largest_error_bound
FROM bidding_games GROUP BY ALL ORDER BY ALL""",
)
