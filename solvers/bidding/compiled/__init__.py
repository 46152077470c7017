"""The bidding game's compiled solver. docs/bidding-solver.md follows one position through it.

The rest of the project uses only the names below. Importing this package loads Numba, so planning
uses `game/problem.py` and `estimates/cost.py` instead.
"""

from gamesweep.solvers.bidding.compiled.layers import Layer, solve, solve_layers, solve_sets
from gamesweep.solvers.bidding.compiled.stored import LAYOUT, describe, pack, unpack
from gamesweep.solvers.bidding.compiled.tablebase import Tablebase, encode_hands, list_patterns
from gamesweep.solvers.bidding.compiled.values import SolvedSet, Values, stack

__all__ = [
    "LAYOUT",
    "Layer",
    "SolvedSet",
    "Tablebase",
    "Values",
    "describe",
    "encode_hands",
    "list_patterns",
    "pack",
    "solve",
    "solve_layers",
    "solve_sets",
    "stack",
    "unpack",
]
