"""The tournament's chapter of the report."""

from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.tournament import tables

CHAPTER = Chapter(
    place=4,
    title="A tournament",
    rules="Strategies for the bidding game play each other in pairs. A strategy's score is its "
    "chance of winning, plus half its chance of a draw.",
    table="tournament",
    headlines=tables.headlines,
    tallies=lambda source: {"tournament": tables.TALLY},
    figures={
        "cross-table": tables.cross_table,
        "margin-table": tables.margin_table,
    },
    precision="A tournament's match either counts every possible game, or is sampled and has "
    "standard errors.",
    bounds="""\
SELECT cards, count(*) AS matches, count(*) FILTER (NOT exact) AS sampled,
  max(error) AS largest_standard_error_of_a_margin
FROM tournament GROUP BY ALL ORDER BY ALL""",
)
