"""The shootout's chapter of the report."""

from gamesweep.pipeline.report.chapter import Chapter, Entry
from gamesweep.pipeline.report.shootout import air, explorer, headlines, maps, shares

CHAPTER = Chapter(
    place=2,
    title="The shootout",
    rules="The truel with any number of players. On a turn each fires at a rival or holds, which "
    "is a shot into the air, and one hit removes a player. Bullets may be limited, and surviving "
    "together may pay. The figures show each seat's opening: its first turn, if nobody has fallen.",
    table="shootout_points",
    headlines=headlines.headlines,
    tallies=headlines.tallies,
    entries=(
        Entry("shootout-air-map", air.default_air_map, explorer.air_map),
        Entry("shootout-ranks", shares.holding_by_rank),
        Entry("shootout-holders", maps.holders),
        Entry("shootout-air", maps.weakests_air),
        Entry("shootout-mixing", maps.mixing),
        Entry("shootout-bullets", shares.air_by_bullets),
        Entry("shootout-winners", shares.winners_by_rank),
    ),
    precision="In the shootout every play is certified: no seat could gain 1e-9 by changing it. A "
    "point for which no equilibrium was found is unsolved, and is counted apart.",
    bounds="""\
SELECT players, count(*) AS points, count(*) FILTER (status = 'unsolved') AS unsolved,
  max(regret) AS largest_regret
FROM shootout_points GROUP BY ALL ORDER BY ALL""",
)
