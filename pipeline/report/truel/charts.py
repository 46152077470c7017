"""The truel's figures: the result, the colours and the captions of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.drawing.palette import Colouring
from gamesweep.pipeline.report.slices import Slice
from gamesweep.pipeline.report.source import NothingToDraw, Source, equal, one_of
from gamesweep.pipeline.report.truel.headlines import LIKELIEST, air_under_other_rules
from gamesweep.pipeline.report.truel.maps import FIRINGS, Truels, cycle_of, rules_held, turns
from gamesweep.pipeline.report.words import left_out, listing
from gamesweep.solvers.numbers import parse_word
from gamesweep.solvers.truel.rules import RANKS, Cycle

Text = str | None
Accuracy = float | Fraction | str | None
Strong = Accuracy | Sequence[Accuracy]

_UNSOLVED = (palette.UNKNOWN, "No pure equilibrium")
GAIN = Colouring(
    {0: (palette.NEITHER, "Indifferent (exactly)"), None: _UNSOLVED},
    palette.SIGNED,
    ends="\N{LEFTWARDS ARROW} better to fire   |   better to take the air \N{RIGHTWARDS ARROW}",
)
GAIN_SQL = (
    "CASE air_verdict WHEN 'better' THEN greatest(air_gain, 1e-300)\n"
    "    WHEN 'worse' THEN least(air_gain, -1e-300) WHEN 'indifferent' THEN 0 END"
)
"""The weakest's gain from the air, with the sign of the exact verdict whatever the rounding."""
CHANGE = Colouring({0: (palette.NEITHER, "No change"), None: _UNSOLVED}, palette.SIGNED)
PRICE = Colouring(scale=palette.AMOUNT, limits=(0, 1))
WINNERS = Colouring(
    {
        "W": (palette.GREEN, "Weakest is likeliest"),
        "M": ("#f3e3a1", "Middle is likeliest"),
        "S": ("#472d7b", "Strongest is likeliest"),
        "tie": ("#c4c4c4", "A tie for likeliest"),
        "none": _UNSOLVED,
    }
)
_COUNTED = "In fixed order the gain is counted from the weakest's turn, and else from the start."
_ONE_EQUILIBRIUM = "Simultaneous fire often has several equilibria, and the reported one is shown."
_NEEDS_THE_AIR = (
    'It has no value with the air forbidden: report.winner_map draws that, with air="forbidden".'
)


def air_map(
    source: Source, strong: Strong = None, firing: Text = None, cycle: Text = None
) -> Chart:
    truels = Truels(source, "fixed" if cycle and not firing else firing, "allowed")
    slices, is_fixed = truels.choose(strong, 4), truels.firing == "fixed"
    only = f" AND {equal(cycle=parse_word(cycle, Cycle).value)}" if cycle else ""
    by = "cycle" if is_fixed else "firing"
    sql = truels.select(f"{GAIN_SQL} AS gain", slices, by, truels.condition + only)
    if not source.records(f"FROM {source.subquery(sql)} LIMIT 1"):
        raise NothingToDraw(f"These slices have no point in the cycle {cycle}. Leave it out.")
    start = "his own turn" if is_fixed else "the start"
    label = f"The weakest's gain in chance, from {start}"
    chart, maps = truels.draw(sql, slices, [by], "gain", label, GAIN)
    if is_fixed:
        maps = {at: one.then(partial(truels.paint_frontier, *at)) for at, one in maps.items()}
    cycles = {cycle_of(lineup) for lineup in truels.lineups} if cycle and is_fixed else set()
    others = sorted(cycles - {order for order, _ in maps})
    return replace(
        chart,
        title="Where the weakest should shoot into the air",
        subtitle=f"{truels.words} What he gains by taking the air in place of firing at the "
        f"strongest: the change in his chance of winning, counted from {start}.",
        panels=_panels(maps, list(Cycle), slices),
        columns=4,
        legend=[*(truels.frontier_legend(list(maps)) if is_fixed else []), *chart.legend],
        notes=_notes(chart, "air_map", truels, slices, cycle=others),
    )


def winner_map(
    source: Source, strong: Accuracy = None, firing: Text = None, air: Text = None
) -> Chart:
    truels = Truels(source, firing, air)
    by = "lineup" if truels.firing == "fixed" else "firing"
    by_seating = by == "lineup" and len(truels.lineups) > 1
    slices = [truels.typical(strong)] if by_seating else truels.choose(strong, 3)
    sql = truels.select(f"{LIKELIEST} AS likeliest", slices, by)
    chart, maps = truels.draw(sql, slices, [by], "likeliest", "", WINNERS)
    airs = [air for firing, air in rules_held(source) if firing == truels.firing]
    return replace(
        chart,
        title="Who is most likely to win",
        subtitle=f"{truels.words} The player with the best chance in equilibrium.",
        panels=_panels(maps, truels.lineups, slices),
        columns=3,
        notes=_notes(chart, "winner_map", truels, slices, air=sorted({*airs} - {truels.air})),
    )


def peace_map(source: Source, strong: Strong = None, firing: Text = None) -> Chart:
    truels = Truels(source, firing, "allowed")
    slices, by = truels.choose(strong, 4), "cycle" if truels.firing == "fixed" else "firing"
    sql, label = truels.select("peace_price", slices, by), "Price of peace, where a win is worth 1"
    chart, maps = truels.draw(sql, slices, [by], "peace_price", label, PRICE)
    return replace(
        chart,
        title="The price of peace",
        subtitle=f"{truels.words} The least that an endless standoff must be worth to each player "
        "for all three to keep shooting into the air.",
        panels=_panels(maps, list(Cycle), slices),
        columns=4,
        notes=_notes(chart, "peace_map", truels, slices),
    )


def forbidding_cost(
    source: Source, strong: Accuracy = None, firing: Text = None, lineup: Text = None
) -> Chart:
    held = rules_held(source)
    both = [rule for rule, air in held if air == "forbidden" and (rule, "allowed") in held]
    truels = Truels(source, firing or next(iter(both), None), "allowed")
    Truels(source, truels.firing, "forbidden")  # It raises if the run lacks those.
    piece, lineups = _compared(truels, "air", strong, lineup)
    lineups = lineups[: 2 if truels.firing == "fixed" else 1]
    free, banned = (
        truels.select("strong, [win1, win2, win3] AS wins", [piece], "lineup", where)
        for air in ("allowed", "forbidden")
        for where in [f"{equal(firing=truels.firing, air=air)} AND {one_of('lineup', lineups)}"]
    )
    change = "f.wins[seat] - a.wins[seat]"
    sql = (
        f"SELECT lineup, seat, slice, middle, weak,\n"
        f"  if(abs({change}) < 1e-12, 0, {change}) AS change\n"
        f"FROM (\n{free}\n) a JOIN (\n{banned}\n) f USING (lineup, slice, strong, middle, weak),\n"
        "  range(1, 4) seats(seat)\nORDER BY ALL"
    )
    label = "Change in chance of winning when the air is forbidden"
    chart, maps = truels.draw(sql, [piece], ["lineup", "seat"], "change", label, CHANGE)
    others: dict[str, Any] = {"firing": [rule for rule in both if rule != truels.firing]}
    others["lineup"] = [other for other in truels.lineups if other not in lineups]
    return replace(
        chart,
        title="What forbidding the air costs each seat",
        subtitle=f"{FIRINGS[truels.firing].capitalize()}; the strongest's accuracy is "
        f"{piece.words}. Orange loses by the ban, and blue gains. "
        "Chances are counted from the start.",
        panels=[
            replace(panel, title=f"Seat {seat}, the {RANKS[rank]}", group=f"Seated {turns(shown)}")
            for shown in lineups
            for seat, rank in enumerate(shown, 1)
            if (panel := maps.get((shown, str(seat), piece)))
        ],
        columns=3,
        notes=_notes(chart, "forbidding_cost", truels, [piece], **others),
    )


def firing_rules(
    source: Source, strong: Accuracy = None, air: Text = None, lineup: Text = None
) -> Chart:
    truels = Truels(source, None, air)
    if len([held for _, held in rules_held(source) if held == truels.air]) < 2:
        raise NothingToDraw("The run has one firing rule. Sweep several to compare them.")
    piece, (lineup, *_) = _compared(truels, "firing", strong, lineup)
    columns = f"{GAIN_SQL} AS gain,\n{LIKELIEST} AS likeliest"
    sql = truels.select(columns, [piece], "firing", equal(air=truels.air, lineup=lineup))
    draw, gain = partial(truels.draw, sql, [piece], ["firing"]), "The weakest's gain from the air"
    rows, notes = {"Who is most likely to win": draw("likeliest", "", WINNERS)}, []
    if truels.air == "allowed":
        rows[gain] = draw("gain", gain, GAIN)
        notes += [*air_under_other_rules(source), _COUNTED]
    *_, (chart, maps) = rows.values()
    notes += [_ONE_EQUILIBRIUM] * (("simultaneous", piece) in maps)
    airs = [held for _, held in rules_held(source) if held != truels.air]
    others: dict[str, Any] = {"firing": [], "air": airs[:1] if len(airs) > 1 else []}
    others["lineup"] = [other for other in truels.lineups if other != lineup]
    legend = {item.get_label(): item for drawn, _ in rows.values() for item in drawn.legend}
    return replace(
        chart,
        title="The firing rules side by side",
        subtitle=f"Air {truels.air}; seated {turns(lineup)}; the strongest's accuracy is "
        f"{piece.words}.",
        panels=[
            replace(panel, title=FIRINGS[firing].capitalize(), group=heading)
            for heading, (_, panels) in rows.items()
            for (firing, _), panel in panels.items()
        ],
        columns=len(maps),
        legend=list(legend.values()),
        notes=list(dict.fromkeys(notes + _notes(chart, "firing_rules", truels, [piece], **others))),
    )


def _compared(truels: Truels, key: str, strong: Accuracy, lineup: Text) -> tuple[Slice, list[str]]:
    """Return a slice that the run has under several values of a rule, and its seatings that do."""
    if lineup is not None and (lineup := str(lineup).upper()) not in truels.lineups:
        raise NothingToDraw(f"The run has no lineup {lineup}, only {listing(truels.lineups)}.")
    same = equal(**{name: value for name, value in truels.keys.items() if name != key})
    # Only sparse scattered points miss the typical slice.
    for piece in [truels.typical(strong), *truels.strong.slices[:-21:-1] * (strong is None)]:
        held = truels.source.rows(
            f"SELECT lineup FROM truel WHERE {same} AND {piece.condition('strong')} "
            f"GROUP BY lineup HAVING min({key}) < max({key})"
        ).distinct("lineup")
        if found := [one for one in truels.lineups if one in held and lineup in (None, one)]:
            return piece, found
    raise NothingToDraw(f"The run has no such points under two values of {key}.")


def _panels(
    maps: Mapping[tuple[Any, ...], Panel], orders: Sequence[str], slices: Sequence[Slice]
) -> list[Panel]:
    """Title the maps, with a row for each order of turns, or one row if there is only one slice."""
    panels, single = [], len({piece for _, piece in maps}) == 1
    for order in [*orders, *FIRINGS]:
        for piece in (piece for piece in slices if (order, piece) in maps):
            strongest = "Strongest:" if len(piece.words) > 6 else "Strongest's accuracy"
            title, group = f"{strongest} {piece.words}", ""
            if order in orders and single:
                title, group = turns(order), f"The strongest's accuracy is {piece.words}"
            elif order in orders:
                group = f"Turns: {turns(order)}"
            panels.append(replace(maps[order, piece], title=title, group=group))
    return panels


def _notes(
    chart: Chart, figure: str, truels: Truels, slices: Sequence[Slice], **others: Sequence[object]
) -> list[str]:
    """Return a map's notes on the data that it leaves out, and the options that would draw it."""
    held = rules_held(truels.source)
    said = [*truels.notes(slices), *chart.notes]
    said += [_ONE_EQUILIBRIUM] * (truels.firing == "simultaneous")
    firings = [firing for firing, air in held if air == truels.air and firing != truels.firing]
    strong = [round(piece.high, 15) for piece in truels.strong.slices if piece not in slices]
    said += left_out(figure, **{"firing": firings, **others, "strong": strong})
    needs_air = figure in ("air_map", "peace_map") and any(air != truels.air for _, air in held)
    return said + [_NEEDS_THE_AIR] * needs_air
