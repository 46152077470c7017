"""Any finite stochastic game, solved from a description of its rules."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gamesweep.solvers.stochastic.api import equilibria, evaluate, solve
    from gamesweep.solvers.stochastic.array_game import from_arrays
    from gamesweep.solvers.stochastic.batch import BatchSolver
    from gamesweep.solvers.stochastic.batch_solution import BatchSolution
    from gamesweep.solvers.stochastic.game import Game
    from gamesweep.solvers.stochastic.simulation import Simulation, simulate
    from gamesweep.solvers.stochastic.solution import Evaluation, Solution, Status

__all__ = [
    "BatchSolution",
    "BatchSolver",
    "Evaluation",
    "Game",
    "Simulation",
    "Solution",
    "Status",
    "equilibria",
    "evaluate",
    "from_arrays",
    "simulate",
    "solve",
]


def __getattr__(name: str) -> Any:
    """Import a public name at its first use, so that other games do not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (
        importlib.import_module(f"{__name__}.{own}")
        for own in ("api", "array_game", "batch", "simulation")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
