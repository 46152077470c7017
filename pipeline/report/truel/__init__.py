"""The truel's chapter of the report."""

from gamesweep.pipeline.report.chapter import Chapter, Entry
from gamesweep.pipeline.report.truel import charts, explorer, headlines, surface

CHAPTER = Chapter(
    place=1,
    title="The truel",
    rules="Three players shoot until one is left, each with an accuracy of his own. While all "
    "three stand, a player may fire at either rival or waste the shot in the air. The maps show "
    "equilibrium play.",
    table="truel",
    headlines=headlines.headlines,
    tallies=headlines.tallies,
    entries=(
        Entry("air-map", charts.air_map, explorer.air_map, plotly=True, options=["firing"]),
        Entry("frontier-surface", surface.frontier_surface, explorer.frontier_surface, plotly=True),
        Entry("winner-map", charts.winner_map, options=["firing", "air"]),
        Entry("forbidding-cost", charts.forbidding_cost, options=["firing"]),
        Entry("peace-map", charts.peace_map, options=["firing"]),
        Entry("firing-rules", charts.firing_rules, options=["air"]),
    ),
    precision="In the truel, the targets and the verdict on the air are exact, and each chance "
    "holds twelve digits. The equilibria are pure and stationary. Chances within 10⁻¹² of each "
    "other are drawn as equal.",
)
