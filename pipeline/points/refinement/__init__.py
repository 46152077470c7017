"""Adaptive grid refinement: solve extra points only where neighbouring grid points disagree."""

from gamesweep.pipeline.points.refinement.partition import (
    DEPTH,
    WEIGHT,
    RefinedPartition,
    is_refined,
)
from gamesweep.pipeline.points.refinement.settings import Refinement, RefineSettings

__all__ = [
    "DEPTH",
    "WEIGHT",
    "RefineSettings",
    "RefinedPartition",
    "Refinement",
    "is_refined",
]
