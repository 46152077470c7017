"""A `Policy`, a `Bot` and an `Agent` that play OpenSpiel's Goofspiel, by default optimally."""

from gamesweep.solvers.bidding.openspiel import *  # noqa: F403
from gamesweep.solvers.bidding.openspiel import __all__ as __all__
