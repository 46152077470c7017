"""The truel's maps: the query, the colours and the titles of each."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import Normalize

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.chart import Chart, Panel
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, equal, one_of
from gamesweep.pipeline.report.truel import captions, maps
from gamesweep.pipeline.report.truel.cube import (
    FIRINGS,
    Accuracy,
    Cube,
    Slice,
    find,
    rules_held,
    turns,
)
from gamesweep.pipeline.report.truel.headlines import LIKELIEST, air_under_other_rules
from gamesweep.solvers.numbers import parse_word
from gamesweep.solvers.truel.rules import RANKS, Cycle

Strong = Accuracy | Sequence[Accuracy] | None
Pieces = dict[tuple[str, Slice], Rows]

UNSOLVED = {"none": (palette.UNKNOWN, "No pure equilibrium")}
VERDICTS = {"indifferent": (palette.NEITHER, "Indifferent (exactly)"), **UNSOLVED}
WINNERS = {
    "W": (palette.GREEN, "Weakest is likeliest"),
    "M": ("#f3e3a1", "Middle is likeliest"),
    "S": ("#472d7b", "Strongest is likeliest"),
    "tie": ("#c4c4c4", "A tie for likeliest"),
    **UNSOLVED,
}
VERDICT = "coalesce(air_verdict, 'none') AS verdict"
GAIN = "\N{LEFTWARDS ARROW} better to fire   |   better to take the air \N{RIGHTWARDS ARROW}"


def air_map(
    source: Source, strong: Strong = None, firing: str | None = None, cycle: str | None = None
) -> Chart:
    cube = find(source, "fixed" if cycle and not firing else firing, "allowed")
    slices = cube.choose(strong, 4)
    only = equal(cycle=parse_word(cycle, Cycle).value) if cycle else ""
    sql = cube.select(f"air_gain, {VERDICT}", slices, by=_cycle(cube), only=only)
    rows = source.rows(sql)
    if not len(rows):
        raise NothingToDraw(f"These slices have no point in the cycle {cycle}. Leave it out.")
    start = "his own turn" if cube.firing == "fixed" else "the start"
    label = f"The weakest's gain in chance, from {start}\n{GAIN}"
    scale = palette.about_zero(label, rows["air_gain"])
    cycles = {maps.cycle_of(lineup) for lineup in cube.lineups} if cycle else set()
    colouring = maps.Colouring(VERDICTS, "verdict", scale, "air_gain")
    pieces = _split(rows, "cycle", rows.distinct("cycle") if _cycle(cube) else [""], slices)
    lines = maps.frontier_legend(cube, list(pieces)) if cube.firing == "fixed" else []
    return Chart(
        "Where the weakest should shoot into the air",
        f"{cube.words} What he gains by taking the air in place of firing at the strongest: the "
        f"change in his chance of winning, counted from {start}.",
        sql,
        _panels(cube, pieces, colouring, frontier=True),
        4,
        scale,
        [*lines, *colouring.legend(rows)],
        captions.notes(
            source, "air_map", cube, slices, cycle=sorted(cycles - {turn for turn, _ in pieces})
        ),
    )


def winner_map(
    source: Source,
    strong: Accuracy | None = None,
    firing: str | None = None,
    air: str | None = None,
) -> Chart:
    cube = find(source, firing, air)
    fixed = cube.firing == "fixed"
    slices = [cube.typical(strong)] if fixed and len(cube.lineups) > 1 else cube.choose(strong, 3)
    sql = cube.select(f"{LIKELIEST} AS likeliest", slices, by="lineup" if fixed else "")
    rows = source.rows(sql)
    colouring = maps.Colouring(WINNERS, "likeliest")
    pieces = _split(rows, "lineup", cube.lineups if fixed else [""], slices)
    return Chart(
        "Who is most likely to win",
        f"{cube.words} The player with the best chance in equilibrium.",
        sql,
        _panels(cube, pieces, colouring),
        3,
        legend=colouring.legend(rows),
        notes=captions.notes(
            source, "winner_map", cube, slices, **captions.other_rules(source, cube)
        ),
    )


def forbidding_cost(
    source: Source,
    strong: Accuracy | None = None,
    firing: str | None = None,
    lineup: str | None = None,
) -> Chart:
    both = [rule for rule, air in rules_held(source) if air == "forbidden"]
    both = [rule for rule in both if (rule, "allowed") in rules_held(source)]
    cube = find(source, firing or next(iter(both), None), "allowed")
    find(source, cube.firing, "forbidden")
    piece, lineups = cube.compared(source, "air", strong, lineup)
    slices, lineups = [piece], lineups[: 2 if cube.firing == "fixed" else 1]
    sql = _forbidding_sql(cube, slices, lineups)
    rows = source.rows(sql)
    if not len(rows):
        raise NothingToDraw("The run has no point of this slice with the air forbidden too.")
    lineups = [held for held in lineups if held in rows["lineup"]]
    changes = np.concatenate([rows[f"change{seat}"] for seat in (1, 2, 3)])
    scale = palette.about_zero("Change in chance of winning when the air is forbidden", changes)
    kinds = {"same": (palette.NEITHER, "No change"), **UNSOLVED}
    colouring = maps.Colouring(kinds, "kind", scale, "change")
    panels: list[Panel] = []
    for shown in lineups:
        held = rows.where(lineup=shown)
        for seat, rank in enumerate(shown, 1):
            title, group = f"Seat {seat}, the {RANKS[rank]}", f"Seated {turns(shown)}"
            changed = Rows(held.columns | _change(held[f"change{seat}"]))
            panels.append(maps.panel(title, cube, slices[0], changed, colouring, group))
    return Chart(
        "What forbidding the air costs each seat",
        f"{FIRINGS[cube.firing].capitalize()}; the strongest's accuracy is {slices[0].words}. "
        "Orange loses by the ban, and blue gains. Chances are counted from the start.",
        sql,
        panels,
        3,
        scale,
        colouring.legend(Rows(_change(changes))),
        captions.notes(
            source,
            "forbidding_cost",
            cube,
            slices,
            firing=[rule for rule in both if rule != cube.firing],
            lineup=[other for other in cube.lineups if other not in lineups],
        ),
    )


def peace_map(source: Source, strong: Strong = None, firing: str | None = None) -> Chart:
    cube = find(source, firing, "allowed")
    slices = cube.choose(strong, 4)
    sql = cube.select("peace_price", slices, by=_cycle(cube))
    rows = source.rows(sql)
    scale = palette.Scale("Price of peace, where a win is worth 1", palette.AMOUNT, Normalize(0, 1))
    colouring = maps.Colouring({}, "", scale, "peace_price")
    pieces = _split(rows, "cycle", rows.distinct("cycle") if _cycle(cube) else [""], slices)
    return Chart(
        "The price of peace",
        f"{cube.words} The least that an endless standoff must be worth to each player for all "
        "three to keep shooting into the air.",
        sql,
        _panels(cube, pieces, colouring),
        4,
        scale,
        notes=captions.notes(source, "peace_map", cube, slices),
    )


def firing_rules(
    source: Source,
    strong: Accuracy | None = None,
    air: str | None = None,
    lineup: str | None = None,
) -> Chart:
    cube = find(source, None, air)
    firings = [firing for firing, held in rules_held(source) if held == cube.air]
    if len(firings) < 2:
        raise NothingToDraw("The run has one firing rule. Sweep several to compare them.")
    piece, (lineup, *_) = cube.compared(source, "firing", strong, lineup)
    slices = [piece]
    sql = cube.select(
        f"air_gain, {VERDICT},\n{LIKELIEST} AS likeliest",
        slices,
        by="firing",
        rules=equal(air=cube.air, lineup=lineup),
    )
    rows = source.rows(sql)
    firings = [firing for firing in firings if firing in rows["firing"]]
    views = {"Who is most likely to win": maps.Colouring(WINNERS, "likeliest")}
    scale = None
    if cube.air == "allowed":
        scale = palette.about_zero(f"The weakest's gain from the air\n{GAIN}", rows["air_gain"])
        views["The weakest's gain from the air"] = maps.Colouring(
            VERDICTS, "verdict", scale, "air_gain"
        )
    notes = [*air_under_other_rules(source), captions.COUNTED] if scale else []
    notes += [captions.ONE_EQUILIBRIUM] * ("simultaneous" in firings)
    airs = [held for _, held in rules_held(source) if held != cube.air]
    others = {
        "firing": [],
        "air": airs[:1] if len(airs) > 1 else [],
        "lineup": [other for other in cube.lineups if other != lineup],
    }
    legend = {item.get_label(): item for view in views.values() for item in view.legend(rows)}
    return Chart(
        "The firing rules side by side",
        f"Air {cube.air}; seated {turns(lineup)}; the strongest's accuracy is {slices[0].words}.",
        sql,
        [
            maps.panel(
                FIRINGS[firing].capitalize(),
                cube,
                slices[0],
                rows.where(firing=firing),
                colouring,
                words,
            )
            for words, colouring in views.items()
            for firing in firings
        ],
        len(firings),
        scale,
        list(legend.values()),
        list(dict.fromkeys(notes + captions.notes(source, "firing_rules", cube, slices, **others))),
    )


def _forbidding_sql(cube: Cube, slices: Sequence[Slice], lineups: Sequence[str]) -> str:
    def side(air: str) -> str:
        rules = f"{equal(firing=cube.firing, air=air)} AND {one_of('lineup', lineups)}"
        return textwrap.indent(cube.select("win1, win2, win3", slices, "lineup", rules), "  ")

    changes = ",\n".join(f"  f.win{seat} - a.win{seat} AS change{seat}" for seat in (1, 2, 3))
    return (
        f"WITH allowed AS (\n{side('allowed')}\n), forbidden AS (\n{side('forbidden')}\n)\n"
        f"SELECT lineup, weak, middle, strong, a.weak_cell, a.middle_cell,\n{changes}\n"
        "FROM allowed a JOIN forbidden f USING (lineup, weak, middle, strong)\nORDER BY ALL"
    )


def _change(change: np.ndarray) -> dict[str, np.ndarray]:
    kind = np.select([np.isnan(change), np.abs(change) < 1e-12], ["none", "same"], "")
    return {"change": change, "kind": kind}


def _cycle(cube: Cube) -> str:
    """Return the column that splits truel maps: `cycle` in fixed firing order, or else ""."""
    return "cycle" if cube.firing == "fixed" else ""


def _split(rows: Rows, by: str, orders: Sequence[str], slices: Sequence[Slice]) -> Pieces:
    """Split truel rows into one map for each order of turns and strongest player's accuracy.

    The order is read from the column `by`. An empty order matches every row.
    """
    return {
        (order, piece): held
        for order in orders
        for piece in slices
        if len(held := rows.where(strong_cell=piece.high, **({by: order} if order else {})))
    }


def _panels(
    cube: Cube, pieces: Pieces, colouring: maps.Colouring, frontier: bool = False
) -> list[Panel]:
    """Return the panels of a truel figure, with a row of maps for each order of turns.

    A row has a map for each accuracy of the strongest player. If there is only one such accuracy,
    all orders share a row.
    """
    single = len({piece for _, piece in pieces}) == 1
    panels = []
    for (order, piece), rows in pieces.items():
        strongest = "Strongest:" if len(piece.words) > 6 else "Strongest's accuracy"
        title, group = f"{strongest} {piece.words}", order and f"Turns: {turns(order)}"
        if single and order:
            title, group = turns(order), f"The strongest's accuracy is {piece.words}"
        panels.append(
            maps.panel(title, cube, piece, rows, colouring, group, order if frontier else "")
        )
    return panels
