"""Draw a run's figures, and write its report."""

from gamesweep.pipeline.report import *  # noqa: F403
from gamesweep.pipeline.report import __all__ as __all__
