"""The page's interactive map of any run: two axes, a result, and a control for each other axis.

    space    what a game or a function offers to explore
    data     the rows that fit on the page, the start, and the failures
    columns  one column's values, colours and scale, packed for the page

The browser's side is in `assets/explorer`.
"""

from gamesweep.pipeline.report.explorer.data import Explorer, build
from gamesweep.pipeline.report.explorer.space import Column, Guide, Part, Space

__all__ = ["Column", "Explorer", "Guide", "Part", "Space", "build"]
