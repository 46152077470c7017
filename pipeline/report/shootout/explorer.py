"""What the explorer shows of the shootout: a row for each seat of each point."""

import contextlib
from collections.abc import Iterator
from typing import Any

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.drawing.palette import Colouring
from gamesweep.pipeline.report.explorer import Column, Part, Space
from gamesweep.pipeline.report.shootout import air, cuts, fights
from gamesweep.pipeline.report.shootout.fights import DEFAULT_RULES, POINTS
from gamesweep.pipeline.report.source import NothingToDraw, Source, labels_sql, literal
from gamesweep.pipeline.sweeps.shootout import tables

ROWS_ALONE, ROWS_BESIDE_THE_TRUEL = 1_500_000, 600_000

_AIM = (
    "CASE WHEN target = 0 THEN 'the air' WHEN target > 0 THEN 'seat ' || target "
    "WHEN fire > 0 THEN 'one of several' END"
)


def space(source: Source) -> Space:
    rules = fights.rule_names(source)
    tallies = sorted(fights.tallies(source), key=lambda tally: fights.plainness(tally, rules))
    keys = ["players", *rules]
    accuracies = coordinates(max(tally["players"] for tally in tallies))
    varying = [rule for rule in rules if len({tally[rule] for tally in tallies}) > 1]
    stated = [r for r in rules if any(tally[r] != DEFAULT_RULES.get(r) for tally in tallies)]
    start: dict[str, Any] = {key: tallies[0][key] for key in keys} | {"seat": 1}
    shown = accuracies[:2]
    with contextlib.suppress(NothingToDraw):
        cut = cuts.choose(source, {})
        start, shown = start | dict(cut.pinned), [cut.x, cut.y]
    kept = [*keys, "point", *accuracies, "status", "several", "settled"]
    kept += design.weights(source, POINTS)
    kept.append(f"{labels_sql(source, tables.POINTS) or 'NULL::VARCHAR'} AS labels")
    words = [f"if(players >= {seat}, '{{{x}}}', NULL)" for seat, x in enumerate(accuracies, 1)]
    for rule in stated:
        words.append(f"'--{rule} ' || nullif({rule}, {literal(DEFAULT_RULES.get(rule, ''))})")
    fixed = fights.rule_words({r: start[r] for r in rules if r not in varying}, bool(varying))
    return Space(
        title="The shootout, point by point",
        table=POINTS,
        axes=[
            Column("players", "Players", is_choice=True),
            *(Column(rule, rule.capitalize()) for rule in varying),
            *(Column(x, cuts.label(x)) for x in accuracies),
        ],
        row_keys=[Column("seat", "Seat", is_choice=True)],
        results=list(_results(source, has_other_rules=bool(stated))),
        parts=[Part({key: t[key] for key in keys}, t["points"] * t["players"]) for t in tallies],
        most_rows=ROWS_BESIDE_THE_TRUEL if "truel" in source.tables else ROWS_ALONE,
        rows=f"(SELECT {', '.join(kept)} FROM {POINTS})\n"
        f"  JOIN (SELECT {', '.join(keys)}, {', '.join(tables.SEATS.columns.names)} "
        f"FROM shootout_seats)\n  USING ({', '.join(keys)}, point)",
        failure="CASE status WHEN 'unsolved' THEN 'No equilibrium was found' END",
        command=f"concat_ws(' ', 'gamesweep shootout', {', '.join(words)})",
        shown=shown,
        start=start,
        notes=[f"With {fixed}.", *[fights.NO_VERDICTS] * (not fights.has_verdicts(source))],
    )


def _results(source: Source, has_other_rules: bool) -> Iterator[Column]:
    if fights.has_verdicts(source):
        verdict = air.verdict_sql("")
        yield Column("verdict", "The air is best", verdict, colouring=Colouring(air.VERDICTS))
    opening, openings = air.opening_sql(""), Colouring(air.OPENINGS)
    yield Column("opening", "Opening in one equilibrium", opening, colouring=openings)
    yield Column("aim", "Fires at", _AIM)
    yield Column("fire", "Chance of firing")
    gain = Colouring({0: (palette.NEITHER, "An exact tie")}, palette.SIGNED)
    yield Column("air_gain", "Air gain", colouring=gain)
    yield Column("win", "Wins")
    if has_other_rules:
        yield Column("survival", "Survives")
        yield Column("payoff", "Payoff")
    yield Column("status", "The equilibrium is")
    # In older folders, false does not prove that there is only one.
    several = "" if fights.has_verdicts(source) else "nullif(several, false)"
    yield Column("several", "Several equilibria", several)
    yield Column("unsettled", "Rounding decided a near tie", "nullif(NOT settled, false)")
    yield Column("labels", "Labels")
