"""What the atlas holds, in the order of its page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.report.bidding import charts as bidding_charts
from pipeline.report.bidding import explorer as bidding_explorer
from pipeline.report.bidding import headlines as bidding_headlines
from pipeline.report.bidding import trends
from pipeline.report.chart import Chart
from pipeline.report.source import Source
from pipeline.report.truel import charts as truel_charts
from pipeline.report.truel import explorer as truel_explorer
from pipeline.report.truel import headlines as truel_headlines
from pipeline.report.truel import surface


@dataclass(frozen=True)
class Entry:
    name: str
    """Of its files, and of its place on the page."""
    chart: Callable[[Source], Chart]
    explorer: Callable[[Source], dict[str, Any]] | None = None
    """The data for a view that the reader can change: `assets/<name>.html` and `.js`."""


@dataclass(frozen=True)
class Chapter:
    title: str
    rules: str
    table: str
    """A run has the chapter if it has this table."""
    headlines: Callable[[Source], list[str]]
    tally: str
    """The SQL behind the headlines' counts."""
    entries: Sequence[Entry]


CHAPTERS = (
    Chapter(
        "The truel",
        "Three players shoot until one is left, each with an accuracy of his own. While all three "
        "stand, a player may fire at either rival or waste the shot in the air. The maps show "
        "equilibrium play.",
        "truel",
        truel_headlines.headlines,
        truel_headlines.TALLY,
        (
            Entry("air-map", truel_charts.air_map, truel_explorer.air_map),
            Entry("frontier-surface", surface.frontier_surface, truel_explorer.frontier_surface),
            Entry("winner-map", truel_charts.winner_map),
            Entry("forbidding-cost", truel_charts.forbidding_cost),
            Entry("peace-map", truel_charts.peace_map),
            Entry("firing-rules", truel_charts.firing_rules),
        ),
    ),
    Chapter(
        "The bidding game",
        "In Goofspiel two players hold equal hands of cards. A prize is turned up, both bid a card "
        "in secret, the higher bid takes the prize, and both bids are spent. The best play is "
        "usually to mix several bids at random.",
        "bidding_openings",
        bidding_headlines.headlines,
        bidding_headlines.TALLY,
        (
            Entry("opening", bidding_charts.opening, bidding_explorer.openings),
            Entry("payoffs", bidding_charts.payoffs),
            Entry("openings-by-cards", trends.openings_by_cards),
            Entry("mean-bids", trends.mean_bids),
            Entry("first-bid-by-order", trends.first_bid_by_order),
            Entry("head-starts", trends.head_starts),
        ),
    ),
)
