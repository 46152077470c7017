"""Sweep games over their parameters into Parquet, or solve one case.

gamesweep.sweep(lambda a, b: a * b, {"a": [1, 2], "b": [3, 4]}, out="outputs/mine")
results = gamesweep.run("demo")
results.sql("select count(*) from truel")
gamesweep.report.air_map(results)
gamesweep.truel.solve(["1/3", "2/3", 1])
"""

import importlib
import sys
from types import ModuleType

from gamesweep.pipeline.api import open_results, run, sweep
from gamesweep.pipeline.errors import PartialRunWarning, RunError
from gamesweep.pipeline.results import Results
from gamesweep.solvers import bidding, matrix, shootout, stochastic, truel
from gamesweep.solvers.errors import InputError

__all__ = [
    "InputError",
    "PartialRunWarning",
    "Results",
    "RunError",
    "bidding",
    "matrix",
    "open_results",
    "run",
    "shootout",
    "stochastic",
    "sweep",
    "truel",
]

# `from gamesweep.truel import solve` works too.
for _name in __all__:
    if isinstance(_module := globals()[_name], ModuleType):
        sys.modules[f"{__name__}.{_name}"] = _module


def __getattr__(name: str) -> ModuleType:
    """Import `report` and `openspiel` on first use, since they need Matplotlib and OpenSpiel."""
    if name not in ("report", "openspiel"):
        raise AttributeError(f"module 'gamesweep' has no attribute {name!r}")
    return importlib.import_module(f"gamesweep.{name}")
