"""Two-player zero-sum matrix games."""

from solvers.matrix.api import solve
from solvers.matrix.exact import Solution

__all__ = ["Solution", "solve"]
