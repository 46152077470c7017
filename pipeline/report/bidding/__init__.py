"""The bidding game's chapter of the report."""

from gamesweep.pipeline.report.bidding import charts, explorer, headlines, trends
from gamesweep.pipeline.report.chapter import Chapter, Entry

_RULES = ("cards", "ordering", "ties", "negative", "lead")

CHAPTER = Chapter(
    place=3,
    title="The bidding game",
    rules="In Goofspiel two players hold equal hands of cards. A prize is turned up, both bid a "
    "card in secret, the higher bid takes the prize, and both bids are spent. The best play is "
    "usually to mix several bids at random.",
    table="bidding_openings",
    headlines=headlines.headlines,
    tallies=lambda source: {"bidding_openings": headlines.TALLY},
    entries=(
        Entry("opening", charts.opening, explorer.openings, options=_RULES),
        Entry("payoffs", charts.payoffs, options=("objective", *_RULES)),
        Entry("openings-by-cards", trends.openings_by_cards, options=("ties", "negative", "lead")),
        Entry("mean-bids", trends.mean_bids, options=("ties", "negative", "lead")),
        Entry(
            "first-bid-by-order",
            trends.first_bid_by_order,
            options=("cards", "ties", "negative", "lead"),
        ),
        Entry("head-starts", trends.head_starts, options=("cards", "ties", "negative")),
    ),
    precision="In the bidding game every value is certified. The bound covers values and payoffs, "
    "not probabilities.",
    bounds="""\
SELECT objective, min(cards) AS fewest_cards, max(cards) AS most_cards,
  count(*) AS games, max(error_bound) AS largest_error_bound
FROM bidding_games GROUP BY ALL ORDER BY ALL""",
)
