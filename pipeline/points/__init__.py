"""Designs: the sets of parameter combinations (points) at which a game or function is swept."""

from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.grid import Grid
from gamesweep.pipeline.points.parameters import read_design
from gamesweep.pipeline.points.sample import Sample
from gamesweep.pipeline.points.table import PointTable
from gamesweep.pipeline.points.unions import grow, union

__all__ = ["Design", "Grid", "PointTable", "Sample", "grow", "read_design", "union"]
