"""Two-player zero-sum matrix games."""

from gamesweep.solvers.matrix.api import solve
from gamesweep.solvers.matrix.exact import Solution

__all__ = ["Solution", "solve"]
