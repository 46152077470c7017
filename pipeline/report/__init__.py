"""Draw a run's figures and its report, an HTML page also called the *atlas*, from its tables.

Each figure's function takes an opened run, and returns a Matplotlib `Figure`. It raises
`InputError` if the run lacks the data. An option left as None takes the run's value that is nearest
to the game's default rules.

| option | meaning |
|---|---|
| `strong` | The strongest's accuracy in a truel. `air_map` and `peace_map` take several |
| `firing`, `air` | The truel's rules, as in a config |
| `cycle` | "WMS" or "WSM": the order of turns by Weakest, Middle and Strongest. By default, both |
| `lineup` | A seating, such as "MWS". By default the weakest opens |
| `cards` | The cards in each hand. By default the most, or up to four sizes of a tournament |
| `objective`, `ordering`, `ties`, `negative`, `lead` | The bidding game's rules, as in a config |
| `prizes` | One face-up order of the prizes, such as `[3, 1, 2]` |
| `prize` | The first prize. By default, the highest that can come first |

Examples
--------
>>> import gamesweep
>>> results = gamesweep.run({"bidding": {"cards": [2, 3]}}, "outputs/bids", progress=False)
>>> gamesweep.report.payoffs(results, prize=2).get_suptitle()
'The payoffs when the first prize is 2'
"""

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
