"""Sweeps of the bidding game: a partition for each objective, tie rule, ordering and card count."""

from pipeline.sweeps.bidding.settings import plan
from pipeline.sweeps.bidding.tables import TABLES

__all__ = ["TABLES", "plan"]
