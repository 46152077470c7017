"""The shootout's chapter of the report."""

from functools import partial

from gamesweep.pipeline.report.chapter import Chapter
from gamesweep.pipeline.report.shootout import air, explorer, headlines, maps, shares
from gamesweep.solvers.shootout.rules import RULES

_TERMS = {
    "The air is best": "Whether holding is strictly better than firing at a seat's first turn. "
    "Always and never are proved for every stationary equilibrium. Depends means that two "
    "certified equilibria disagree, and open that neither was proved nor shown.",
    "Air gain": "A seat's payoff if it holds at its first turn, less that if it fires at its best "
    "victim, in the one equilibrium that is reported.",
    "Wins, survives, payoff": "The chance of being the lone survivor, the chance of standing at "
    "the end, and the expected worth of that.",
    "The default rules": ", ".join(f"{name} {rule.default}" for name, rule in RULES.items()) + ".",
    **{name.capitalize(): f"{rule.description}." for name, rule in RULES.items()},
    "Firing": "Fixed: turns go in seat order. Random: each turn goes to a seat drawn at random. "
    "Simultaneous: all fire at once. Reshuffled: each round, everybody fires once in a new random "
    "order. Lot: one order is drawn at the start, and kept.",
    "Worth": "What surviving pays when 1, 2, 3, ... stand at the end. Lone: 1, 0, 0. Share: 1, "
    "1/2, 1/3. Survive: 1, 1, 1. A list gives the amounts.",
}

CHAPTER = Chapter(
    place=2,
    title="The shootout",
    rules="The truel with any number of players. On a turn each fires at a rival or holds, which "
    "is a shot into the air, and one hit removes a player. Bullets may be limited, and surviving "
    "together may pay. The figures show each seat's opening: its first turn, if nobody has fallen.",
    table="shootout_points",
    headlines=headlines.headlines,
    tallies=headlines.tallies,
    space=explorer.space,
    terms=_TERMS,
    figures={
        "shootout-air-map": air.default_map,
        "shootout-opening": partial(air.default_map, one_equilibrium=True),
        "shootout-ranks": shares.holding_by_rank,
        "shootout-holders": maps.holders,
        "shootout-air": maps.weakests_air,
        "shootout-mixing": maps.mixing,
        "shootout-bullets": shares.air_by_bullets,
        "shootout-winners": shares.winners_by_rank,
    },
    precision="In the shootout every play is certified: no seat could gain 1e-9 by changing it. A "
    "point for which no equilibrium was found is unsolved, and is counted apart.",
    bounds="""\
SELECT players, count(*) AS points, count(*) FILTER (status = 'unsolved') AS unsolved,
  max(regret) AS largest_regret
FROM shootout_points GROUP BY ALL ORDER BY ALL""",
)
