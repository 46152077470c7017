"""The truel's chapter of the report."""

from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.truel import charts, explorer, headlines, surface

CHAPTER = Chapter(
    place=1,
    title="The truel",
    rules="Three players shoot until one is left, each with an accuracy of his own. While all "
    "three stand, a player may fire at either rival or waste the shot in the air. The maps show "
    "equilibrium play.",
    table="truel",
    headlines=headlines.headlines,
    tallies=lambda run: {
        "truel": headlines.tally_sql(run),
        "truel_equilibria": headlines.EQUILIBRIA,
    },
    space=explorer.space,
    terms={
        "Gain from the air": "The weakest's chance of winning if he shoots into the air, less that "
        "if he fires at the strongest. In fixed order it is counted from his own first turn. From "
        "the start it is smaller, by the chance that all three still stand at that turn.",
        "Frontier": "The exact border between where the weakest fires and where he takes the air. "
        "A band of accuracies has one for each of its edges.",
        "Price of peace": "The least that an endless standoff must be worth to each player, where "
        "a win is worth 1, for all three to keep shooting into the air.",
        "Seating": "The players by accuracy in seat order, which in fixed order is that of turns.",
    },
    figures={
        "air-map": charts.air_map,
        "frontier-surface": surface.frontier_surface,
        "winner-map": charts.winner_map,
        "forbidding-cost": charts.forbidding_cost,
        "peace-map": charts.peace_map,
        "firing-rules": charts.firing_rules,
    },
    precision="In the truel, the targets and the verdict on the air are exact, and each chance "
    "holds twelve digits. The equilibria are pure and stationary. Chances within 10⁻¹² of each "
    "other are drawn as equal.",
)
