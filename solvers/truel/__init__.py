"""The truel: three players take shots, and each wants to be the lone survivor."""

from solvers.truel.api import evaluate, simulate, solve
from solvers.truel.exact import Play, Solution
from solvers.truel.frontier import threshold
from solvers.truel.simulation import Simulation

__all__ = ["Play", "Simulation", "Solution", "evaluate", "simulate", "solve", "threshold"]
