"""The `[tournament]` section: a sweep of the function that plays one bidding match."""

from gamesweep.pipeline.sweeps.tournament.settings import TOURNAMENT, plan

TABLES = (TOURNAMENT,)

__all__ = ["TABLES", "plan"]
