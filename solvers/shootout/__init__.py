"""The shootout: the truel with 2 to 16 players, limited bullets and shared survival."""

import importlib
from typing import TYPE_CHECKING, Any

from gamesweep.solvers.shootout.api import simulate, solve
from gamesweep.solvers.shootout.simulation import Simulation
from gamesweep.solvers.shootout.solution import Move, Opening, Policy, Solution

if TYPE_CHECKING:
    from gamesweep.solvers.shootout.many import Solutions, solve_many
    from gamesweep.solvers.shootout.reasons import Explanation, explain
    from gamesweep.solvers.shootout.thresholds import Interval, intervals

__all__ = [
    "Explanation",
    "Interval",
    "Move",
    "Opening",
    "Policy",
    "Simulation",
    "Solution",
    "Solutions",
    "explain",
    "intervals",
    "simulate",
    "solve",
    "solve_many",
]


def __getattr__(name: str) -> Any:
    """Import the names that need NumPy at their first use, so that exact answers do not wait."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (
        importlib.import_module(f"{__name__}.{own}") for own in ("many", "reasons", "thresholds")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
