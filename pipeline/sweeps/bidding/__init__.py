"""Sweeps of the bidding game, with one output partition for each set of rules and deck size."""

from gamesweep.pipeline.sweeps.bidding.settings import plan
from gamesweep.pipeline.sweeps.bidding.tables import TABLES

__all__ = ["TABLES", "plan"]
