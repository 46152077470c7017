"""Draw a run's figures and its report, an HTML page also called the *atlas*, from its tables."""

from gamesweep.pipeline.report.atlas import inline, write
from gamesweep.pipeline.report.figures import (
    air_map,
    cross_table,
    firing_rules,
    first_bid_by_order,
    forbidding_cost,
    frontier_surface,
    head_starts,
    margin_table,
    mean_bids,
    opening,
    openings_by_cards,
    payoffs,
    peace_map,
    shootout_air_map,
    winner_map,
)

__all__ = [
    "air_map",
    "cross_table",
    "firing_rules",
    "first_bid_by_order",
    "forbidding_cost",
    "frontier_surface",
    "head_starts",
    "inline",
    "margin_table",
    "mean_bids",
    "opening",
    "openings_by_cards",
    "payoffs",
    "peace_map",
    "shootout_air_map",
    "winner_map",
    "write",
]
