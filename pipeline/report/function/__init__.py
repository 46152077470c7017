"""The chapter on the sweep of a user's function or game."""

from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.function import table

CHAPTER = Chapter(
    place=0,
    title="The sweep",
    rules="A function was called, or a game was solved, at each point: each combination of the "
    "parameters' values that the run lists.",
    table=table.NAME,
    headlines=table.headlines,
    space=table.space,
)
