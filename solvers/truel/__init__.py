"""The truel: three players take shots, and each wants to be the lone survivor."""

from gamesweep.solvers.truel.api import evaluate, simulate, solve
from gamesweep.solvers.truel.exact import Play, Solution
from gamesweep.solvers.truel.frontier import threshold
from gamesweep.solvers.truel.simulation import Simulation

__all__ = ["Play", "Simulation", "Solution", "evaluate", "simulate", "solve", "threshold"]
