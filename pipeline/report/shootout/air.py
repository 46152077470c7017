"""Map what one player of a shootout does on its first turn, as two of the accuracies vary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.patches import Patch

from gamesweep.pipeline.report import counting, palette
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.shootout import fights, slices
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.words import listing, percent
from gamesweep.pipeline.units import count
from gamesweep.solvers.numbers import named, parse_whole
from gamesweep.solvers.shootout.rules import MOST_SEATS

CLASSES = {
    "gains": (palette.BLUE, "Gains by holding"),
    "tied": (palette.NEITHER, "Holds, at an exact tie"),
    "fires": ("#fdd9a8", "Fires"),
    "mixes": (palette.PINK, "Mixes the two"),
    "unsolved": (palette.UNKNOWN, "Unsolved"),
    "bound": (palette.SKY, "Holds, bound by the rules"),
    "no turn": ("#f1f2f4", "Has no turn"),
}
"""The colour and legend label for each kind of first move in a shootout.

To hold is to shoot into the air. The last two kinds need special rules: a player with the behaviour
`air`, or one without bullets.
"""
_ALWAYS_IN_LEGEND = list(CLASSES)[:5]


def class_sql(seat: int | str) -> str:
    """Return SQL that classifies a shootout player's first move, as "fires", "mixes" and so on.

    The names are the keys of `CLASSES`. The SQL reads the view `shootout` or, with "" for `seat`,
    the columns of `shootout_seats`.
    """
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
    **limits: Any,
) -> charts.PlotChart:
    """Return a map of where one player of a shootout should shoot into the air on its first turn.

    `at` holds the rules and accuracies to fix, and `limits` may hold `xlim` and `ylim`.
    """
    source.require(fights.POINTS)
    seat = int(named("seat", parse_whole, seat, 1, MOST_SEATS))
    panels = [panels] if isinstance(panels, str) else list(panels)
    cut = slices.choose(source, at or {}, (x, y), panels, seat)
    plot = slice_plot(cut, class_sql(seat), {name: ink for name, (ink, _) in CLASSES.items()})
    chart = charts.chart(source, Plot.of(**plot, panels=panels, **limits))
    tally = {row["class"]: row for row in source.records(_tally_sql(source, cut, seat))}
    whole = sum(row["total_weight"] for row in tally.values())

    def legend(name: str) -> Patch:
        ink, words = CLASSES[name]
        share = percent(tally[name]["total_weight"] / whole) if name in tally else "no point"
        return Patch(
            facecolor=ink, label=words if panels and name in tally else f"{words}: {share}"
        )

    where = [f"{cut.players} players", *cut.pinned_words()]
    rules = fights.rule_words(cut.rules, bool(set(panels) & set(fights.rule_names(source))))
    return replace(
        chart,
        title=f"Where seat {seat} should shoot into the air",
        subtitle=f"Its first turn, if nobody has fallen. {', '.join(where)}; {rules}.",
        legend=[legend(name) for name in CLASSES if name in tally or name in _ALWAYS_IN_LEGEND],
        notes=[*_notes(cut, seat, list(tally.values()), bool(panels)), *chart.notes],
    )


def default_air_map(source: Source) -> charts.PlotChart:
    """Return the report's map of where player 1 of a shootout should shoot into the air.

    Raise `NothingToDraw` if the run's rules allow no player to do so.
    """
    fights.nearest_to_defaults(source)
    return air_map(source)


def slice_plot(cut: slices.Slice, color: str, colors: Mapping[str, str]) -> dict[str, Any]:
    """Return the options for a map of shootouts by two accuracies, coloured by the SQL `color`."""
    return {
        "table": "shootout",
        "x": cut.x,
        "y": cut.y,
        "color": color,
        "colors": colors,
        "where": cut.condition(),
        "xlabel": f"{cut.x}, the accuracy of seat {cut.x[1:]}",
        "ylabel": f"{cut.y}, the accuracy of seat {cut.y[1:]}",
    }


def _tally_sql(source: Source, cut: slices.Slice, seat: int) -> str:
    refined = "count(depth)" if counting.is_refined(source, "shootout") else "0"
    return f"""\
SELECT {class_sql(seat)} AS class,
  count(*) AS points, sum({counting.weight_sql(source, "shootout")})::DOUBLE AS total_weight,
  count(*) FILTER (fire{seat} = 1 AND air_gain{seat} = 0) AS fires_at_a_tie,
  count(*) FILTER (fire{seat} = 1 AND air_gain{seat} > 0) AS fires_at_a_loss, {refined} AS refined
FROM shootout WHERE {cut.condition()} GROUP BY 1 ORDER BY 1"""


def _notes(
    cut: slices.Slice, seat: int, tally: Sequence[Mapping[str, Any]], has_panels: bool
) -> list[str]:
    def total(column: str) -> int:
        return sum(row[column] for row in tally)

    points = count(total("points"), "point")
    notes = [f"From {points}." if has_panels else f"The shares are of the whole slice's {points}."]
    if total("refined") and not has_panels:
        notes.append(counting.WEIGHTED)
        notes.append("A share is only as exact as its region's borders.")
    if tied := total("fires_at_a_tie"):
        notes.append(f"At {tied:,} of the points where it fires, holding is worth exactly as much.")
    if bound := total("fires_at_a_loss"):
        notes.append(f"At {bound:,} points seat {seat} would gain by holding, but fires by rule.")
    if cut.rules.get("firing") == "lot":
        notes.append("A seat that holds in only some of the orders of firing counts as mixing.")
    if cut.alternatives:
        notes.append(f"The run has other values of {listing(cut.alternatives)} too.")
    return notes
