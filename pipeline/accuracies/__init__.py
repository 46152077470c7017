"""What the truel and the shootout share: sweeping a design whose axes are the seats' accuracies."""

from gamesweep.pipeline.accuracies.block import Block, block_of, unit_cube
from gamesweep.pipeline.accuracies.partition import PointsPartition
from gamesweep.pipeline.accuracies.refined import refined_game
from gamesweep.pipeline.accuracies.section import PointsSection

__all__ = ["Block", "PointsPartition", "PointsSection", "block_of", "refined_game", "unit_cube"]
