"""Map whether the air is best for one seat of a shootout, as two of the accuracies vary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.patches import Patch

from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.shootout import cuts, fights
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing, percent
from gamesweep.pipeline.units import count
from gamesweep.solvers.numbers import named, parse_whole
from gamesweep.solvers.shootout.rules import MOST_SEATS

_UNSOLVED, _FIRES, _BLANK = (palette.UNKNOWN, "Unsolved"), "#fdd9a8", "#f1f2f4"
VERDICTS = {
    "always": (palette.BLUE, "Best in every equilibrium"),
    "depends": (palette.PINK, "Depends on the equilibrium"),
    "never": (_FIRES, "Best in no equilibrium"),
    "open": (palette.NEITHER, "Open: not decided"),
    "unsolved": _UNSOLVED,
    "no choice": (_BLANK, "Has no choice"),
}
"""The colour and legend label for each answer to whether the air is strictly best."""
OPENINGS = {
    "gains": (palette.BLUE, "Gains by holding"),
    "tied": (palette.NEITHER, "Holds, at an exact tie"),
    "fires": (_FIRES, "Fires"),
    "mixes": (palette.PINK, "Mixes the two"),
    "unsolved": _UNSOLVED,
    "bound": (palette.SKY, "Holds, bound by the rules"),
    "no turn": (_BLANK, "Has no turn"),
}
"""The same for each kind of first move in the reported equilibrium. To hold is to take the air."""
_ALWAYS_IN_LEGEND = 5
"""The later classes need special rules, and are listed only where they occur."""


def verdict_sql(seat: int | str) -> str:
    """Return SQL for a seat's key of `VERDICTS`. With "" for `seat`, it reads `shootout_seats`."""
    return f"if(status = 'unsolved', 'unsolved', coalesce(air_best{seat}, 'no choice'))"


def opening_sql(seat: int | str) -> str:
    """Return SQL for a seat's key of `OPENINGS`. With "" for `seat`, it reads `shootout_seats`."""
    fire, gain = f"fire{seat}", f"air_gain{seat}"
    return (
        f"CASE WHEN status = 'unsolved' THEN 'unsolved' WHEN {fire} IS NULL THEN 'no turn' "
        f"WHEN {fire} = 1 THEN 'fires' WHEN {fire} > 0 THEN 'mixes' "
        f"WHEN {gain} > 0 THEN 'gains' WHEN {gain} = 0 THEN 'tied' ELSE 'bound' END"
    )


def air_map(
    source: Source,
    seat: int | str = 1,
    x: str | None = None,
    y: str | None = None,
    panels: str | Sequence[str] = (),
    at: Mapping[str, object] | None = None,
    one_equilibrium: bool = False,
    **limits: Any,
) -> charts.PlotChart:
    """Return the map of one seat's verdicts, or of its first moves in the reported equilibrium."""
    source.require(fights.POINTS)
    seat = int(named("seat", parse_whole, seat, 1, MOST_SEATS))
    panels = [panels] if isinstance(panels, str) else list(panels)
    cut = cuts.choose(source, at or {}, (x, y), panels, seat)
    has_verdicts = fights.has_verdicts(source)
    classes, sql = VERDICTS, verdict_sql(seat)
    title = f"Where the air is best for seat {seat}"
    if one_equilibrium or not has_verdicts:
        classes, sql = OPENINGS, opening_sql(seat)
        title = f"How seat {seat} opens in one equilibrium"
    plot = Plot.of(
        table="shootout", x=cut.x, y=cut.y, color=sql, where=cut.condition(), panels=panels,
        xlabel=cuts.label(cut.x), ylabel=cuts.label(cut.y), **limits,
    )  # fmt: skip
    chart = charts.chart(source, replace(plot, colouring=palette.Colouring(classes)))
    tally = {row["class"]: row for row in source.records(_tally_sql(source, cut, seat, sql))}
    whole = sum(row["total_weight"] for row in tally.values())

    def legend(name: str) -> Patch:
        ink, words = classes[name]
        share = percent(tally[name]["total_weight"] / whole) if name in tally else "no point"
        label = words if panels and name in tally else f"{words}: {share}"
        return Patch(facecolor=ink, label=label)

    where = [f"{cut.players} players", *cut.pinned_words()]
    rules = fights.rule_words(cut.rules, bool(set(panels) & set(fights.rule_names(source))))
    notes = _notes(cut, list(tally.values()), bool(panels))
    if classes is VERDICTS:
        notes.append("Best means strictly better than firing, in stationary play.")
    else:
        notes += _opening_notes(cut, seat, list(tally.values()))
        notes.append(fights.ONE_EQUILIBRIUM if has_verdicts else fights.NO_VERDICTS)
    listed = [name for at, name in enumerate(classes) if name in tally or at < _ALWAYS_IN_LEGEND]
    return replace(
        chart,
        title=title,
        subtitle=f"Its first turn, if nobody has fallen. {', '.join(where)}; {rules}.",
        legend=list(map(legend, listed)),
        notes=[*notes, *chart.notes],
    )


def default_map(source: Source, one_equilibrium: bool = False) -> charts.PlotChart:
    """Return a map of seat 1 for the report, or raise `NothingToDraw` if it would say nothing."""
    fights.nearest_to_defaults(source)
    if one_equilibrium and not fights.has_verdicts(source):
        raise NothingToDraw("The run has no verdicts, so the air's map already shows this.")
    return air_map(source, one_equilibrium=one_equilibrium)


def _tally_sql(source: Source, cut: cuts.Cut, seat: int, classes: str) -> str:
    refined = "count(depth)" if design.is_refined(source, "shootout") else "0"
    return f"""\
SELECT {classes} AS class,
  count(*) AS points, sum({design.weight_sql(source, "shootout")})::DOUBLE AS total_weight,
  count(*) FILTER (fire{seat} = 1 AND air_gain{seat} = 0) AS fires_at_a_tie,
  count(*) FILTER (fire{seat} = 1 AND air_gain{seat} > 0) AS fires_at_a_loss, {refined} AS refined
FROM shootout WHERE {cut.condition()} GROUP BY 1 ORDER BY 1"""


def _notes(cut: cuts.Cut, tally: Sequence[Mapping[str, Any]], has_panels: bool) -> list[str]:
    points = count(sum(row["points"] for row in tally), "point")
    notes = [f"From {points}." if has_panels else f"The shares are of the whole slice's {points}."]
    if any(row["refined"] for row in tally) and not has_panels:
        notes += [design.WEIGHTED, "A share is only as exact as its region's borders."]
    if cut.alternatives:
        notes.append(f"The run has other values of {listing(cut.alternatives)} too.")
    return notes


def _opening_notes(cut: cuts.Cut, seat: int, tally: Sequence[Mapping[str, Any]]) -> list[str]:
    notes = []
    if tied := sum(row["fires_at_a_tie"] for row in tally):
        notes.append(f"At {tied:,} of the points where it fires, holding is worth exactly as much.")
    if bound := sum(row["fires_at_a_loss"] for row in tally):
        notes.append(f"At {bound:,} points seat {seat} would gain by holding, but fires by rule.")
    if cut.rules.get("firing") == "lot":
        notes.append("A seat that holds in only some of the orders of firing counts as mixing.")
    return notes
