"""What the explorer shows of the truel: its results by rank, the frontier and the puzzle's star."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gamesweep.pipeline.report.explorer import Column, Guide, Part, Space
from gamesweep.pipeline.report.source import Source, labels_sql
from gamesweep.pipeline.report.truel import charts, headlines, maps
from gamesweep.pipeline.report.truel.maps import CLASSIC, FIRINGS, LINEUPS, cycle_of, rules_held
from gamesweep.pipeline.sweeps.truel.tables import TRUEL
from gamesweep.solvers.truel.rules import RANKS, Cycle

MOST_ROWS = 230_000

_AXES = [
    Column("firing", "Firing", words={key: words.capitalize() for key, words in FIRINGS.items()}),
    Column("air", "The air"),
    Column("lineup", "Seating", words={one: maps.turns(one).capitalize() for one in LINEUPS}),
    Column("strong", "Strongest shot's accuracy"),
    Column("middle", maps.MIDDLE),
    Column("weak", maps.WEAKEST),
]
_TARGETS = {rank: f"the {player}" for rank, player in RANKS.items()}
_ALL_STAND = " * ".join(
    f"if(instr(lineup, 'W') > {seat} AND target{seat} > 0, 1 - x{seat}, 1)" for seat in (1, 2)
)
"""In fixed order, the chance that nobody is hit before the weakest's first turn."""
_EQUILIBRIA = """(
    SELECT nullif(count(DISTINCT (e.target1, e.target2, e.target3)), 0) FROM truel_equilibria e
    WHERE e.firing = truel.firing AND e.air = truel.air
      AND e.x1 = truel.x1 AND e.x2 = truel.x2 AND e.x3 = truel.x3
  )"""
_COMMAND = (
    "'gamesweep truel ' || lineup.replace('W', '{weak} ').replace('M', '{middle} ')"
    ".replace('S', '{strong} ') || '--firing ' || firing || ' --air ' || air"
)


def space(source: Source) -> Space:
    held = rules_held(source)
    # Both rules for the air are thinned alike, so that a ban's cost is known at each point.
    sizes: Counter[str] = Counter()
    for row in source.records(headlines.tally_sql(source)):
        sizes[row["firing"]] += row["points"]
    airs = {firing: [air for rule, air in held if rule == firing] for firing in sizes}
    keys = {f: {"firing": f} | ({} if airs[f][1:] else {"air": airs[f][0]}) for f in sizes}
    return Space(
        title="The truel, point by point",
        table="truel",
        axes=_AXES,
        results=list(_results(source, compares_air=len(held) > len(sizes))),
        parts=[Part(keys[firing], size) for firing, size in sizes.items()],
        most_rows=MOST_ROWS,
        failure="CASE WHEN win1 IS NULL THEN 'No pure equilibrium' END",
        command=_COMMAND,
        shown=["middle", "weak"],
        start={"firing": "fixed", "air": "allowed", "lineup": "WMS"}
        | dict(reversed(CLASSIC.items())),
        guides=_guides,
    )


def _results(source: Source, compares_air: bool) -> Iterator[Column]:
    gain, winners = charts.GAIN_SQL, charts.WINNERS
    yield Column("gain", "The weakest's gain from the air", gain, colouring=charts.GAIN)
    late = "firing = 'fixed' AND lineup[1] <> 'W'"
    from_start = f"CASE WHEN {late} THEN air_gain * {_ALL_STAND} END"
    yield Column("gain_from_start", "That gain, from the start", from_start, colouring=charts.GAIN)
    names = _TARGETS | {"tie": "a tie", "none": "unknown"}
    yield Column("likeliest", "The likeliest winner", headlines.LIKELIEST, names, winners)
    yield Column("peace_price", "The price of peace", colouring=charts.PRICE)
    wins = {rank: f"[win1, win2, win3][instr(lineup, '{rank}')]" for rank in RANKS}
    for rank, player in RANKS.items():
        target = f"[target1, target2, target3][instr(lineup, '{rank}')]"
        aim = f"if({target} = 0, 'the air', lineup[{target}])"
        yield Column(f"{player}_aim", f"The {player} fires at", aim, _TARGETS)
        yield Column(f"{player}_win", f"The {player} wins with chance", wins[rank])
    for rank, player in RANKS.items() if compares_air else ():
        free, banned = (
            f"max({wins[rank]}) FILTER (air = '{air}')\n"
            "    OVER (PARTITION BY firing, lineup, strong, middle, weak)"
            for air in ("allowed", "forbidden")
        )
        label = f"A ban of the air changes the {player}'s chance by"
        yield Column(f"{player}_ban", label, f"round({banned} - {free}, 12)", {}, charts.CHANGE)
    if "truel_equilibria" in source.tables:
        yield Column("equilibria", "Pure equilibria", _EQUILIBRIA)
    if labels := labels_sql(source, TRUEL):
        yield Column("labels", "Labels", labels)


def _guides(stops: Mapping[str, Sequence[Any]]) -> Iterator[Guide]:
    for cycle in Cycle:
        lineups = [lineup for lineup in LINEUPS if cycle_of(lineup) == cycle]
        when = {"firing": ["fixed"], "air": ["allowed"], "lineup": lineups}
        for strong in (value for value in stops["strong"] if 0 < value <= 1):
            middle, weak = maps.frontier(cycle, strong)
            yield Guide(
                "Exact frontier", {"middle": middle, "weak": weak}, when | {"strong": [strong]}
            )
        if cycle == "WMS":
            star = {name: [CLASSIC[name]] for name in ("middle", "weak")}
            typed = {"weak": "1/3", "middle": "2/3", "strong": "1"}
            yield Guide(maps.CLASSIC_WORDS, star, when | {"strong": [1]}, typed)
